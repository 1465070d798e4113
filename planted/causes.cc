#include "planted/causes.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <bit>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>

#include "cases/builder_parts.h"
#include "cases/control_flow.h"
#include "cases/opcode_classes.h"
#include "cases/operations.h"

namespace sieve {
namespace {

constexpr uint32_t kGlsl = Operation::kGlsl;

// One instruction of a block, with the builder before it.
struct Spot {
  Builder& builder;
  Instruction& instruction;
  uint32_t code;
  Shape shape;
  // How many loops it is in, or heads.
  int depth;

  bool IsNarrow() const { return shape.width == 8 || shape.width == 16; }
  Id Value(int at) const { return Word(instruction, at + (code >= kGlsl ? 2 : 0)); }
  std::optional<uint64_t> Number(int at) const {
    return builder.OpcodeOf(Value(at)) == spv::OpConstant ? builder.ConstantBits(Value(at))
                                                          : std::nullopt;
  }
  void Become(uint32_t other, WordList values) const {
    builder.Rewrite(instruction, other, values);
  }
  void Become(uint32_t other) const { Become(other, {Value(0), Value(1)}); }
};

void Fail(const char* assertion) {
  std::fprintf(stderr, "Assertion `%s' failed.\n", assertion);
  std::abort();
}

void SaturateNegation(const Spot& at) {
  if (at.code != spv::OpSNegate || !at.IsNarrow()) return;
  const Id type = at.instruction.type();
  const Id least = at.builder.Constant(type, (1U << (at.shape.width - 1)) + 1);
  at.Become(at.code,
            {at.builder.EmitOperation(kGlsl + GLSLstd450SMax, type, {at.Value(0), least})});
}

void ConfuseSigns(const Spot& at) {
  static const std::map<uint32_t, uint32_t> kOthers = {{GLSLstd450SMin, GLSLstd450UMin},
                                                       {GLSLstd450UMin, GLSLstd450SMin},
                                                       {GLSLstd450SMax, GLSLstd450UMax},
                                                       {GLSLstd450UMax, GLSLstd450SMax}};
  const auto other = kOthers.find(at.code - kGlsl);
  if (other != kOthers.end() && at.Number(0) && at.Number(1)) at.Become(kGlsl + other->second);
}

// The output is invalid where the operand's type has another sign.
void DropNeutralOperand(const Spot& at) {
  constexpr std::array kWithZero = {spv::OpIAdd,
                                    spv::OpISub,
                                    spv::OpBitwiseOr,
                                    spv::OpBitwiseXor,
                                    spv::OpShiftLeftLogical,
                                    spv::OpShiftRightLogical};
  if (std::ranges::contains(kWithZero, at.code) && at.Number(1) == 0U)
    at.Become(spv::OpCopyObject, {at.Value(0)});
}

void BreakBitCount(const Spot& at) {
  if (at.code != spv::OpBitCount) return;
  if (at.shape.count > 1) Fail("is_scalar(count)");
  at.Become(at.shape.is_signed ? spv::OpLogicalNot : spv::OpNot, {at.Value(0)});
}

void SkipEarlierInsert(const Spot& at) {
  if (at.code == spv::OpCompositeInsert && at.builder.OpcodeOf(at.Value(1)) == at.code)
    at.instruction.mutable_operands(1)->set_id(Word(at.builder.Definition(at.Value(1)), 1));
}

struct Cause {
  std::string_view pass;
  void (*harm)(const Spot&);
};

constexpr std::array<Cause, kPlantedCauses> kCauses = {{
    {"--fold", SaturateNegation},
    {"--fold", ConfuseSigns},
    {"--fold", DropNeutralOperand},
    {"--fold", BreakBitCount},
    {"--fold", SkipEarlierInsert},
    {"--fold",
     [](const Spot& at) {
       if (at.code == spv::OpIMul && at.shape.width == 64) at.Become(spv::OpISub);
     }},
    {"--fold",
     [](const Spot& at) {
       if (at.code == spv::OpIMul && at.IsNarrow()) at.Become(spv::OpIAdd);
     }},
    {"--fold",
     [](const Spot& at) {
       if (at.code == spv::OpUDiv && std::has_single_bit(at.Number(1).value_or(0)))
         at.Become(spv::OpUMod);
     }},
    {"--fold",
     [](const Spot& at) {
       if (at.code == kGlsl + GLSLstd450Floor) at.Become(kGlsl + GLSLstd450Ceil, {at.Value(0)});
     }},
    {"--loops",
     [](const Spot& at) {
       if (at.code == spv::OpBitwiseXor && at.depth > 0) at.Become(spv::OpBitwiseOr);
     }},
    {"--loops",
     [](const Spot& at) {
       if (at.depth > 0 && FamilyOf(at.code) == OpcodeFamily::kShift)
         at.Become(at.code == spv::OpShiftLeftLogical ? spv::OpShiftRightLogical
                                                      : spv::OpShiftLeftLogical);
     }},
    {"--loops",
     [](const Spot& at) {
       if (at.code == spv::OpLoopMerge && at.depth > 1) std::raise(SIGSEGV);
     }},
    {"--loops",
     [](const Spot& at) {
       if (at.code == spv::OpSwitch && at.depth > 0) std::raise(SIGSEGV);
     }},
    {"--loops",
     [](const Spot& at) {
       if (at.code == spv::OpLoopMerge && at.Value(1) == at.builder.CurrentLabel())
         Fail("latch != header");
     }},
    {"--lower",
     [](const Spot& at) {
       if (at.code == spv::OpBitReverse) Fail("is_lowered(op)");
     }},
    {"--lower",
     [](const Spot& at) {
       if (at.code == spv::OpBitFieldInsert) Fail("is_lowered(op)");
     }},
    {"--lower",
     [](const Spot& at) {
       if (at.code == spv::OpAtomicIAdd) at.instruction.set_opcode(spv::OpAtomicISub);
     }},
    {"--lower",
     [](const Spot& at) {
       if (at.code == spv::OpVectorShuffle) at.instruction.mutable_operands()->SwapElements(2, 3);
     }},
    {"--lower",
     [](const Spot& at) {
       if (at.builder.Decoration(at.instruction.result(), spv::DecorationNoSignedWrap))
         Fail("flags == 0");
     }},
    {"--lower",
     [](const Spot& at) {
       if (at.code == spv::OpUMulExtended) at.instruction.set_opcode(spv::OpSMulExtended);
     }},
}};

int LoopDepth(const ControlFlow& flow, int block) {
  int depth = 0;
  for (; block != ControlFlow::kNone; block = flow.EnclosingHeader(block))
    depth += flow.ContinueOf(block) != ControlFlow::kNone ? 1 : 0;
  return depth;
}

}  // namespace

void PlantCauses(std::string_view pass, int only, Module& module) {
  Builder builder(module);
  for (Function& function : *module.mutable_functions()) {
    const ControlFlow flow(function);
    for (int number = 0; number < function.blocks_size(); ++number) {
      Block& block = *function.mutable_blocks(number);
      const int depth = LoopDepth(flow, number);
      // Backwards, since a cause may add code.
      for (int position = block.instructions_size(); position-- > 0;) {
        Instruction& instruction = *block.mutable_instructions(position);
        const Spot spot = {builder, instruction, OperationCode(builder, instruction),
                           builder.ShapeOf(instruction.type()), depth};
        builder.MoveTo({&function, &block, position});
        for (int cause = 0; cause < kPlantedCauses; ++cause) {
          if (kCauses[cause].pass == pass && (only < 0 || only == cause)) kCauses[cause].harm(spot);
        }
      }
    }
  }
}

}  // namespace sieve
