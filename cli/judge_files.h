// The loop behind run and triage.

#ifndef CLI_JUDGE_FILES_H_
#define CLI_JUDGE_FILES_H_

#include <functional>

#include "campaign/isolate.h"
#include "cli/common.h"

namespace sieve {

struct FileHooks {
  // Called on any thread for each finding, to fill in its signature and more.
  std::function<void(const Failure& failure, Workers& workers, Outcome& outcome)> investigate;
  // Called in order for each outcome, to add to what is said of it.
  std::function<void(const Outcome& outcome)> explain;
};

// Judges every file on every target, and prints the outcomes in order. Without -t, a case that
// carries a target runs on that. Returns the exit status.
int JudgeFiles(const Arguments& arguments, const FileHooks& hooks);

}  // namespace sieve

#endif  // CLI_JUDGE_FILES_H_
