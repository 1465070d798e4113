// What a module expects to be bound.

#ifndef CASES_INTERFACE_H_
#define CASES_INTERFACE_H_

#include <optional>
#include <vector>

#include "cases/index.h"

namespace sieve {

// A variable that a pipeline must supply.
struct Descriptor {
  Id variable = 0;
  Binding::Kind kind = Binding::STORAGE_BUFFER;
  uint32_t set = 0;
  uint32_t binding = 0;
  // Of a descriptor array: 1 if it is none, 0 if its length is left to run time.
  uint32_t count = 1;
  // The block or the OpTypeImage, with any array around it taken off.
  Id type = 0;
  // Whether any function mentions it.
  bool is_used = false;
};

// In the order of declaration, push constants included.
std::vector<Descriptor> FindDescriptors(const Index& index);

}  // namespace sieve

#endif  // CASES_INTERFACE_H_
