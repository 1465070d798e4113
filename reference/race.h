// A data race, in parts, so that a report can set its two accesses side by side.

#ifndef REFERENCE_RACE_H_
#define REFERENCE_RACE_H_

#include <cstdint>
#include <string>

namespace sieve {

struct Race {
  struct Access {
    // "write of 'tile'".
    std::string action;
    // "%12 = OpLoad (line 7)".
    std::string instruction;
    // "invocation (1, 0, 0) of workgroup (0, 0, 0)".
    std::string invocation;
    // Its line of the source, where the module holds that.
    uint32_t line = 0;
    std::string source;
  };

  // "byte 4 of shared memory".
  std::string place;
  Access later;
  Access earlier;
  // What would have ordered them.
  std::string cause;
};

}  // namespace sieve

#endif  // REFERENCE_RACE_H_
