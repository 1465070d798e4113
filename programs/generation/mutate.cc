// Each mutator is a function and a line in kMutators.

#include <algorithm>

#include "programs/generation/expressions.h"
#include "programs/generation/generate.h"
#include "programs/generation/statements.h"

namespace sieve::programs {
namespace {

// The point before one statement. The context's scope is the one there.
struct Site {
  Context& context;
  Statements& list;
  int position;
  Surroundings around;
};

void InsertStatements(const Site& site) {
  const int old_size = site.list.size();
  AddStatements(site.context, site.list, site.around,
                static_cast<int>(site.context.random.Between(1, 4)));
  std::rotate(site.list.pointer_begin() + site.position, site.list.pointer_begin() + old_size,
              site.list.pointer_end());
}

void RemoveStatement(const Site& site) { site.list.DeleteSubrange(site.position, 1); }

// The operands that can be any value of their type. The others are l-values or keep to a domain.
std::vector<Expression*> FreeOperands(const Scope& scope, Expression& expression) {
  std::vector<Expression*> operands;
  const std::optional<Overload> overload = OverloadOf(scope.program(), expression);
  const bool has_place = IsSelection(expression) || expression.kind() >= Expression::ASSIGN;
  const bool is_bounded = overload && std::ranges::max(overload->row->domains) != Domain::kAny;
  for (int at = 0; at < expression.operands_size() && !is_bounded; ++at) {
    if (!has_place || (at == 1 && expression.kind() == Expression::ASSIGN))
      operands.push_back(expression.mutable_operands(at));
  }
  return operands;
}

void ReplaceExpression(const Site& site) {
  Random& random = site.context.random;
  Statement& statement = *site.list.Mutable(site.position);
  if (!statement.has_value() && !statement.variable().has_initializer()) return;
  Expression* chosen = statement.has_value() ? statement.mutable_value()
                                             : statement.mutable_variable()->mutable_initializer();
  for (auto operands = FreeOperands(site.context.scope, *chosen);
       !operands.empty() && !random.OneIn(4); operands = FreeOperands(site.context.scope, *chosen))
    chosen = random.Pick(operands);
  if (TypeOf(*chosen) == Type()) return;
  if (auto drawn = DrawInitializer(site.context, TypeOf(*chosen), random.OneIn(4)))
    *chosen = *std::move(drawn);
}

void RespellAll(const Site& site) {
  Context& context = site.context;
  Walk(context.program, Visitor{.expression = [](Expression& expression) {
         if (expression.style().spelling() != Style::IMPLICIT) expression.clear_style();
       }});
  Respell(context.program, context.random, context.swarm);
}

void ChangeLayout(const Site& site) {
  Random& random = site.context.random;
  Buffer& buffer = random.Pick(*site.context.program.mutable_buffers());
  buffer.set_layout(static_cast<Buffer::Layout>(random.Below(Buffer::Layout_ARRAYSIZE)));
  buffer.set_is_row_major(random.OneIn(2));
}

void ChangeVersion(const Site& site) {
  Program& program = site.context.program;
  Random& random = site.context.random;
  program.set_version(IsEs(program) ? random.Pick({310, 320}) : random.Pick({450, 460}));
  if (program.is_for_vulkan()) program.set_spirv_minor(random.Below(7));
}

struct Mutator {
  std::string_view name;
  void (*apply)(const Site&);
  uint32_t weight;
};

constexpr Mutator kMutators[] = {
    {"program-insert", InsertStatements, 6}, {"program-replace", ReplaceExpression, 8},
    {"program-remove", RemoveStatement, 2},  {"program-respell", RespellAll, 1},
    {"program-layout", ChangeLayout, 1},     {"program-version", ChangeVersion, 1},
};

}  // namespace

Result<std::string_view> MutateProgram(Program& program, Random& random,
                                       const CapabilityCheck& allows) {
  std::vector<std::pair<Statements*, int>> points;
  uint32_t next_id = 0;
  const auto add_points = [&](Statements& list) {
    for (int at = 0; at < list.size(); ++at) points.emplace_back(&list, at);
  };
  Walk(program, Visitor{.statements = add_points, .variable = [&](const Variable& variable) {
                          next_id = std::max(next_id, variable.id() + 1);
                        }});
  if (points.empty() || program.buffers().empty()) return Error("there is nothing to mutate");
  const auto [list, position] = random.Pick(points);

  const Swarm swarm = DrawSwarm(random, program, allows);
  std::optional<Context> context;
  Surroundings around;
  std::ignore =
      CheckProgram(program, [&](const Statement& next, const Scope& scope, Surroundings there) {
        if (&next != &list->Get(position)) return;
        context.emplace(program, random, swarm, scope, std::vector<uint32_t>(), next_id);
        around = there;
      });
  if (!context) return Error("no statement may stand there");

  std::array<uint32_t, std::size(kMutators)> weights = {};
  std::ranges::transform(kMutators, weights.begin(), &Mutator::weight);
  const Mutator& mutator = kMutators[random.Weighted(weights)];
  mutator.apply({*context, *list, position, around});
  return CheckProgram(program).transform([&] { return mutator.name; });
}

}  // namespace sieve::programs
