#include "programs/check.h"

#include <algorithm>
#include <bit>
#include <set>

#include "cases/strings.h"
#include "programs/layout.h"

namespace sieve::programs {
namespace {

using enum Constness;

// The least that OpenGL ES 3.1 and Vulkan promise.
constexpr int kMostBuffers = 4;
constexpr uint32_t kMostPushedBytes = 128;
constexpr uint32_t kMostUniformBytes = 16384;

// Ends a check at the first broken rule.
struct Broken {
  std::string rule;
};

void Need(bool holds, std::string_view rule) {
  if (!holds) throw Broken{std::string(rule)};
}

template <typename Check>
Result<> Try(Check check) {
  try {
    check();
    return {};
  } catch (Broken& broken) {
    return Error(std::move(broken.rule));
  }
}

bool IsValueType(Type type, const Scope& scope) {
  return CanName(type, scope) && CountScalars(scope.program(), type) <= kMostScalarsInValue;
}

void CheckQualifiers(const Variable& variable, const Scope& scope) {
  const Type type = TypeOf(variable);
  const std::string& hides = variable.hides();
  Need(CanName(type, scope), "a variable's type is malformed or hidden");
  Need(!variable.is_mediump() || (type.width == 32 && type.base != BOOL),
       "a type takes no precision");
  Need(hides.empty() || (!scope.IsGlobal() && std::string_view("vfS").contains(hides[0]) &&
                         hides.size() < 5 && ParseDigits(hides.substr(1))),
       "a name is malformed");
}

void CheckStructures(const Program& program) {
  Need(program.structures_size() <= 16, "there are too many structs");
  for (int at = 0; at < program.structures_size(); ++at) {
    const auto& members = program.structures(at).members();
    Need(!members.empty() && members.size() <= 16, "a struct has too few or too many members");
    for (const StoredType& stored : members) {
      const Type member = Read(stored);
      Need((member.base != STRUCT || member.structure < at) && HasType(program, member) &&
               CountScalars(program, member) <= kMostScalarsInValue,
           "a member's type is malformed");
    }
  }
}

void CheckMembers(const Program& program, const Buffer& buffer) {
  const bool is_storage = buffer.kind() <= Buffer::READ_ONLY;
  Need(Buffer::Kind_IsValid(buffer.kind()) && Buffer::Layout_IsValid(buffer.layout()) &&
           (program.is_for_vulkan() ||
            (buffer.layout() != Buffer::SCALAR && buffer.kind() != Buffer::PUSH_CONSTANTS)) &&
           (buffer.kind() != Buffer::UNIFORM || buffer.layout() != Buffer::STD430),
       "the dialect has no such buffer");
  Need(!buffer.members().empty(), "a buffer is empty");
  for (const Variable& member : buffer.members()) {
    const Type type = TypeOf(member);
    Need(HasType(program, type) && member.kind() == Variable::PLAIN && !member.has_initializer(),
         "a buffer's member is malformed");
    Need(!member.is_unsized() ||
             (is_storage && &member == &*buffer.members().rbegin() && type.IsArray()),
         "an array needs a length");
    const bool is_placed = member.gap() != 0 || member.alignment() != 0;
    Need(!is_placed || (!IsEs(program) && buffer.layout() != Buffer::SCALAR && member.gap() < 8 &&
                        member.alignment() <= 64 && std::popcount(member.alignment()) <= 1),
         "a member cannot be placed so");
    Need(buffer.layout() != Buffer::SCALAR ||
             !HasTrailingPadding(program, type, PackingOf(buffer, member)),
         "the scalar layout of a struct is not settled");
  }
  const uint32_t size = ExtentOf(program, buffer).size;
  Need(size % 4 == 0 &&
           (is_storage ||
            size <= (buffer.kind() == Buffer::UNIFORM ? kMostUniformBytes : kMostPushedBytes)),
       "a buffer cannot have that size");
}

// Checks declarations and code, and gathers their effects.
class Checker {
 public:
  explicit Checker(Scope& scope, const StatementObserver* observe = nullptr)
      : scope_(scope), program_(scope.program()), observe_(observe) {}

  void Declare(const Variable& variable) {
    CheckQualifiers(variable, scope_);
    const Type type = TypeOf(variable);
    const bool is_global = scope_.IsGlobal();
    Need(IsValueType(type, scope_) && !variable.is_unsized(), "a variable is too large");
    Constness known = kVariable;
    if (variable.has_initializer()) {
      const Facts facts = Check(variable.initializer(), type);
      known = facts.constness;
      Need(!is_global || facts.effects.writes.none(), "a global's initializer has effects");
    }
    switch (variable.kind()) {
      case Variable::PLAIN:
        Need(!is_global || !IsEs(program_) || !variable.has_initializer() || known == kConstant,
             "a global's initializer is not constant");
        known = kVariable;
        break;
      case Variable::CONSTANT:
        Need(variable.has_initializer() && (known != kVariable || !(is_global || IsEs(program_))),
             "a constant's initializer is not constant");
        break;
      case Variable::SPECIALIZED:
        Need(is_global && program_.is_for_vulkan() && variable.has_initializer() &&
                 variable.initializer().kind() == Expression::LITERAL,
             "a specialization constant is malformed");
        known = kSpecialized;
        break;
      default:
        Need(variable.kind() == Variable::SHARED && is_global && !variable.has_initializer(),
             "a variable is of the wrong kind");
    }
    Need(scope_.Declare(variable, known), "a name or an id is taken");
  }

  void Define(const Function& function) {
    const Type result = Read(function.result());
    Need(result == Type() || IsValueType(result, scope_), "a function's result is malformed");
    Need(result == Type() ||
             (!function.body().empty() && function.body().rbegin()->kind() == Statement::RETURN),
         "a function does not end in a return");
    const auto type_of = [](const Variable& parameter) { return TypeOf(parameter); };
    for (const auto& [id, other] : scope_.symbols().functions) {
      Need(id != function.id() && (other->name() != function.name() ||
                                   !std::ranges::equal(other->parameters(), function.parameters(),
                                                       {}, type_of, type_of)),
           "a function is defined twice");
    }
    scope_.Open();
    for (const Variable& parameter : function.parameters()) {
      CheckQualifiers(parameter, scope_);
      Need((parameter.kind() <= Variable::CONSTANT || IsOutput(parameter)) &&
               parameter.kind() >= 0 && !parameter.has_initializer() && !parameter.is_unsized() &&
               IsValueType(TypeOf(parameter), scope_) && scope_.Declare(parameter, kVariable),
           "a parameter is malformed");
    }
    effects_ = {};
    CheckAll(function.body(), {result});
    scope_.Close();
    scope_.Define(function, effects_);
  }

 private:
  Facts Check(const Expression& expression) {
    Result<Facts> facts = CheckExpression(expression, scope_);
    if (!facts) throw Broken{std::move(facts.error())};
    const Type type = TypeOf(expression);
    Need(type == Type() || (CountScalars(program_, type) <= kMostScalarsInValue &&
                            (expression.kind() != Expression::VARIABLE ||
                             !scope_.symbols().Find(expression).variable->is_unsized())),
         "an expression is no value");
    effects_.Add(facts->effects);
    return *facts;
  }

  Facts Check(const Expression& expression, Type type) {
    Need(TypeOf(expression) == type, "an expression has the wrong type");
    return Check(expression);
  }

  void CheckAll(const Statements& statements, Surroundings around) {
    for (const Statement& statement : statements) {
      if (observe_ != nullptr && *observe_) (*observe_)(statement, scope_, around);
      Check(statement, around);
    }
  }

  void CheckNested(const Statements& statements, Surroundings around) {
    scope_.Open();
    CheckAll(statements, around);
    scope_.Close();
  }

  void Check(const Statement& statement, Surroundings around) {
    const Statement::Kind kind = statement.kind();
    const bool has_body = kind >= Statement::BLOCK && kind <= Statement::DO;
    Need((has_body || statement.body().empty()) &&
             (kind == Statement::IF || kind == Statement::FOR || statement.other().empty()) &&
             (kind == Statement::FOR || !statement.has_step()) &&
             (kind == Statement::DECLARATION) == statement.has_variable(),
         "a statement has parts that its kind lacks");
    switch (kind) {
      case Statement::EXPRESSION:
        Check(statement.value());
        return;
      case Statement::DECLARATION:
        Need(!statement.has_value(), "a declaration has a value");
        return Declare(statement.variable());
      case Statement::BLOCK:
        Need(!statement.has_value(), "a block has a value");
        return CheckNested(statement.body(), around);
      case Statement::IF:
        Check(statement.value(), kBool);
        CheckNested(statement.body(), around);
        return CheckNested(statement.other(), around);
      case Statement::SWITCH:
        return CheckSwitch(statement, {around.result, true, around.can_continue});
      case Statement::FOR:
      case Statement::WHILE:
      case Statement::DO:
        return CheckLoop(statement, {around.result, true, true});
      case Statement::RETURN:
        if (statement.has_value()) Check(statement.value(), around.result);
        return Need(statement.has_value() == (around.result != Type()), "a result is missing");
      default:
        Need(!statement.has_value() && ((kind == Statement::BREAK && around.can_break) ||
                                        (kind == Statement::CONTINUE && around.can_continue)),
             "a statement is out of place");
    }
  }

  // The start of a for loop shares the scope of its body.
  void CheckLoop(const Statement& loop, Surroundings inside) {
    scope_.Open();
    Need(loop.other_size() <= 1, "a loop starts twice");
    for (const Statement& start : loop.other()) {
      Need(start.kind() <= Statement::DECLARATION, "a loop cannot start so");
      Check(start, inside);
    }
    if (loop.has_value() || loop.kind() != Statement::FOR) Check(loop.value(), kBool);
    if (loop.has_step()) Check(loop.step());
    CheckAll(loop.body(), inside);
    scope_.Close();
  }

  void CheckSwitch(const Statement& statement, Surroundings inside) {
    const Type selector = TypeOf(statement.value());
    Need(selector == kInt || selector == kUint, "a selector is no integer");
    Check(statement.value());
    Need(!statement.body().empty() && !statement.body().rbegin()->body().empty(),
         "a switch ends in a label");
    std::set<std::optional<uint64_t>> labels;
    for (const Statement& arm : statement.body()) {
      Need(arm.kind() == Statement::CASE && !arm.has_step() && !arm.has_variable() &&
               arm.other().empty(),
           "a switch holds more than cases");
      std::optional<uint64_t> label;
      if (arm.has_value()) {
        Check(arm.value(), selector);
        Need(arm.value().kind() == Expression::LITERAL, "a label is no literal");
        label = arm.value().bits();
      }
      Need(labels.insert(label).second, "a label stands twice");
      // The cases share one scope, so such a name would reach into the later ones.
      for (const Statement& inner : arm.body())
        Need(inner.variable().hides().empty(), "a case hides a name");
      CheckNested(arm.body(), inside);
    }
  }

  Scope& scope_;
  const Program& program_;
  const StatementObserver* observe_;
  Effects effects_;
};

void CheckWhole(const Program& program, const StatementObserver& observe) {
  Need(std::ranges::contains(std::array{310U, 320U, 450U, 460U}, program.version()) &&
           program.spirv_minor() <= (program.is_for_vulkan() ? 6 : 0),
       "the version is unknown");
  CheckStructures(program);
  Scope scope(program);
  Need(program.buffers_size() <= kMostBuffers &&
           std::ranges::count(program.buffers(), Buffer::PUSH_CONSTANTS, &Buffer::kind) <= 1,
       "there are too many buffers");
  for (const Buffer& buffer : program.buffers()) {
    CheckMembers(program, buffer);
    for (const Variable& member : buffer.members()) {
      CheckQualifiers(member, scope);
      Need(scope.Declare(member, kVariable, &buffer), "a name or an id is taken");
    }
  }
  Checker checker(scope, &observe);
  for (const Variable& global : program.globals()) checker.Declare(global);
  Need(!program.functions().empty() && program.functions().rbegin()->parameters().empty() &&
           Read(program.functions().rbegin()->result()) == Type(),
       "there is no entry point");
  for (const Function& function : program.functions()) checker.Define(function);
}

}  // namespace

Result<> CheckProgram(const Program& program, const StatementObserver& observe) {
  return Try([&] { CheckWhole(program, observe); });
}

Result<> CheckDeclaration(const Variable& variable, Scope& scope) {
  return Try([&] { Checker(scope).Declare(variable); });
}

Result<> CheckFunction(const Function& function, Scope& scope) {
  return Try([&] { Checker(scope).Define(function); });
}

Result<> CheckBuffer(const Program& program, const Buffer& buffer) {
  return Try([&] { CheckMembers(program, buffer); });
}

}  // namespace sieve::programs
