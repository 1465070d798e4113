// Lowers expressions. Every variable lives in memory, so no phi is needed.

#ifndef PROGRAMS_LOWERING_EXPRESSIONS_H_
#define PROGRAMS_LOWERING_EXPRESSIONS_H_

#include <functional>
#include <unordered_map>

#include "programs/lowering/lower.h"
#include "programs/lowering/values.h"
#include "programs/symbols.h"

namespace sieve::programs {

// An l-value.
struct Reference {
  Id pointer = 0;
  // Of what the pointer points to.
  Type type;
  // Set if that is in a buffer.
  std::optional<Packing> packing;
  bool is_relaxed = false;
  // The components of a swizzle of more than one.
  std::vector<uint32_t> components;
};

class ExpressionLowering {
 public:
  ExpressionLowering(const Program& program, Builder& builder)
      : symbols_(SymbolsOf(program)), builder_(builder), values_(program, builder) {}

  Values& values() { return values_; }

  // The pointer is to the variable, or else to its buffer.
  void Bind(const Variable& variable, Id pointer) { pointers_[variable.id()] = pointer; }
  void Bind(const Function& function, Id id) { functions_[function.id()] = id; }

  // `is_relaxed` is the precision of what consumes the value.
  Value Evaluate(const Expression& expression, bool is_relaxed = false);
  // Gives a bound variable its first value, which is undefined without an initializer.
  void Initialize(const Variable& variable);

  // Runs one of two pieces of code. Either may end its block.
  void Choose(Id condition, const std::function<void()>& if_true,
              const std::function<void()>& if_false);
  // Ends the current block with a branch, unless it has ended.
  void FallTo(Id label);
  bool HasEnded() const;

  SourceMap TakeSourceMap() { return std::move(map_); }

 private:
  Value Compute(const Expression& expression, bool is_relaxed);
  std::vector<Value> EvaluateOperands(const Expression& expression, bool is_relaxed);
  Value Operate(const Expression& expression, bool is_relaxed);
  Value Call(const Expression& call);
  Value Select(const Expression& expression, bool is_relaxed);
  Value Update(const Expression& expression, bool is_relaxed);
  // Runs a computation on operands at hand, at the given precision.
  template <typename Computation>
  auto At(bool is_relaxed, std::vector<Value> operands, Computation compute);

  // Any other expression is evaluated into a temporary.
  Reference Locate(const Expression& expression, bool is_relaxed);
  Reference Locate(const Variable& variable);
  Reference Step(const Reference& whole, Id index, Type part);
  Reference Temporary(Type type);
  Value Load(const Reference& reference);
  void Store(const Reference& reference, Value value);
  bool IsRelaxed(const Expression& expression, bool otherwise) const;

  const Symbols symbols_;
  Builder& builder_;
  Values values_;
  std::unordered_map<uint32_t, Id> pointers_;
  std::unordered_map<uint32_t, Id> functions_;
  SourceMap map_;
};

}  // namespace sieve::programs

#endif  // PROGRAMS_LOWERING_EXPRESSIONS_H_
