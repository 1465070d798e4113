// Stages that are programs of the user's.

#ifndef TARGETS_PROCESS_PROGRAMS_H_
#define TARGETS_PROCESS_PROGRAMS_H_

#include <string>
#include <vector>

#include "targets/process/process.h"

namespace sieve {

// The stage has a program and complete flags.
StageResult RunProgram(const Stage& stage, const Artifact& input, const ProcessLimits& limits);

// What a command prints, whatever its exit status. Empty if it does not run, crashes or hangs.
std::string PrintedBy(const std::vector<std::string>& command, const ProcessLimits& limits);

}  // namespace sieve

#endif  // TARGETS_PROCESS_PROGRAMS_H_
