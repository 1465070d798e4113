#include "programs/generation/swarm.h"

#include <algorithm>

#include "cases/builder_parts.h"
#include "cases/operations.h"
#include "programs/tree.h"

namespace sieve::programs {
namespace {

std::vector<Type> DrawScalars(Random& random, const Program& program,
                              const CapabilityCheck& allows) {
  std::vector<Type> scalars = {kBool, kInt};
  for (const Type common : {kInt, kUint, kUint, kFloat, kFloat, kFloat}) {
    if (random.OneIn(2)) scalars.push_back(common);
  }
  const uint32_t percent = random.Pick({0, 15, 40});
  for (const Base base : {INT, UINT, FLOAT}) {
    for (const uint8_t width : {8, 16, 64}) {
      const Shape shape = {base == FLOAT ? Shape::Kind::kFloat : Shape::Kind::kInt, width};
      if (random.Percent(percent) && HasType(program, {base, width}) && allows(CapabilityOf(shape)))
        scalars.insert(scalars.end(), 2, {base, width});
    }
  }
  return scalars;
}

std::vector<const Operator*> DrawOperators(Random& random) {
  const uint32_t percent_of_symbols = random.Pick({30, 70, 100});
  const uint32_t percent_of_functions = random.Pick({0, 8, 25, 60});
  // An inexact result blurs all that depends on it.
  const bool takes_inexact = random.OneIn(4);
  std::vector<const Operator*> operators = {&Operators().front()};
  for (const Operator& row : Operators()) {
    const Operation* real = FindOperation(row.codes.real);
    const bool is_inexact = row.IsFunction() && real != nullptr &&
                            real->precision == Operation::Precision::kApproximate;
    if (random.Percent(row.IsFunction() ? percent_of_functions : percent_of_symbols) &&
        (takes_inexact || !is_inexact))
      operators.push_back(&row);
  }
  return operators;
}

}  // namespace

Swarm DrawSwarm(Random& random, const Program& program, const CapabilityCheck& allows) {
  using enum Feature;
  Swarm swarm;
  for (size_t at = 0; at < swarm.features.size(); ++at) {
    const auto feature = static_cast<Feature>(at);
    const bool is_rare = feature == kMediump || feature == kLongArrays ||
                         feature == kSharedMemory || feature == kPartsOfValues ||
                         feature == kSpecialization;
    swarm.features[at] = random.Percent(is_rare ? 25 : feature == kVectors ? 70 : 50);
  }
  swarm.scalars = DrawScalars(random, program, allows);
  if (std::ranges::contains(swarm.scalars, 8, &Type::width) && random.OneIn(2))
    swarm.features.set(static_cast<size_t>(kLongArrays));
  swarm.operators = DrawOperators(random);
  for (int spelling = Style::PARENTHESES; spelling <= Style::Spelling_MAX; ++spelling) {
    if (spelling != Style::PASTED_NUMBER && spelling != Style::PASTED_OPERATOR && random.OneIn(3))
      swarm.spellings.push_back(static_cast<Style::Spelling>(spelling));
  }
  // glslang refuses most pasted numbers and Mesa most pasted operators, which hides all else. A
  // program that only glslang can take gets neither.
  if (!program.is_for_vulkan() && random.OneIn(12))
    swarm.spellings.push_back(random.Pick({Style::PASTED_NUMBER, Style::PASTED_OPERATOR}));
  swarm.percent_respelled = random.Pick({5, 15, 40});
  swarm.depth = random.Pick({1, 2, 2, 3, 3, 4});
  return swarm;
}

void Respell(Program& program, Random& random, const Swarm& swarm) {
  // There are far more expressions than other nodes.
  const auto offer = [&](auto& node, uint32_t boost, std::initializer_list<Style::Spelling> some) {
    for (const Style::Spelling spelling : some) {
      if (node.has_style() || !std::ranges::contains(swarm.spellings, spelling) ||
          !random.Percent(swarm.percent_respelled * boost / 2))
        continue;
      node.mutable_style()->set_spelling(spelling);
      node.mutable_style()->set_variety(random.Below(1 << 14));
    }
  };
  for (Buffer& buffer : *program.mutable_buffers())
    offer(buffer, 8, {Style::INSTANCE_NAME, Style::DEFAULT_LAYOUT, Style::HINT});
  for (Function& function : *program.mutable_functions())
    offer(function, 8, {Style::PROTOTYPE, Style::SYNONYM});
  const auto of_statement = [&](Statement& statement) {
    if (statement.has_variable()) offer(statement, 8, {Style::JOINED});
    if (!statement.body().empty())
      offer(statement, 4, {Style::NO_BRACES, Style::DECLARED_CONDITION, Style::HINT});
    offer(statement, 2, {Style::CONDITIONAL});
  };
  const auto of_variable = [&](Variable& variable) {
    if (TypeOf(variable).IsArray()) offer(variable, 6, {Style::BRACKETS});
    offer(variable, 2, {Style::HINT, Style::SYNONYM});
    if (variable.initializer().kind() == Expression::CONSTRUCT)
      offer(*variable.mutable_initializer(), 8, {Style::INITIALIZER_LIST});
  };
  const auto of_expression = [&](Expression& expression) {
    if (expression.style().spelling() == Style::INITIALIZER_LIST) {
      for (Expression& part : *expression.mutable_operands()) {
        if (part.kind() == Expression::CONSTRUCT) offer(part, 8, {Style::INITIALIZER_LIST});
      }
    }
    if (expression.kind() == Expression::LITERAL) {
      if (TypeOf(expression) == kFloat && expression.bits() == 0)
        offer(expression, 12, {Style::UNDERFLOW});
      offer(expression, 4, {Style::NUMERAL, Style::PASTED_NUMBER});
    }
    if (expression.kind() == Expression::CONSTRUCT || expression.kind() == Expression::SWIZZLE)
      offer(expression, 4, {TypeOf(expression).IsArray() ? Style::BRACKETS : Style::SYNONYM});
    if (!expression.operation().empty()) offer(expression, 2, {Style::PASTED_OPERATOR});
    offer(expression, 1, {Style::MACRO, Style::PARENTHESES, Style::PASTED, Style::INTERRUPTED});
  };
  Walk(program,
       Visitor{.statement = of_statement, .variable = of_variable, .expression = of_expression});
}

}  // namespace sieve::programs
