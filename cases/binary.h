// SPIR-V words to a Module and back, without loss.

#ifndef CASES_BINARY_H_
#define CASES_BINARY_H_

#include <string>
#include <string_view>

#include "cases/case.pb.h"
#include "cases/result.h"

namespace sieve {

// Whether the bytes start with SPIR-V's magic number, in either byte order.
bool LooksLikeSpirv(std::string_view bytes);

// Replaces the module's header and instructions, and keeps its other fields. Takes either byte
// order. It checks only that the words split into instructions, not that they are valid.
Result<> DecodeSpirv(std::string_view bytes, Module& module);

// Little-endian.
std::string EncodeSpirv(const Module& module);

}  // namespace sieve

#endif  // CASES_BINARY_H_
