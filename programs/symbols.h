// A program's variables and functions by their ids.

#ifndef PROGRAMS_SYMBOLS_H_
#define PROGRAMS_SYMBOLS_H_

#include <unordered_map>

#include "programs/tree.h"

namespace sieve::programs {

// It points into the program.
struct Symbols {
  struct Entry {
    const Variable* variable;
    // Set for a buffer's member.
    const Buffer* buffer = nullptr;
  };

  const Program& program;
  std::unordered_map<uint32_t, Entry> variables;
  std::unordered_map<uint32_t, const Function*> functions;

  // These take a use of a variable and a call.
  const Entry& Find(const Expression& use) const { return variables.at(use.target()); }
  const Function& Callee(const Expression& call) const { return *functions.at(call.target()); }
};

inline Symbols SymbolsOf(const Program& program) {
  Symbols symbols = {program};
  Walk(program, Reader{.variable = [&](const Variable& variable) {
         symbols.variables[variable.id()] = {&variable};
       }});
  for (const Buffer& buffer : program.buffers()) {
    for (const Variable& member : buffer.members()) symbols.variables[member.id()].buffer = &buffer;
  }
  for (const Function& function : program.functions()) symbols.functions[function.id()] = &function;
  return symbols;
}

}  // namespace sieve::programs

#endif  // PROGRAMS_SYMBOLS_H_
