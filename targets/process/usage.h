// What a process and its descendants have used, from /proc.

#ifndef TARGETS_PROCESS_USAGE_H_
#define TARGETS_PROCESS_USAGE_H_

#include <sys/types.h>

#include <cstdint>
#include <map>

namespace sieve {

class Usage {
 public:
  // The first sample only sets the starting point.
  void Sample(pid_t process, double seconds_since_last);

  // Time spent running or asleep, but not waiting for a core.
  double ChargedSeconds() const;
  uint64_t resident_bytes() const { return resident_bytes_; }

 private:
  struct ThreadTimes {
    double running = 0;
    double waiting = 0;
  };

  void SampleTree(pid_t process);

  bool has_started_ = false;
  std::map<pid_t, ThreadTimes> threads_;
  ThreadTimes total_;
  double elapsed_ = 0;
  uint64_t resident_bytes_ = 0;
};

}  // namespace sieve

#endif  // TARGETS_PROCESS_USAGE_H_
