#include "reference/crew.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace sieve {
namespace {

thread_local Crew* current = nullptr;

}  // namespace

Crew::Crew(uint32_t threads, Progress progress)
    : size_(std::max(threads, 1U)),
      progress_(std::move(progress)),
      outer_(std::exchange(current, this)) {}

Crew::~Crew() {
  current = outer_;
  {
    const std::scoped_lock lock(mutex_);
    job_ = nullptr;
    ++round_;
  }
  has_round_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

uint32_t Crew::Size() { return current ? current->size_ : 1; }

void Crew::Serve(uint32_t number, uint64_t last_round) {
  std::unique_lock lock(mutex_);
  while (true) {
    has_round_.wait(lock, [&] { return round_ != last_round; });
    last_round = round_;
    if (!job_) return;
    if (number >= wanted_) continue;
    lock.unlock();
    (*job_)(number);
    lock.lock();
    if (--busy_ == 0) is_done_.notify_one();
  }
}

void Crew::Run(uint32_t threads, const std::function<void(uint32_t)>& job) {
  threads = std::min(threads, Size());
  if (threads <= 1) return job(0);
  Crew& crew = *current;
  {
    const std::scoped_lock lock(crew.mutex_);
    crew.job_ = &job;
    crew.wanted_ = threads;
    crew.busy_ = threads - 1;
    ++crew.round_;
  }
  crew.has_round_.notify_all();
  while (crew.helpers_.size() + 1 < threads) {
    crew.helpers_.emplace_back(&Crew::Serve, &crew, crew.helpers_.size() + 1, crew.round_ - 1);
  }
  job(0);
  std::unique_lock lock(crew.mutex_);
  crew.is_done_.wait(lock, [&] { return crew.busy_ == 0; });
}

void Crew::ForEach(size_t count, const std::function<void(size_t)>& job) {
  std::atomic<size_t> next = 0;
  // Waking a thread costs about as much as a small job.
  Run(std::min<size_t>(count / 4, Size()), [&](uint32_t) {
    for (size_t index = next++; index < count; index = next++) job(index);
  });
}

void Crew::ShowProgress(uint32_t done, uint32_t all) {
  if (current && current->progress_) current->progress_(done, all);
}

}  // namespace sieve
