#include "programs/glsl/words.h"

#include <charconv>
#include <cmath>

#include "cases/random.h"
#include "cases/scalars.h"
#include "cases/text.h"
#include "programs/tree.h"

namespace sieve::programs::glsl {
namespace {

std::string ScalarWord(Type type) {
  if (type.base == BOOL) return "bool";
  if (type.base == FLOAT && type.width == 64) return "double";
  const std::string_view word = type.base == FLOAT ? "float" : type.base == INT ? "int" : "uint";
  return type.width == 32 ? std::string(word) : Format("{}{}_t", word, type.width);
}

std::string VectorPrefix(Type type) {
  if (type.base == FLOAT) return type.width == 16 ? "f16" : type.width == 64 ? "d" : "";
  const std::string letter = type.base == BOOL ? "b" : type.base == INT ? "i" : "u";
  return type.width == 32 ? letter : Format("{}{}", letter, type.width);
}

std::string Uppercase(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::toupper(letter));
  return text;
}

std::string IntegerText(Type type, uint64_t bits, bool is_varied, Random& random) {
  const int64_t value = SignExtend(bits, type.width);
  const bool is_negative = type.base == INT && value < 0;
  // 8 bits have no suffix, and only the least 32-bit number is said to survive its own negation.
  if (type.width == 8 || (is_negative && type.width == 16 && value == INT16_MIN))
    return Format("{}({})", ScalarWord(type), is_negative ? value : static_cast<int64_t>(bits));
  if (is_negative && value == INT64_MIN) return Format("int64_t({:#x}ul)", bits);
  const bool has_minus = is_negative && !(is_varied && type.width == 32 && random.OneIn(2));
  const uint64_t digits = has_minus ? -static_cast<uint64_t>(value) : bits;
  const std::string suffix = Format("{}{}", type.base == UINT ? "u" : "",
                                    type.width == 64   ? "l"
                                    : type.width == 16 ? "s"
                                                       : "");
  const uint32_t radix = is_varied ? random.Pick({8, 10, 16, 16}) : 10;
  const std::string text = (has_minus ? "-" : "") +
                           (radix == 16  ? Format("0x{:0{}x}", digits, random.Pick({1, 1, 8, 12}))
                            : radix == 8 ? Format("0{:o}", digits)
                                         : std::to_string(digits)) +
                           suffix;
  return is_varied && random.OneIn(2) ? Uppercase(text) : text;
}

// The number is 0.DIGITS times ten to the power of `point`.
struct Decimal {
  std::string digits;
  int point;
};

Decimal DecimalOf(double magnitude) {
  // Enough for any double.
  constexpr int kMostDigits = 770;
  std::string text(kMostDigits + 16, '\0');
  text.resize(std::to_chars(text.data(), text.data() + text.size(), magnitude,
                            std::chars_format::scientific, kMostDigits)
                  .ptr -
              text.data());
  const size_t exponent = text.find('e');
  std::string digits = text[0] + text.substr(2, exponent - 2);
  digits.resize(std::max<size_t>(digits.find_last_not_of('0') + 1, 1));
  return {digits, std::stoi(text.substr(exponent + 1)) + 1};
}

// With the point after so many digits, which may lie outside them.
std::string WithPointAt(const Decimal& number, int place) {
  const int count = static_cast<int>(number.digits.size());
  const std::string padded = std::string(std::max(-place, 0), '0') + number.digits +
                             std::string(std::max(place - count, 0), '0');
  return Format("{}.{}", padded.substr(0, std::max(place, 0)), padded.substr(std::max(place, 0)));
}

std::string FloatText(Type type, double value, bool is_varied, Random& random) {
  constexpr int kMostZeros = 10;
  const Decimal number = DecimalOf(std::abs(value));
  const int usual = std::abs(number.point) <= kMostZeros ? number.point : 1;
  const int place =
      is_varied && random.OneIn(2) ? usual + random.Pick({-30, -2, -1, 1, 3, 25}) : usual;
  const auto varies = [&] { return is_varied && random.OneIn(2); };
  std::string text = WithPointAt(number, place);
  if (text.starts_with('.') && !varies()) text = "0" + text;
  if (text.ends_with('.') && !varies()) text += "0";
  if (place != number.point || varies()) {
    if (text.ends_with('.') && varies()) text.pop_back();
    text +=
        varies() ? Format("e{:+03}", number.point - place) : Format("e{}", number.point - place);
  }
  text += type.width == 64 ? "lf" : type.width == 16 ? "hf" : varies() ? "f" : "";
  return (std::signbit(value) ? "-" : "") + (varies() ? Uppercase(text) : text);
}

}  // namespace

std::string TypeWord(Type type, bool prefers_synonym) {
  if (type.base == VOID) return "void";
  if (type.base == STRUCT) return StructureName(type.structure);
  if (type.rows == 1) return ScalarWord(type);
  if (type.columns == 1) return Format("{}vec{}", VectorPrefix(type), type.rows);
  const std::string word = Format("{}mat{}", VectorPrefix(type), type.columns);
  return type.rows == type.columns && !prefers_synonym ? word : Format("{}x{}", word, type.rows);
}

std::string Brackets(Type type) {
  return type.IsArray() ? Format("[{}]{}", type.Length(), Brackets(type.Element())) : "";
}

std::string LiteralText(const Program& program, const Expression& literal) {
  const Type type = TypeOf(literal);
  const Style::Spelling spelling = literal.style().spelling();
  Random random(literal.style().variety());
  if (type.base == BOOL) return literal.bits() != 0 ? "true" : "false";
  if (type.base != FLOAT)
    return IntegerText(type, literal.bits(), spelling == Style::NUMERAL, random);
  // Only GLSL ES says what becomes of such a number.
  if (spelling == Style::UNDERFLOW && literal.bits() == 0 && IsEs(program))
    return Format("1e-{}", random.Pick({46, 50, 60, 300, 400}));
  return FloatText(type, FloatValue(literal.bits(), type.width), spelling == Style::NUMERAL,
                   random);
}

}  // namespace sieve::programs::glsl
