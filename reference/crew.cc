#include "reference/crew.h"

#include <algorithm>
#include <chrono>
#include <utility>

namespace sieve {
namespace {

// A dispatch ends in a few short rounds, and waking from sleep would take longer than they do.
constexpr std::chrono::milliseconds kTimeAwake(5);

thread_local Crew* current = nullptr;

void AwaitChange(const std::atomic<uint32_t>& word, uint32_t old) {
  const auto bedtime = std::chrono::steady_clock::now() + kTimeAwake;
  while (word == old && std::chrono::steady_clock::now() < bedtime) std::this_thread::yield();
  word.wait(old);
}

}  // namespace

Crew::Crew(uint32_t threads, Progress progress)
    : size_(std::max(threads, 1U)),
      progress_(std::move(progress)),
      outer_(std::exchange(current, this)) {}

Crew::~Crew() {
  current = outer_;
  job_ = nullptr;
  ++round_;
  round_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

uint32_t Crew::Size() { return current ? current->size_ : 1; }

void Crew::Serve(uint32_t number, uint32_t last_round) {
  while (true) {
    AwaitChange(round_, last_round++);
    if (!job_) return;
    if (number < wanted_) (*job_)(number);
    if (--busy_ != 0) continue;
    done_round_ = last_round;
    done_round_.notify_one();
  }
}

void Crew::Run(uint32_t threads, const std::function<void(uint32_t)>& job) {
  threads = std::min(threads, Size());
  if (threads <= 1) return job(0);
  Crew& crew = *current;
  crew.job_ = &job;
  crew.wanted_ = threads;
  crew.busy_ = std::max<uint32_t>(threads - 1, crew.helpers_.size());
  const uint32_t last_round = crew.round_++;
  crew.round_.notify_all();
  while (crew.helpers_.size() + 1 < threads) {
    crew.helpers_.emplace_back(&Crew::Serve, &crew, crew.helpers_.size() + 1, last_round);
  }
  job(0);
  AwaitChange(crew.done_round_, last_round);
}

void Crew::ForEach(size_t count, const std::function<void(size_t)>& job) {
  std::atomic<size_t> next = 0;
  // Calling a thread in costs about as much as a small job.
  Run(std::min<size_t>(count / 4, Size()), [&](uint32_t) {
    for (size_t index = next++; index < count; index = next++) job(index);
  });
}

void Crew::ShowProgress(uint32_t done, uint32_t all) {
  if (current && current->progress_) current->progress_(done, all);
}

}  // namespace sieve
