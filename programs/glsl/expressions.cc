#include "programs/glsl/expressions.h"

#include <algorithm>

#include "cases/text.h"
#include "programs/glsl/conversions.h"
#include "programs/glsl/words.h"

namespace sieve::programs::glsl {
namespace {

// Higher binds tighter. The binary operators lie between kSelection and kPrefix.
enum Precedence : uint8_t { kSequence, kAssignment, kSelection, kPrefix = 14, kNumber, kPostfix };

constexpr std::pair<std::string_view, int> kBinaryPrecedences[] = {
    {"||", 3}, {"^^", 4}, {"&&", 5},  {"|", 6},  {"^", 7},   {"&", 8},   {"==", 9},
    {"!=", 9}, {"<", 10}, {"<=", 10}, {">", 10}, {">=", 10}, {"<<", 11}, {">>", 11},
    {"+", 12}, {"-", 12}, {"*", 13},  {"/", 13}, {"%", 13}};

enum class Form : uint8_t { kLeaf, kCall, kPrefixed, kInfix, kOther };

Form FormOf(const Expression& expression) {
  switch (expression.kind()) {
    case Expression::LITERAL:
    case Expression::VARIABLE:
      return Form::kLeaf;
    case Expression::CONSTRUCT:
    case Expression::CALL:
      return Form::kCall;
    case Expression::OPERATION:
      if (std::isalpha(expression.operation()[0]) != 0) return Form::kCall;
      return expression.operands_size() == 1 ? Form::kPrefixed : Form::kInfix;
    case Expression::PREFIX_STEP:
      return Form::kPrefixed;
    case Expression::EQUAL:
    case Expression::NOT_EQUAL:
    case Expression::AND:
    case Expression::OR:
    case Expression::ASSIGN:
      return Form::kInfix;
    default:
      return Form::kOther;
  }
}

int PrecedenceOf(const Expression& expression, const std::string& word) {
  const Expression::Kind kind = expression.kind();
  if (kind == Expression::LITERAL) return word.starts_with('-') ? kPrefix : kNumber;
  if (kind == Expression::ASSIGN) return kAssignment;
  if (kind == Expression::SELECT) return kSelection;
  if (kind == Expression::COMMA) return kSequence;
  if (FormOf(expression) == Form::kInfix)
    return std::ranges::find(kBinaryPrecedences, word, &std::pair<std::string_view, int>::first)
        ->second;
  return FormOf(expression) == Form::kPrefixed ? kPrefix : kPostfix;
}

// How tightly that operand must bind. A comma is always put in parentheses, for the sake of macros.
int LeastPrecedence(const Expression& expression, int own, int operand) {
  if (own == kSequence || FormOf(expression) == Form::kCall) return kAssignment;
  if (own == kAssignment) return operand == 0 ? kPrefix : kAssignment;
  if (own == kSelection) return operand == 0 ? kSelection + 1 : kAssignment;
  if (own == kPostfix) return operand == 0 ? kPostfix : kAssignment;
  return operand == 0 ? own : own + 1;
}

Style::Spelling PastingOf(const std::string& word) {
  if (std::isalpha(word[0]) != 0) return Style::PASTED;
  return std::isdigit(word[0]) != 0 ? Style::PASTED_NUMBER : Style::PASTED_OPERATOR;
}

}  // namespace

std::string ExpressionPrinter::InstanceName(const Buffer& buffer) const {
  if (buffer.style().spelling() != Style::INSTANCE_NAME) return "";
  const auto& all = symbols_.program.buffers();
  return Format("b{}", std::ranges::find_if(all, [&](const Buffer& one) {
                         return &one == &buffer;
                       }) - all.begin());
}

std::string ExpressionPrinter::WordOf(const Expression& expression, Random& random) const {
  const bool prefers_synonym = expression.style().spelling() == Style::SYNONYM;
  switch (expression.kind()) {
    case Expression::LITERAL:
      return LiteralText(symbols_.program, expression);
    case Expression::VARIABLE:
      return NameOf(*symbols_.Find(expression).variable);
    case Expression::MEMBER:
      return Format("m{}", expression.target());
    case Expression::SWIZZLE: {
      const std::string_view letters = prefers_synonym ? random.Pick({"rgba", "stpq"}) : "xyzw";
      std::string word;
      for (const uint32_t component : expression.components()) word += letters[component];
      return word;
    }
    case Expression::LENGTH:
      return "length";
    case Expression::CONSTRUCT:
      return TypeWord(TypeOf(expression), prefers_synonym);
    case Expression::CALL:
      return NameOf(symbols_.Callee(expression));
    case Expression::EQUAL:
      return "==";
    case Expression::NOT_EQUAL:
      return "!=";
    case Expression::AND:
      return "&&";
    case Expression::OR:
      return "||";
    case Expression::ASSIGN:
      return expression.operation() + "=";
    case Expression::PREFIX_STEP:
    case Expression::POSTFIX_STEP:
      return expression.operation() + expression.operation();
    default:
      return expression.operation();
  }
}

std::string ExpressionPrinter::Compose(const Expression& expression, const std::string& word,
                                       const std::vector<std::string>& operands,
                                       Random& random) const {
  switch (expression.kind()) {
    case Expression::VARIABLE: {
      const Buffer* buffer = symbols_.Find(expression).buffer;
      const std::string instance = buffer != nullptr ? InstanceName(*buffer) : "";
      return instance.empty() ? word : Format("{}.{}", instance, word);
    }
    case Expression::MEMBER:
    case Expression::SWIZZLE:
      return Format("{}.{}", operands[0], word);
    case Expression::LENGTH:
      return Format("{}.{}()", operands[0], word);
    case Expression::INDEX:
      return Format("{}[{}]", operands[0], operands[1]);
    case Expression::CONSTRUCT: {
      std::string brackets;
      for (Type type = TypeOf(expression); type.IsArray(); type = type.Element()) {
        const bool is_deduced =
            expression.style().spelling() == Style::BRACKETS && !random.OneIn(4);
        brackets += is_deduced ? "[]" : Format("[{}]", type.Length());
      }
      return Format("{}{}({})", word, brackets, Join(operands, ", "));
    }
    case Expression::SELECT:
      return Format("{} ? {} : {}", operands[0], operands[1], operands[2]);
    case Expression::COMMA:
      return Join(operands, ", ");
    case Expression::POSTFIX_STEP:
      return Format("{}{}{}", operands[0], std::isalpha(word[0]) != 0 ? " " : "", word);
    default:
      break;
  }
  const Form form = FormOf(expression);
  if (form == Form::kLeaf) return word;
  if (form == Form::kCall) return Format("{}({})", word, Join(operands, ", "));
  if (form == Form::kInfix) return Format("{} {} {}", operands[0], word, operands[1]);
  // Two signs must not run together.
  const bool needs_space =
      operands[0].starts_with(expression.operation()) || operands[0][0] == '\\';
  return Format("{}{}{}", word, needs_space ? " " : "", operands[0]);
}

std::string ExpressionPrinter::Print(const Expression& expression, int least_precedence) {
  const Style::Spelling spelling = expression.style().spelling();
  Random random(expression.style().variety());
  std::string word = WordOf(expression, random);
  const int own = PrecedenceOf(expression, word);
  const std::vector<bool> implicit = ImplicitOperands(expression, symbols_, has_explicit_types_);
  std::vector<std::string> operands;
  for (int at = 0; const Expression& operand : expression.operands()) {
    operands.push_back(
        Print(implicit[at] ? operand.operands(0) : operand, LeastPrecedence(expression, own, at)));
    ++at;
  }
  if (!word.empty() && spelling == PastingOf(word)) word = preprocessor_.Paste(word, random);
  if (spelling == Style::INTERRUPTED && !word.empty()) word = Preprocessor::Interrupt(word, random);

  const bool is_macro = spelling == Style::MACRO && own != kSequence;
  const bool passes_operands = is_macro && !operands.empty() && !random.OneIn(4);
  std::vector<std::string> parts = operands;
  for (size_t at = 0; passes_operands && at < parts.size(); ++at)
    parts[at] = Preprocessor::Parameter(at);
  std::string text = Compose(expression, word, parts, random);
  if (is_macro) {
    text = passes_operands ? preprocessor_.CallMacro(text, operands, random)
                           : preprocessor_.HideInMacro(text, random);
  }
  return own < least_precedence || spelling == Style::PARENTHESES ? Format("({})", text) : text;
}

std::string ExpressionPrinter::Print(const Expression& expression) {
  return Print(expression, kSequence);
}

std::string ExpressionPrinter::PrintResult(const Expression& expression) {
  return Print(IsImplicit(symbols_.program, expression) ? expression.operands(0) : expression,
               kAssignment);
}

std::string ExpressionPrinter::PrintInitializer(const Expression& expression) {
  const Program& program = symbols_.program;
  const auto type_of = [](const Expression& operand) { return TypeOf(operand); };
  if (expression.style().spelling() != Style::INITIALIZER_LIST || IsEs(program) ||
      expression.kind() != Expression::CONSTRUCT ||
      !std::ranges::equal(expression.operands(), PartsOf(program, TypeOf(expression)), {}, type_of))
    return PrintResult(expression);
  std::vector<std::string> parts;
  for (const Expression& operand : expression.operands())
    parts.push_back(PrintInitializer(operand));
  return Format("{{{}{}}}", Join(parts, ", "), expression.style().variety() % 4 == 1 ? "," : "");
}

}  // namespace sieve::programs::glsl
