// A few variables that a whole function reads and writes, as imperative code does. Other statements
// prefer what is recent, so they seldom give one variable definitions at several depths, which is
// where building SSA form is hard.

#include "mutators/generation/statements.h"

namespace sieve {
namespace {

void Assign(Generator& generator, Id variable) {
  Builder& builder = generator.builder;
  builder.Store(variable, generator.Any(builder.Pointee(builder.TypeOf(variable))));
}

void Update(Generator& generator, Id variable) {
  Builder& builder = generator.builder;
  const Id type = builder.Pointee(builder.TypeOf(variable));
  const Id change = generator.Any(type);
  const uint32_t opcode = generator.random.Pick({spv::OpIAdd, spv::OpISub, spv::OpBitwiseXor});
  builder.Store(variable, builder.Emit(opcode, type, {builder.Load(variable), change}));
}

void Read(Generator& generator, Id variable) { generator.Offer(generator.builder.Load(variable)); }

}  // namespace

void DeclareAssignedVariables(Generator& generator) {
  Builder& builder = generator.builder;
  const Id type = builder.TypeFor(generator.DrawShape(Shape::Kind::kInt));
  for (uint32_t left = generator.random.Between(2, 3); left > 0; --left) {
    const Id variable = builder.LocalVariable(type);
    Assign(generator, variable);
    generator.frame.variables.push_back(generator.Offer(variable, Value::Kind::kPointer));
  }
}

void DeclareStaticVariable(Generator& generator) {
  Builder& builder = generator.builder;
  const Id type = builder.TypeFor(generator.DrawShape(Shape::Kind::kInt));
  const Id variable =
      builder.GlobalVariable(spv::StorageClassPrivate, type, generator.Constant(type));
  Update(generator, variable);
  Read(generator, variable);
  generator.frame.variables.push_back(variable);
}

void AddAssignment(Generator& generator) {
  if (generator.frame.variables.empty()) return;
  const Id variable = generator.random.Pick(generator.frame.variables);
  generator.random.Pick({Assign, Update, Read})(generator, variable);
}

void AddAcrossConstruct(Generator& generator, const std::function<void()>& add_construct) {
  Random& random = generator.random;
  const std::vector<Id> variables = generator.frame.variables;
  for (const Id variable : variables) {
    if (random.OneIn(2)) Assign(generator, variable);
    if (random.OneIn(generator.frame.depth == 0 ? 6 : 2))
      std::erase(generator.frame.variables, variable);
  }
  add_construct();
  generator.frame.variables = variables;
  for (const Id variable : variables) {
    if (generator.frame.is_open && !random.OneIn(4))
      random.Pick({Update, Update, Read})(generator, variable);
  }
}

}  // namespace sieve
