// Removes statements, and takes code out of what surrounds it.

#include "programs/reduction/edits.h"
#include "programs/tree.h"

namespace sieve::programs {
namespace {

using Replacement = std::vector<Statement>;

void Replace(Statements& list, int position, Replacement replacement) {
  list.DeleteSubrange(position, 1);
  for (Statement& statement : replacement) *list.Add() = std::move(statement);
  std::rotate(list.pointer_begin() + position, list.pointer_end() - replacement.size(),
              list.pointer_end());
}

// Without the jumps that belong to the statement which held them.
void Append(const Statements& statements, bool drops_jumps, Replacement& all) {
  for (const Statement& statement : statements) {
    const bool is_jump =
        statement.kind() == Statement::BREAK || statement.kind() == Statement::CONTINUE;
    if (!is_jump || !drops_jumps) all.push_back(statement);
  }
}

std::vector<Replacement> ReplacementsOf(const Statement& statement) {
  const Statement::Kind kind = statement.kind();
  std::vector<Replacement> all;
  if (kind == Statement::SWITCH) {
    for (const Statement& arm : statement.body()) Append(arm.body(), true, all.emplace_back());
  } else if (kind >= Statement::FOR && kind <= Statement::DO) {
    Append(statement.other(), true, all.emplace_back());
    Append(statement.body(), true, all.back());
  } else if (kind == Statement::BLOCK || kind == Statement::IF) {
    Append(statement.body(), false, all.emplace_back());
    Append(statement.other(), false, all.emplace_back());
  }
  const auto evaluate = [&](const Expression& expression) {
    all.push_back({MakeStatement(Statement::EXPRESSION, expression)});
  };
  if (statement.variable().has_initializer()) evaluate(statement.variable().initializer());
  if (statement.has_step()) evaluate(statement.step());
  if (kind == Statement::EXPRESSION) {
    for (const Expression& operand : statement.value().operands()) evaluate(operand);
  } else if (statement.has_value() && kind != Statement::CASE) {
    evaluate(statement.value());
  }
  return all;
}

Edits FindInLists(Program& program,
                  const std::function<std::vector<Replacement>(const Statement&)>& replacements) {
  Edits edits;
  Walk(program, Visitor{.statements = [&](Statements& list) {
         for (int at = 0; at < list.size(); ++at) {
           for (Replacement& replacement : replacements(list.Get(at))) {
             edits.emplace_back([&list, at, replacement = std::move(replacement)] {
               Replace(list, at, replacement);
             });
           }
         }
       }});
  return edits;
}

}  // namespace

Edits RemoveStatements(Program& program) {
  // A declaration goes once it is unused, and would spoil every chunk until then.
  return FindInLists(program, [](const Statement& statement) {
    return std::vector<Replacement>(statement.has_variable() ? 0 : 1);
  });
}

Edits UnwrapStatements(Program& program) {
  Edits edits = FindInLists(program, ReplacementsOf);
  Walk(program, Visitor{.statement = [&](Statement& loop) {
         if (loop.has_step()) edits.emplace_back([&loop] { loop.clear_step(); });
       }});
  return edits;
}

// Of functions without parameters. The function goes too, so only its last call can be inlined.
Edits InlineCalls(Program& program) {
  Edits edits;
  for (int at = 0; at + 1 < program.functions_size(); ++at) {
    const Function& callee = program.functions(at);
    if (!callee.parameters().empty()) continue;
    edits.emplace_back([&program, at, callee] {
      program.mutable_functions()->DeleteSubrange(at, 1);
      const auto is_call = [&](const Expression& expression) {
        return expression.kind() == Expression::CALL && expression.target() == callee.id();
      };
      const bool is_one_return = callee.body_size() == 1 && callee.body(0).has_value() &&
                                 callee.body(0).kind() == Statement::RETURN;
      const auto in_list = [&](Statements& list) {
        for (int place = list.size() - 1; place >= 0 && !is_one_return; --place) {
          if (list.Get(place).kind() == Statement::EXPRESSION && is_call(list.Get(place).value()))
            Replace(list, place, {callee.body().begin(), callee.body().end()});
        }
      };
      Walk(program, Visitor{.statements = in_list, .expression = [&](Expression& expression) {
                              if (is_one_return && is_call(expression))
                                expression = callee.body(0).value();
                            }});
    });
  }
  return edits;
}

}  // namespace sieve::programs
