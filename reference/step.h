// A decoded instruction.

#ifndef REFERENCE_STEP_H_
#define REFERENCE_STEP_H_

#include <cstdint>
#include <vector>

#include "cases/operations.h"
#include "reference/float_format.h"
#include "reference/value.h"

namespace sieve::reference {

enum class Action : uint8_t {
  // These need only registers, and so also serve OpSpecConstantOp.
  kCopy,  // words: pairs of a first register and a count, which are joined.
  kSelect,
  kDynamicComponent,
  kInteger,
  kFloat,
  kBitcast,
  kRelax,
  kMoved,  // words[0]: the widths whose infinities, NaN and zeros are kept, or-ed together.

  kUninitialized,
  kLoad,         // For these four, words[0] is the layout to use if the pointer is untyped.
  kStore,        //
  kAccessChain,  // words[1]: the ArrayStride of a pointer access chain.
  kArrayLength,  // words[1]: the member.
  kComparePointers,
  kAtomic,  // words: the scope, the semantics, and those of a comparison that fails.
  kImage,
  kPrint,

  // addresses.h has these three.
  kAddressArithmetic,  // As kInteger or kBitcast, in a module with buffer addresses.
  kAddressChain,       // words: an offset; then a stride and a count, or zero, for each index.
  kAddressAccess,      // Gives an ordinary pointer. words: the layout and the promised alignment.
  kMatrixElement,      // Gives a pointer to one of a lane's components. words: MatrixElementWord.
  kUniform,            // words: the scope and the kind of problem. Has a reason.

  kJump,    // words: the target.
  kBranch,  // words: the true and the false target; then the merge, if it heads a selection.
  kSwitch,  // words: the default; then a low word, a high word and a target for each case.
  kCall,    // words: the target.
  kReturn,
  kUndefined,  // It has a reason.

  // words[0] names the construct: the place of its first step.
  kLoop,
  kSelection,
  kContinue,
  kMerge,

  kFence,    // For these two, words: the memory scope and the semantics.
  kBarrier,  // For the whole workgroup.
  kSubgroup,

  kObserve,  // words: the id.
  // These two have a reason.
  kUnpromised,
  kUnsupported,
};

struct Step {
  Action action = Action::kUnsupported;
  bool no_contraction = false;
  bool is_relaxed = false;
  // Of float arithmetic: a bit for each operand that a compiler can work out, or a part of it.
  uint8_t constant_operands = 0;
  bool has_only_constants = false;
  bool no_signed_wrap = false;
  bool no_unsigned_wrap = false;
  // Whether a signed remainder may have negative operands, as under maintenance8.
  bool allows_negative = false;
  // For the result, and for the operand of a conversion.
  FloatModes modes;
  FloatModes operand_modes;
  // As OperationCode gives it.
  uint32_t code = 0;
  // Of an access or a barrier: its place in MemoryModel::operations.
  uint32_t memory = 0;
  Value result;
  std::vector<Value> operands;
  std::vector<uint32_t> words;
  const Operation* operation = nullptr;
  const Instruction* instruction = nullptr;
  const char* reason = nullptr;
  // In the source, or zero.
  uint32_t line = 0;
};

}  // namespace sieve::reference

#endif  // REFERENCE_STEP_H_
