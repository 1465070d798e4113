#ifndef FORMATS_DISASSEMBLE_H_
#define FORMATS_DISASSEMBLE_H_

#include <string>

#include "cases/case.pb.h"

namespace sieve::formats {

struct Disassembly {
  std::string text;
  // False if some words might be ids without the grammar saying so. Every id is then a number,
  // and the assembler must keep those numbers.
  bool can_be_renumbered = true;
};

Disassembly DisassembleModule(const Module& module);

}  // namespace sieve::formats

#endif  // FORMATS_DISASSEMBLE_H_
