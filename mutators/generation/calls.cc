// Functions, which are written when a call first needs them.

#include <algorithm>

#include "mutators/generation/flow.h"
#include "mutators/generation/statements.h"

namespace sieve {
namespace {

constexpr uint32_t kMostRepeatsOfCallee = 96;
constexpr uint32_t kMostFunctions = 6;

Callee WriteCallee(Generator& generator) {
  Builder& builder = generator.builder;
  Random& random = generator.random;
  std::vector<Id> parameters(random.Below(4));
  for (Id& parameter : parameters) {
    parameter = generator.DrawType();
    if (generator.Sometimes(Feature::kLocals, 2)) {
      parameter = builder.PointerType(spv::StorageClassFunction, parameter);
    }
  }
  const Id result = random.OneIn(5) ? builder.VoidType() : generator.DrawType();
  const Place call_site = builder.place();
  Frame caller = std::move(generator.frame);

  Function& function = builder.StartFunction(result, parameters);
  if (generator.Sometimes(Feature::kHints, 3)) {
    function.mutable_header(0)->mutable_operands(0)->set_literal(
        random.Pick({spv::FunctionControlInlineMask, spv::FunctionControlDontInlineMask}));
  }
  EnterFunction(generator);
  const bool needs_lockstep = caller.in_lockstep && random.OneIn(2);
  generator.frame.in_lockstep = needs_lockstep;
  generator.frame.may_have_diverged = true;
  generator.frame.repeats = generator.frame.most_repeats = caller.repeats;
  for (int at = 1; at < function.header_size(); ++at) {
    const bool is_pointer = builder.Pointee(function.header(at).type()) != 0;
    generator.Offer(function.header(at).result(),
                    is_pointer ? Value::Kind::kPointer : Value::Kind::kData);
  }
  if (generator.Sometimes(Feature::kPrivates, 3)) DeclareStaticVariable(generator);
  for (uint32_t left = random.Between(1, 3); left > 0 && generator.frame.is_open; --left) {
    AddStatements(generator);
  }
  LeaveFunction(generator, false);

  const Callee callee = {&function, needs_lockstep, generator.frame.most_repeats / caller.repeats};
  generator.frame = std::move(caller);
  builder.MoveTo(call_site);
  return callee;
}

// A pointer argument must be a whole variable, and no two may be the same.
Id DrawArgument(Generator& generator, Id type, std::span<const Id> earlier) {
  const Id pointee = generator.builder.Pointee(type);
  if (pointee == 0) return generator.Any(type);
  const auto found = generator.Find([&](const Value& value) {
    const uint32_t opcode = generator.builder.OpcodeOf(value.id);
    return value.type == type && !std::ranges::contains(earlier, value.id) &&
           (opcode == spv::OpVariable || opcode == spv::OpFunctionParameter);
  });
  return found ? found->id : AddLocalVariable(generator, pointee);
}

void LoadInvocationIndex(Generator& generator) {
  Builder& builder = generator.builder;
  Frame& frame = generator.frame;
  const Id word = builder.UintType();
  frame.global_index = frame.local_index =
      builder.Load(builder.BuiltInVariable(spv::BuiltInLocalInvocationIndex, word));
  if (generator.swarm.workgroups > 1) {
    const Id vector = builder.TypeFor(WithCount(kUintShape, 3));
    const Id group = builder.Load(builder.BuiltInVariable(spv::BuiltInWorkgroupId, vector));
    const Id first =
        builder.Emit(spv::OpIMul, word,
                     {builder.Extract(group, {0}), builder.Uint(generator.swarm.WorkgroupSize())});
    frame.global_index = builder.Emit(spv::OpIAdd, word, {first, frame.local_index});
  }
  generator.Use(
      generator.Offer(frame.global_index, Value::Kind::kData, generator.swarm.Invocations()));
}

}  // namespace

void EnterFunction(Generator& generator) {
  generator.frame = {.exits = {.may_return = true}};
  if (generator.harness != nullptr && generator.swarm.Invocations() > 1)
    LoadInvocationIndex(generator);
  if (generator.Has(Feature::kAssignments)) DeclareAssignedVariables(generator);
}

void LeaveFunction(Generator& generator, bool is_entry_point) {
  if (!generator.frame.is_open) return;
  Builder& builder = generator.builder;
  Return(generator);
  Place before_return = builder.place();
  --before_return.position;
  builder.MoveTo(before_return);
  // Here, far from their definitions, the values must survive all the control flow between.
  for (const Value& value : std::vector(generator.frame.scope)) {
    if (!generator.IsUsed(value.id) && !generator.random.OneIn(4)) generator.Output(value.id);
  }
  OutputVariables(generator, is_entry_point);
}

void AddCall(Generator& generator) {
  Builder& builder = generator.builder;
  std::vector<Callee> choices;
  for (const Callee& callee : generator.callees) {
    if ((generator.frame.in_lockstep || !callee.needs_lockstep) &&
        callee.most_repeats * generator.frame.repeats <= kMostRepeatsOfCallee) {
      choices.push_back(callee);
    }
  }
  if (choices.empty() || generator.random.OneIn(3)) {
    if (generator.IsFull() || builder.module().functions_size() > int{kMostFunctions}) return;
    choices = {WriteCallee(generator)};
    generator.callees.push_back(choices[0]);
  }
  const Callee callee = generator.random.Pick(choices);
  const Instruction& definition = callee.function->header(0);
  std::vector<Id> operands = {definition.result()};
  for (int at = 1; at < callee.function->header_size(); ++at) {
    operands.push_back(DrawArgument(generator, callee.function->header(at).type(), operands));
  }
  const Id result = builder.Emit(spv::OpFunctionCall, definition.type(), operands);
  if (builder.OpcodeOf(definition.type()) != spv::OpTypeVoid) generator.Offer(result);
  Frame& frame = generator.frame;
  frame.most_repeats = std::max(frame.most_repeats, callee.most_repeats * frame.repeats);
  frame.may_have_diverged = true;
}

}  // namespace sieve
