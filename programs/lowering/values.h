// The types of a program in SPIR-V, and what is computed from values alone.

#ifndef PROGRAMS_LOWERING_VALUES_H_
#define PROGRAMS_LOWERING_VALUES_H_

#include <map>
#include <optional>
#include <vector>

#include "cases/builder.h"
#include "programs/layout.h"
#include "programs/operators.h"

namespace sieve::programs {

struct Value {
  Id id = 0;
  Type type;
};

class Values {
 public:
  Values(const Program& program, Builder& builder) : program_(program), builder_(builder) {}

  // With a packing, the type as it lies in a buffer, where booleans are integers.
  Id TypeId(Type type, std::optional<Packing> packing = {});
  // A struct with that layout.
  Id LaidOutStruct(std::span<const Type> members, std::span<const Packing> packings,
                   const Extent& extent);
  // To and from that form.
  Id Pack(Value value, Packing packing);
  Value Unpack(Id packed, Type type, Packing packing);

  // Of a scalar type, or of a vector type with equal components.
  Value Constant(Type type, uint64_t bits);
  Value One(Type basic);
  Value Part(Value whole, uint32_t part);
  Value Construct(Type type, const std::vector<Value>& operands);
  // Changes the type of the scalars.
  Value Convert(Value value, Type scalar);
  Value Equal(Value first, Value second);
  // The result unless it is void, and then the outputs. The operands are only the inputs.
  std::vector<Value> Operate(const Overload& overload, std::vector<Value> operands);

  // Leaves the value open unless it fits the least that mediump holds.
  Value Relax(Value value);
  // Whether operations are done at that precision.
  void set_relaxed(bool is_relaxed) { is_relaxed_ = is_relaxed; }

 private:
  Value Emit(uint32_t code, Type type, const std::vector<Value>& operands);
  Value Compose(Type type, const std::vector<Value>& parts);
  Value Splat(Value scalar, Type shape);
  Value FromScalars(Type type, const std::vector<Value>& scalars);
  Value ResizeMatrix(Value given, Type type);
  void AppendScalars(Value value, std::vector<Value>& scalars);
  Value ByColumns(uint32_t code, Type type, const std::vector<Value>& operands);

  const Program& program_;
  Builder& builder_;
  std::map<std::pair<Type, std::optional<Packing>>, Id> aggregates_;
  bool is_relaxed_ = false;
};

}  // namespace sieve::programs

#endif  // PROGRAMS_LOWERING_VALUES_H_
