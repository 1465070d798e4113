#ifndef CAMPAIGN_CPU_TIME_H_
#define CAMPAIGN_CPU_TIME_H_

#include <ctime>

namespace sieve {

inline double ThreadSeconds() {
  timespec now = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + (1e-9 * static_cast<double>(now.tv_nsec));
}

}  // namespace sieve

#endif  // CAMPAIGN_CPU_TIME_H_
