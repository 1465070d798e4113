// Lends the reference more threads. No result depends on how many it has.

#ifndef REFERENCE_CREW_H_
#define REFERENCE_CREW_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <thread>
#include <vector>

namespace sieve {

// While it lives, it serves the runs of the reference on the thread that made it.
class Crew {
 public:
  // Called on that thread, often, with how many of a dispatch's workgroups are done.
  using Progress = std::function<void(uint32_t done, uint32_t all)>;

  // The count includes this thread. The others start when they are first needed.
  explicit Crew(uint32_t threads, Progress progress = {});
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  // The rest is for the reference. On a thread without a crew, all is done by that thread.
  static uint32_t Size();
  // Calls job(number) on so many threads, up to Size(), and waits. This one has number zero.
  static void Run(uint32_t threads, const std::function<void(uint32_t)>& job);
  // Calls job(index) for each index below the count.
  static void ForEach(size_t count, const std::function<void(size_t)>& job);
  static void ShowProgress(uint32_t done, uint32_t all);

 private:
  void Serve(uint32_t number, uint32_t last_round);

  const uint32_t size_;
  const Progress progress_;
  Crew* const outer_;
  std::vector<std::thread> helpers_;

  // These two change only between rounds. No job tells the helpers to end.
  const std::function<void(uint32_t)>* job_ = nullptr;
  uint32_t wanted_ = 0;
  // Every helper answers every round.
  std::atomic<uint32_t> round_ = 0;
  std::atomic<uint32_t> busy_ = 0;
  std::atomic<uint32_t> done_round_ = 0;
};

}  // namespace sieve

#endif  // REFERENCE_CREW_H_
