#include "programs/trigger.h"

#include <algorithm>

#include "programs/program_case.h"
#include "programs/symbols.h"

namespace sieve::programs {
namespace {

using Kind = Condition::Kind;

// By Style::Spelling.
constexpr std::string_view kSpellings[] = {
    "",
    "parentheses",
    "an implicit conversion",
    "an unusual numeral",
    "a literal that underflows",
    "a synonym",
    "an initializer list",
    "unusual brackets",
    "a macro",
    "a pasted name",
    "a comment or line continuation",
    "a preprocessor conditional",
    "a body without braces",
    "a declaration as a condition",
    "a qualifier or attribute",
    "a prototype",
    "an instance name",
    "a default layout",
    "a list of declarators",
    "a pasted number",
    "a pasted operator",
};
static_assert(std::size(kSpellings) == Style::Spelling_ARRAYSIZE);

std::string ConstructorName(const Expression& constructor) {
  const Type type = TypeOf(constructor);
  const Type first = TypeOf(constructor.operands(0));
  // That is how a boolean gets out.
  if (IsConversion(constructor)) return first.base == BOOL || first == type ? "" : "a conversion";
  const bool is_spelled_constant =
      std::ranges::all_of(constructor.operands(), [&](const Expression& part) {
        return type.IsBasic()
                   ? TypeOf(part) == type.Scalar() && part.kind() == Expression::LITERAL
                   : part.kind() == Expression::LITERAL || part.kind() == Expression::CONSTRUCT;
      });
  if (is_spelled_constant) return "";
  return type.IsMatrix() ? "a matrix constructor" : "a constructor";
}

// Empty for what any program has.
std::string OperationName(const Expression& expression) {
  switch (expression.kind()) {
    case Expression::INDEX:
      return expression.operands(1).kind() == Expression::LITERAL ? "" : "an index";
    case Expression::SWIZZLE:
      return "a swizzle";
    case Expression::LENGTH:
      return ".length()";
    case Expression::CONSTRUCT:
      return ConstructorName(expression);
    case Expression::OPERATION:
      return std::isalpha(expression.operation()[0]) != 0 ? expression.operation() + "()"
                                                          : "operator " + expression.operation();
    case Expression::CALL:
      return "a call";
    case Expression::EQUAL:
    case Expression::NOT_EQUAL:
      return "a comparison";
    case Expression::AND:
    case Expression::OR:
      return "a short circuit";
    case Expression::SELECT:
      return "operator ?:";
    case Expression::COMMA:
      return "the comma";
    case Expression::ASSIGN:
      return expression.operation().empty() ? "" : "a compound assignment";
    case Expression::PREFIX_STEP:
    case Expression::POSTFIX_STEP:
      return "an increment";
    default:
      return "";
  }
}

class Survey {
 public:
  explicit Survey(const Program& program) : program_(program), symbols_(SymbolsOf(program)) {}

  Trigger Run() && {
    const auto of_style = [&](const Style& style) {
      if (Style::Spelling_IsValid(style.spelling()))
        Add(true, Kind::kOddity, kSpellings[style.spelling()]);
    };
    Walk(program_, Reader{.statement = [&](const Statement& one) { Add(one); },
                          .variable = [&](const Variable& one) { Add(one); },
                          .expression = [&](const Expression& one) { Add(one); },
                          .style = of_style});
    for (const Buffer& buffer : program_.buffers()) Add(buffer);
    Add(UsesType(program_, &Type::IsStruct), Kind::kShape, "a struct");
    Add(UsesType(program_, &Type::IsArray), Kind::kShape, "an array");
    Add(UsesType(program_, &Type::IsMatrix), Kind::kShape, "a matrix");
    std::ranges::stable_sort(trigger_, {}, &Condition::kind);
    return std::move(trigger_);
  }

 private:
  void Add(const Condition& condition) {
    if (!condition.name.empty() && !Covers({condition}, trigger_)) trigger_.push_back(condition);
  }
  void Add(bool holds, Kind kind, std::string_view name) {
    if (holds) Add(Condition{kind, std::string(name)});
  }

  bool IsConstant(const Expression& expression) const {
    if (expression.kind() == Expression::VARIABLE)
      return symbols_.Find(expression).variable->kind() == Variable::CONSTANT;
    return expression.kind() != Expression::CALL &&
           std::ranges::all_of(expression.operands(),
                               [&](const auto& one) { return IsConstant(one); });
  }

  void Add(const Expression& expression) {
    Condition condition = {Kind::kOperation, OperationName(expression)};
    if (IsConstant(expression)) condition.qualities |= quality::kAllConstant;
    const auto note = [&](Type type) {
      if (!type.IsBasic() || type.width == 32 || condition.width != 0) return;
      condition.qualities |= type.width < 32 ? quality::kNarrow : quality::kWide;
      condition.width = type.width;
    };
    for (const Expression& operand : expression.operands()) note(TypeOf(operand));
    note(TypeOf(expression));
    Add(condition);
    const auto is_assignment = [](const Expression& one) {
      return one.kind() == Expression::ASSIGN;
    };
    Add(std::ranges::any_of(expression.operands(), is_assignment), Kind::kShape,
        "a nested assignment");
  }

  void Add(const Statement& statement) {
    const Statement::Kind kind = statement.kind();
    Add(kind == Statement::IF, Kind::kShape, "a branch");
    Add(kind == Statement::SWITCH, Kind::kShape, "a switch");
    Add(kind >= Statement::FOR && kind <= Statement::DO, Kind::kShape, "a loop");
    Add(kind == Statement::CONTINUE, Kind::kShape, "a continue");
  }

  void Add(const Variable& variable) {
    Add(!variable.hides().empty(), Kind::kOddity, "a hidden name");
    Add(variable.kind() == Variable::SPECIALIZED, Kind::kOddity, "a specialization constant");
    Add(variable.is_mediump(), Kind::kOddity, "mediump");
    Add(variable.gap() != 0 || variable.alignment() != 0, Kind::kOddity, "an explicit offset");
    Add(variable.flips_order(), Kind::kOddity, "a row-major matrix");
    Add(variable.is_unsized(), Kind::kOddity, "an array without a length");
    Add(variable.kind() == Variable::SHARED, Kind::kShape, "shared memory");
    Add(variable.kind() == Variable::CONSTANT, Kind::kShape, "a const variable");
    Add(IsOutput(variable), Kind::kShape, "an out parameter");
  }

  void Add(const Buffer& buffer) {
    Add(buffer.is_row_major(), Kind::kOddity, "a row-major matrix");
    Add(buffer.layout() == Buffer::SCALAR, Kind::kOddity, "the scalar layout");
    Add(buffer.layout() == Buffer::STD140, Kind::kShape, "std140");
    for (const Variable& member : buffer.members())
      Add(HoldsBool(program_, TypeOf(member)), Kind::kOddity, "a boolean in a buffer");
  }

  const Program& program_;
  const Symbols symbols_;
  Trigger trigger_;
};

}  // namespace

std::optional<Trigger> ConditionsOf(const Case& test_case) {
  return ProgramOf(test_case).transform(
      [](const Program& program) { return Survey(program).Run(); });
}

std::optional<Trigger> TriggerOf(const Case& test_case) {
  std::optional<Trigger> trigger = ConditionsOf(test_case);
  // A fault in reading the text cares little for what the text means.
  const auto is_spelling = [](const Condition& one) {
    return one.name != kSpellings[Style::IMPLICIT] && std::ranges::contains(kSpellings, one.name);
  };
  if (trigger && std::ranges::any_of(*trigger, is_spelling))
    std::erase_if(*trigger, [](const Condition& one) { return one.kind != Kind::kOddity; });
  return trigger;
}

}  // namespace sieve::programs
