// Tests a toy compiler pass in process, with spirv-sieve's mutators, reference and oracles.
//
// The pass puts the operands of commutative operations in order. With --faulty it takes subtraction
// for one of them.

#include <iostream>
#include <memory>
#include <set>

#include "mutators/make_case.h"
#include "oracles/outputs.h"
#include "reference/reference.h"

namespace {

void SortOperands(const std::set<uint32_t>& commutative, sieve::Module& module) {
  for (sieve::Function& function : *module.mutable_functions()) {
    for (sieve::Block& block : *function.mutable_blocks()) {
      for (sieve::Instruction& instruction : *block.mutable_instructions()) {
        if (commutative.contains(instruction.opcode()) &&
            instruction.operands(0).id() > instruction.operands(1).id()) {
          instruction.mutable_operands()->SwapElements(0, 1);
        }
      }
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::set<uint32_t> commutative = {spv::OpIAdd, spv::OpIMul, spv::OpBitwiseXor};
  if (argc > 1 && std::string_view(argv[1]) == "--faulty") commutative.insert(spv::OpISub);

  sieve::Random random(1);
  std::vector<std::shared_ptr<const sieve::Case>> corpus;
  while (corpus.size() < 100) {
    // A fresh case or a mutation of an earlier one, with the reference's run of it.
    const sieve::MadeCase input = sieve::MakeCase(random, {.instructions = 200}, corpus);
    if (!input.expected.IsConclusive()) continue;
    corpus.push_back(std::make_shared<sieve::Case>(input.made));

    sieve::Case output = input.made;
    for (sieve::Module& module : *output.mutable_modules()) SortOperands(commutative, module);

    const sieve::Expected after =
        sieve::RunReference(output, sieve::OptionsAfterCompiling({}, input.expected));
    const sieve::Judgement judgement = sieve::JudgeCompiled(input.made, input.expected, after);
    if (sieve::IsFinding(judgement.verdict)) {
      std::cout << "Case " << corpus.size() << ": " << sieve::VerdictName(judgement.verdict) << ": "
                << judgement.detail << "\n";
      return 1;
    }
  }
  std::cout << "No finding in " << corpus.size() << " cases\n";
}
