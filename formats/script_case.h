#ifndef FORMATS_SCRIPT_CASE_H_
#define FORMATS_SCRIPT_CASE_H_

#include <string_view>

#include "cases/case.h"
#include "formats/statements.h"

namespace sieve::formats {

// The case that a script's reader fills. It refuses to pass a limit, before it allocates, and
// throws BadInput with the given line.
class ScriptCase {
 public:
  Case& built() { return built_; }
  Resource& resource(uint32_t index) { return *built_.mutable_resources(static_cast<int>(index)); }

  uint32_t AddResource(std::string_view name);
  // Appends zeros, if the resource is smaller.
  void Grow(uint32_t index, uint64_t size, uint32_t line);
  void AddCommand(Command command, uint32_t line);
  void AddDispatch(uint32_t pipeline, Statements& script);
  void AddExpect(Expect expect, uint32_t line);
  // Refuses at once a number of probes that AddExpect would refuse later.
  void CheckRoomForProbes(uint64_t count, uint32_t line) const;
  // Takes a feature's name with or without Amber's "Group." before it.
  void AddRequirement(std::string_view name);

  // Gives modules the environment that the requirements imply.
  Case Finish();

 private:
  Case built_ = NewCase();
  uint64_t resource_bytes_ = 0;
  uint64_t probes_ = 0;
};

}  // namespace sieve::formats

#endif  // FORMATS_SCRIPT_CASE_H_
