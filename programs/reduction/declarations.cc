// Removes and simplifies variables, functions and buffers.

#include <map>
#include <set>

#include "cases/builder_parts.h"
#include "programs/reduction/edits.h"
#include "programs/tree.h"

namespace sieve::programs {
namespace {

void ForEachOfKind(Program& program, Expression::Kind kind, uint32_t target,
                   const std::function<void(Expression&)>& visit) {
  Walk(program, Visitor{.expression = [&](Expression& expression) {
         if (expression.kind() == kind && expression.target() == target) visit(expression);
       }});
}

void RemoveVariable(Program& program, uint32_t id) {
  const auto is_it = [id](const Variable& variable) { return variable.id() == id; };
  EraseIf(*program.mutable_globals(), is_it);
  for (Buffer& buffer : *program.mutable_buffers()) EraseIf(*buffer.mutable_members(), is_it);
  EraseIf(*program.mutable_buffers(),
          [](const Buffer& buffer) { return buffer.members().empty(); });
  Walk(program, Visitor{.statements = [&](Statements& list) {
         EraseIf(list,
                 [&](const Statement& one) { return one.has_variable() && is_it(one.variable()); });
       }});
}

// The parameter becomes a local variable, which starts as the first call's argument.
void RemoveParameter(Program& program, Function& function, int number) {
  Statement declaration = MakeStatement(Statement::DECLARATION);
  Variable& local = *declaration.mutable_variable() = function.parameters(number);
  local.clear_kind();
  function.mutable_parameters()->DeleteSubrange(number, 1);
  ForEachOfKind(program, Expression::CALL, function.id(), [&](Expression& call) {
    if (!local.has_initializer()) *local.mutable_initializer() = call.operands(number);
    call.mutable_operands()->DeleteSubrange(number, 1);
  });
  bool is_used = false;
  ForEachOfKind(program, Expression::VARIABLE, local.id(), [&](Expression&) { is_used = true; });
  if (is_used) InsertAt(*function.mutable_body(), 0) = std::move(declaration);
}

void RemoveResult(Program& program, Function& function) {
  function.clear_result();
  if (!function.body().empty()) function.mutable_body()->rbegin()->set_kind(Statement::EXPRESSION);
  ForEachOfKind(program, Expression::CALL, function.id(),
                [](Expression& call) { call.clear_type(); });
}

}  // namespace

Edits RemoveUnused(Program& program) {
  std::set<std::pair<Expression::Kind, uint32_t>> used;
  Walk(program, Reader{.expression = [&](const Expression& expression) {
         used.emplace(expression.kind(), expression.target());
       }});
  Edits edits;
  for (const Function& function : program.functions()) {
    for (const Variable& parameter : function.parameters())
      used.emplace(Expression::VARIABLE, parameter.id());
    if (used.contains({Expression::CALL, function.id()}) ||
        &function == &*program.functions().rbegin())
      continue;
    edits.emplace_back([&program, id = function.id()] {
      EraseIf(*program.mutable_functions(), [&](const Function& one) { return one.id() == id; });
    });
  }
  Walk(program, Reader{.variable = [&](const Variable& variable) {
         if (!used.contains({Expression::VARIABLE, variable.id()}))
           edits.emplace_back([&program, id = variable.id()] { RemoveVariable(program, id); });
       }});
  return edits;
}

Edits InlineVariables(Program& program) {
  Edits edits;
  Walk(program, Reader{.variable = [&](const Variable& variable) {
         if (!variable.has_initializer()) return;
         edits.emplace_back([&program, variable] {
           RemoveVariable(program, variable.id());
           ForEachOfKind(program, Expression::VARIABLE, variable.id(),
                         [&](Expression& use) { use = variable.initializer(); });
         });
       }});
  return edits;
}

Edits NarrowSignatures(Program& program) {
  Edits edits;
  for (Function& function : *program.mutable_functions()) {
    for (int at = 0; at < function.parameters_size(); ++at)
      edits.emplace_back([&program, &function, at] { RemoveParameter(program, function, at); });
    if (Read(function.result()) != Type())
      edits.emplace_back([&program, &function] { RemoveResult(program, function); });
  }
  return edits;
}

Edits RemoveQualifiers(Program& program) {
  Edits edits;
  const auto offer = [&](bool is_set, auto& node, auto clear) {
    if (is_set) edits.emplace_back([&node, clear] { (node.*clear)(); });
  };
  offer(program.spirv_minor() != 0, program, &Program::clear_spirv_minor);
  // A driver's dialect is fixed.
  if (IsEs(program) && program.is_for_vulkan())
    edits.emplace_back([&program] { program.set_version(460); });
  for (Buffer& buffer : *program.mutable_buffers()) {
    offer(buffer.kind() != Buffer::STORAGE, buffer, &Buffer::clear_kind);
    offer(buffer.layout() != Buffer::STD430, buffer, &Buffer::clear_layout);
    offer(buffer.is_row_major(), buffer, &Buffer::clear_is_row_major);
  }
  Walk(program, Visitor{.variable = [&](Variable& variable) {
         offer(variable.kind() != Variable::PLAIN, variable, &Variable::clear_kind);
         offer(variable.is_mediump(), variable, &Variable::clear_is_mediump);
         offer(!variable.hides().empty(), variable, &Variable::clear_hides);
         offer(!variable.values().empty(), variable, &Variable::clear_values);
         offer(variable.flips_order(), variable, &Variable::clear_flips_order);
         offer(variable.gap() != 0, variable, &Variable::clear_gap);
         offer(variable.alignment() != 0, variable, &Variable::clear_alignment);
         offer(variable.is_unsized(), variable, &Variable::clear_is_unsized);
       }});
  return edits;
}

Edits RemoveStyles(Program& program) {
  Edits edits;
  Walk(program, Visitor{.style = [&](Style& style) {
         if (style.spelling() != Style::USUAL) edits.emplace_back([&style] { style.Clear(); });
       }});
  return edits;
}

Edits MergeBuffers(Program& program) {
  Edits edits;
  for (int at = 1; at < program.buffers_size(); ++at) {
    for (const auto& [from, to] : {std::pair(at, 0), {0, at}}) {
      edits.emplace_back([&program, from, to] {
        program.mutable_buffers(to)->mutable_members()->MergeFrom(program.buffers(from).members());
        program.mutable_buffers()->DeleteSubrange(from, 1);
      });
    }
  }
  return edits;
}

Edits Renumber(Program& program) {
  return {[&program] {
    std::map<uint32_t, uint32_t> ids;
    std::map<std::string, std::string> names;
    Walk(program, Visitor{.variable = [&](Variable& variable) {
           const std::string old_name = NameOf(variable);
           variable.set_id(ids.try_emplace(variable.id(), ids.size()).first->second);
           if (variable.hides().empty()) names[old_name] = NameOf(variable);
           if (names.contains(variable.hides())) variable.set_hides(names[variable.hides()]);
         }});
    Walk(program, Visitor{.expression = [&](Expression& use) {
           if (use.kind() == Expression::VARIABLE) use.set_target(ids.at(use.target()));
         }});
  }};
}

}  // namespace sieve::programs
