#include "programs/glsl/preprocessor.h"

#include <algorithm>
#include <optional>

#include "cases/strings.h"
#include "cases/text.h"
#include "programs/types.h"

namespace sieve::programs::glsl {
namespace {

// Higher binds tighter.
constexpr int kUnary = 11;

struct BinaryOperator {
  std::string_view text;
  int precedence;
  // Nothing where the result would be undefined, or differ between hosts.
  std::optional<int64_t> (*apply)(int64_t, int64_t);
};

using Maybe = std::optional<int64_t>;

constexpr BinaryOperator kBinaryOperators[] = {
    {"*", 10, [](int64_t a, int64_t b) -> Maybe { return a * b; }},
    {"/", 10, [](int64_t a, int64_t b) { return b != 0 ? Maybe(a / b) : Maybe(); }},
    {"%", 10, [](int64_t a, int64_t b) { return a >= 0 && b > 0 ? Maybe(a % b) : Maybe(); }},
    {"+", 9, [](int64_t a, int64_t b) -> Maybe { return a + b; }},
    {"-", 9, [](int64_t a, int64_t b) -> Maybe { return a - b; }},
    {"<<", 8,
     [](int64_t a, int64_t b) { return a >= 0 && b >= 0 && b < 16 ? Maybe(a << b) : Maybe(); }},
    {">>", 8,
     [](int64_t a, int64_t b) { return a >= 0 && b >= 0 && b < 16 ? Maybe(a >> b) : Maybe(); }},
    {"<", 7, [](int64_t a, int64_t b) -> Maybe { return a < b; }},
    {"<=", 7, [](int64_t a, int64_t b) -> Maybe { return a <= b; }},
    {">", 7, [](int64_t a, int64_t b) -> Maybe { return a > b; }},
    {">=", 7, [](int64_t a, int64_t b) -> Maybe { return a >= b; }},
    {"==", 6, [](int64_t a, int64_t b) -> Maybe { return a == b; }},
    {"!=", 6, [](int64_t a, int64_t b) -> Maybe { return a != b; }},
    {"&", 5, [](int64_t a, int64_t b) -> Maybe { return a & b; }},
    {"^", 4, [](int64_t a, int64_t b) -> Maybe { return a ^ b; }},
    {"|", 3, [](int64_t a, int64_t b) -> Maybe { return a | b; }},
    {"&&", 2, [](int64_t a, int64_t b) -> Maybe { return a != 0 && b != 0; }},
    {"||", 1, [](int64_t a, int64_t b) -> Maybe { return a != 0 || b != 0; }},
};

bool IsDigit(char letter) { return letter >= '0' && letter <= '9'; }

// Whether both halves are tokens of GLSL, and not only of C's preprocessor.
bool CanSplit(const std::string& token, size_t at) {
  const std::string_view tail = std::string_view(token).substr(at);
  const bool is_number = ParseDigits(tail) && (tail.size() == 1 || tail[0] != '0');
  if (IsDigit(token[0])) return ParseDigits(token) && is_number;
  return !IsDigit(tail[0]) || is_number;
}

}  // namespace

std::string Preprocessor::DefineAnew(const std::string& rest_of_line) {
  std::string name = Format("M{}", count_++);
  definitions_ += Format("#define {}{}\n", name, rest_of_line);
  return name;
}

std::string Preprocessor::Define(const std::string& rest_of_line) {
  std::string& name = names_[rest_of_line];
  if (name.empty()) name = DefineAnew(rest_of_line);
  return name;
}

std::string Preprocessor::Parameter(size_t number) { return Format("p{}", number); }

std::string Preprocessor::HideInMacro(const std::string& text, Random& random) {
  switch (random.Below(6)) {
    case 0:
      return CallMacro(Parameter(0), {text}, random);
    case 1:
      return CallMacro(Parameter(1), {random.Pick({"(a, b)", "junk"}), text}, random);
    case 2:
      return Format("{} {}", Define(""), text);
    case 3:
      return Define("() " + text) + "()";
    default:
      return Define(" " + text);
  }
}

std::string Preprocessor::CallMacro(const std::string& body,
                                    const std::vector<std::string>& arguments, Random& random) {
  std::vector<std::string> parameters(arguments.size());
  for (size_t at = 0; at < parameters.size(); ++at) parameters[at] = Parameter(at);
  const std::string list = Join(parameters, ", ");
  const std::string name = Define(Format("({}) {}", list, body));
  const std::string given = Join(arguments, ", ");
  switch (random.Below(6)) {
    // C leaves open whether such an alias expands again in the arguments, so each use has its own.
    case 0:
      return Format("{}({})", DefineAnew(" " + name), given);
    case 1:
      return Format("{}({}, {})", Define(Format("(m, {0}) m({0})", list)), name, given);
    case 2:
      return Format("{} ({})", name, given);
    default:
      return Format("{}({})", name, given);
  }
}

std::string Preprocessor::Paste(const std::string& token, Random& random) {
  if (IsEs(program_) || token.size() < 2 || token.find_first_of(".(") != std::string::npos ||
      (token[0] == '-' && IsDigit(token[1])))
    return token;
  const size_t at = random.Between(1, token.size() - 1);
  if (!CanSplit(token, at)) return token;
  return Format("{}({}, {})", Define("(a, b) a ## b"), token.substr(0, at), token.substr(at));
}

std::string Preprocessor::Interrupt(const std::string& token, Random& random) {
  if (random.OneIn(2)) return std::string(token).insert(random.Below(token.size() + 1), "\\\n");
  return token +
         random.Pick({" /**/", " /* // */", " /***/", " /*/ */", " /* \n */", " /* # ' */"});
}

Preprocessor::Term Preprocessor::DrawLeaf(Random& random) {
  const int32_t number = random.Pick({0, 1, 1, 2, 3, 7, 8, 10, 100, 255});
  switch (random.Below(8)) {
    case 0:
      return {Define(Format(" {}", number)), number, kUnary};
    case 1:
      return {Format("defined({})", Define("")), 1, kUnary};
    case 2:
      return {"defined GL_ES", IsEs(program_) ? 1 : 0, kUnary};
    case 3:
      return {"__VERSION__", static_cast<int32_t>(program_.version()), kUnary};
    case 4:
      return {random.OneIn(2) ? Format("{:#x}", number) : Format("0{:o}", number), number, kUnary};
    default:
      return {std::to_string(number), number, kUnary};
  }
}

Preprocessor::Term Preprocessor::DrawTerm(int depth, Random& random) {
  const auto within = [](const Term& term, int least) {
    return term.precedence >= least ? term.text : Format("({})", term.text);
  };
  if (depth == 0) return DrawLeaf(random);
  Term left = DrawTerm(static_cast<int>(random.Below(depth)), random);
  if (random.OneIn(5)) {
    const char sign = random.Pick({'-', '+', '~', '!'});
    const int32_t value = sign == '-'   ? -left.value
                          : sign == '+' ? left.value
                          : sign == '~' ? ~left.value
                                        : static_cast<int32_t>(left.value == 0);
    return {Format("{} {}", sign, within(left, kUnary)), value, kUnary};
  }
  const Term right = DrawTerm(depth - 1, random);
  const BinaryOperator& chosen = random.Pick(kBinaryOperators);
  const Maybe value = chosen.apply(left.value, right.value);
  if (!value || std::abs(*value) > INT32_MAX / 2) return left;
  return {Format("{} {} {}", within(left, chosen.precedence), chosen.text,
                 within(right, chosen.precedence + 1)),
          static_cast<int32_t>(*value), chosen.precedence};
}

std::string Preprocessor::DrawCondition(bool holds, Random& random) {
  const Term term = DrawTerm(static_cast<int>(random.Below(4)), random);
  if ((term.value != 0) == holds && random.OneIn(2)) return term.text;
  return Format("({}) {} {}", term.text, holds ? "==" : "!=", term.value);
}

std::string Preprocessor::UnderConditional(const std::string& lines, Random& random) {
  const std::string skipped = random.Pick(
      {"#error not taken\n", "not taken;\n", "#if 1\nnot taken;\n#else\nnor this;\n#endif\n"});
  const std::string fails = DrawCondition(false, random);
  switch (random.Below(7)) {
    case 0:
      return Format("#if {}\n{}#else\n{}#endif\n", fails, skipped, lines);
    case 1: {
      const std::string holds = DrawCondition(true, random);
      return Format("#if {0}\n{1}#elif {2}\n{3}#elif 1\n{1}#endif\n", fails, skipped, holds, lines);
    }
    case 2:
      return Format("#define D 1\n#undef D\n#ifdef D\n{}#else\n{}#endif\n", skipped, lines);
    case 3:
      return Format("#ifndef D\n{}#else\n{}#endif\n", lines, skipped);
    case 4:
      return Format("#line {0}\n#if __LINE__ == {0}\n{1}#else\n{2}#endif\n", random.Between(1, 999),
                    lines, skipped);
    default:
      return Format("#if {}\n{}#else\n{}#endif\n", DrawCondition(true, random), lines, skipped);
  }
}

}  // namespace sieve::programs::glsl
