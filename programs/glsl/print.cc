#include "programs/glsl/print.h"

#include <algorithm>

#include "cases/text.h"
#include "programs/glsl/expressions.h"
#include "programs/glsl/words.h"
#include "programs/layout.h"

namespace sieve::programs::glsl {
namespace {

template <typename Node>
bool IsSpelled(const Node& node, Style::Spelling spelling) {
  return node.style().spelling() == spelling;
}

bool UsesInt64(const Program& program) {
  return UsesType(program, [](Type type) { return type.IsInteger() && type.width == 64; });
}

bool UsesExplicitTypes(const Program& program) {
  return program.is_for_vulkan() && (UsesInt64(program) || UsesType(program, [](Type type) {
                                       return type.IsBasic() && type.width < 32;
                                     }));
}

class Printer {
 public:
  explicit Printer(const Program& program)
      : program_(program),
        has_explicit_types_(UsesExplicitTypes(program)),
        preprocessor_(program),
        expressions_(program, preprocessor_, has_explicit_types_) {}

  std::string Run() && {
    std::string code;
    for (int at = 0; at < program_.structures_size(); ++at) code += StructureText(at);
    for (int at = 0; at < program_.buffers_size(); ++at) code += BufferText(at);
    for (const Variable& global : program_.globals()) code += Declaration(global) + ";\n";
    std::string after_main;
    for (const Function& function : program_.functions()) {
      const bool comes_last = IsSpelled(function, Style::PROTOTYPE) && !IsMain(function);
      if (comes_last) code += Header(function) + ";\n";
      (comes_last ? after_main : code) +=
          Format("{} {{\n{}}}\n", Header(function), Lines(function.body(), 1));
    }
    return Format("#version {}{}\n{}{}layout(local_size_x = 1) in;\n{}{}", program_.version(),
                  IsEs(program_) ? " es" : "", Extensions(), preprocessor_.definitions(), code,
                  after_main);
  }

 private:
  // ---- Declarations ----

  std::string Extensions() const {
    std::string lines;
    const auto require = [&](bool is_needed, std::string_view name) {
      if (is_needed) lines += Format("#extension {} : require\n", name);
    };
    const auto stores = [&](uint32_t width) {
      return std::ranges::any_of(program_.buffers(), [&](const Buffer& buffer) {
        return std::ranges::any_of(buffer.members(), [&](const Variable& member) {
          return Holds(program_, TypeOf(member), [&](Type part) { return part.width == width; });
        });
      });
    };
    require(has_explicit_types_, "GL_EXT_shader_explicit_arithmetic_types");
    require(!has_explicit_types_ && UsesInt64(program_), "GL_ARB_gpu_shader_int64");
    require(stores(8), "GL_EXT_shader_8bit_storage");
    require(stores(16), "GL_EXT_shader_16bit_storage");
    require(std::ranges::contains(program_.buffers(), Buffer::SCALAR, &Buffer::layout),
            "GL_EXT_scalar_block_layout");
    require(has_attributes_, "GL_EXT_control_flow_attributes");
    return lines;
  }

  std::string StructureText(int number) const {
    const Type type = {.base = STRUCT, .structure = static_cast<uint8_t>(number)};
    if (!UsesType(program_, [&](Type used) { return used == type; })) return "";
    std::string text = Format("struct {} {{", TypeWord(type));
    for (int at = 0; const Type member : PartsOf(program_, type))
      text += Format(" {} m{}{};", TypeWord(member), at++, Brackets(member));
    return text + " };\n";
  }

  std::string BufferText(int number) {
    const Buffer& buffer = program_.buffers(number);
    const bool is_pushed = buffer.kind() == Buffer::PUSH_CONSTANTS;
    const std::string_view storage = buffer.kind() >= Buffer::UNIFORM ? "uniform" : "buffer";
    std::string layout = buffer.layout() == Buffer::STD430   ? "std430"
                         : buffer.layout() == Buffer::STD140 ? "std140"
                                                             : "scalar";
    if (buffer.is_row_major()) layout += ", row_major";
    const std::string binding = is_pushed ? "push_constant" : Format("binding = {}", number);
    const bool uses_default = IsSpelled(buffer, Style::DEFAULT_LAYOUT) && !is_pushed;
    std::string text = uses_default
                           ? Format("layout({}) {};\nlayout({}) ", layout, storage, binding)
                           : Format("layout({}, {}) ", layout, binding);
    if (buffer.kind() == Buffer::READ_ONLY) text += "readonly ";
    if (IsSpelled(buffer, Style::HINT) && storage == "buffer")
      text += Random(buffer.style().variety()).Pick({"restrict ", "coherent ", "volatile "});
    text += Format("{} B{} {{", storage, number);
    const Extent extent = ExtentOf(program_, buffer);
    const std::string_view separator = buffer.members_size() <= 4 ? " " : "\n  ";
    for (size_t at = 0; const Variable& member : buffer.members()) {
      text += Format("{}{}{};", separator, MemberLayout(buffer, member, extent.offsets[at++]),
                     Declaration(member));
    }
    const std::string instance = expressions_.InstanceName(buffer);
    text += Format("{}}}{}{};\n", separator[0], instance.empty() ? "" : " ", instance);
    if (uses_default && buffer.is_row_major())
      text += Format("layout(column_major) {};\n", storage);
    return text;
  }

  static std::string MemberLayout(const Buffer& buffer, const Variable& member, uint32_t offset) {
    std::vector<std::string> parts;
    if (member.flips_order())
      parts.emplace_back(buffer.is_row_major() ? "column_major" : "row_major");
    if (member.gap() != 0) parts.push_back(Format("offset = {}", offset));
    if (member.alignment() != 0) parts.push_back(Format("align = {}", member.alignment()));
    return parts.empty() ? "" : Format("layout({}) ", Join(parts, ", "));
  }

  std::string Qualifiers(const Variable& variable) const {
    constexpr std::array kWords = {"", "const ", "const ", "shared ", "out ", "inout "};
    const bool is_precise = IsSpelled(variable, Style::HINT) && variable.has_initializer() &&
                            variable.kind() == Variable::PLAIN && variable.type().base() == FLOAT &&
                            program_.version() != 310;
    return Format("{}{}{}{}",
                  variable.kind() == Variable::SPECIALIZED
                      ? Format("layout(constant_id = {}) ", variable.id())
                      : "",
                  is_precise ? "precise " : "", kWords[variable.kind()],
                  variable.is_mediump() ? "mediump " : "");
  }

  // The part before the name, and the rest.
  std::pair<std::string, std::string> DeclarationParts(const Variable& variable) {
    const Type type = TypeOf(variable);
    std::string head = Qualifiers(variable) + TypeWord(type, IsSpelled(variable, Style::SYNONYM));
    std::string rest = NameOf(variable);
    if (type.IsArray()) {
      Random random(variable.style().variety());
      const bool is_varied = IsSpelled(variable, Style::BRACKETS);
      const bool is_open =
          variable.is_unsized() || (is_varied && variable.has_initializer() && random.OneIn(2));
      const std::string outer = is_open ? "[]" : Format("[{}]", type.Length());
      (is_varied && random.OneIn(2) ? head : rest) += outer;
      // Brackets after the name are the outer ones.
      (is_varied && (head.ends_with(']') || random.OneIn(2)) ? head : rest) +=
          Brackets(type.Element());
    }
    if (variable.has_initializer())
      rest += " = " + expressions_.PrintInitializer(variable.initializer());
    return {head, rest};
  }

  std::string Declaration(const Variable& variable) {
    const auto [head, rest] = DeclarationParts(variable);
    return Format("{} {}", head, rest);
  }

  bool IsMain(const Function& function) const {
    return &function == &*program_.functions().rbegin();
  }

  std::string Header(const Function& function) {
    const bool is_wordy = IsSpelled(function, Style::SYNONYM);
    std::vector<std::string> parameters;
    for (const Variable& parameter : function.parameters()) {
      const bool says_in = is_wordy && parameter.kind() == Variable::PLAIN;
      parameters.push_back((says_in ? "in " : "") + Declaration(parameter));
    }
    const Type result = Read(function.result());
    return Format("{}{} {}({})", TypeWord(result), Brackets(result),
                  IsMain(function) ? "main" : NameOf(function),
                  parameters.empty() && is_wordy ? "void" : Join(parameters, ", "));
  }

  // ---- Statements ----

  std::string Lines(const Statements& statements, int depth) {
    std::string lines;
    // Of a declaration on the last line.
    std::string last_head;
    for (const Statement& statement : statements) {
      std::string head;
      std::string own;
      if (statement.kind() == Statement::DECLARATION) {
        std::tie(head, own) = DeclarationParts(statement.variable());
        if (IsSpelled(statement, Style::JOINED) && head == last_head && !head.contains("[]")) {
          lines.insert(lines.size() - 2, ", " + own);
          continue;
        }
        own = Format("{} {};", head, own);
      } else {
        own = Text(statement, depth);
      }
      own = Format("{}{}\n", Indent(depth), own);
      if (IsSpelled(statement, Style::CONDITIONAL)) {
        Random random(statement.style().variety());
        own = preprocessor_.UnderConditional(own, random);
        head.clear();
      }
      lines += own;
      last_head = head;
    }
    return lines;
  }

  static std::string Indent(int depth) { return std::string(2 * depth, ' '); }

  std::string Braced(const Statements& body, int depth) {
    return Format("{{\n{}{}}}", Lines(body, depth + 1), Indent(depth));
  }

  // What follows the head of a branch or a loop. An `else` after it must not go to an inner `if`.
  std::string Body(const Statement& owner, const Statements& body, int depth,
                   bool precedes_else = false) {
    if (!IsSpelled(owner, Style::NO_BRACES) || body.size() > 1) return Braced(body, depth);
    if (body.empty()) return ";";
    const Statement::Kind kind = body.Get(0).kind();
    const bool is_simple = kind == Statement::EXPRESSION || kind >= Statement::BREAK;
    return is_simple || (!precedes_else && kind > Statement::BLOCK) ? Text(body.Get(0), depth)
                                                                    : Braced(body, depth);
  }

  std::string Condition(const Statement& loop) {
    if (!loop.has_value()) return "";
    return IsSpelled(loop, Style::DECLARED_CONDITION) && loop.kind() != Statement::DO
               ? "bool goes_on = " + expressions_.PrintResult(loop.value())
               : expressions_.Print(loop.value());
  }

  std::string Attribute(const Statement& statement) {
    const Statement::Kind kind = statement.kind();
    if (!IsSpelled(statement, Style::HINT) || !program_.is_for_vulkan() || kind < Statement::IF ||
        kind > Statement::DO || kind == Statement::CASE)
      return "";
    has_attributes_ = true;
    return Format("[[{}{}]] ", statement.style().variety() % 2 == 0 ? "" : "dont_",
                  kind >= Statement::FOR ? "unroll" : "flatten");
  }

  std::string Text(const Statement& statement, int depth) {
    std::string text = Attribute(statement);
    const auto value = [&] { return expressions_.Print(statement.value()); };
    switch (statement.kind()) {
      case Statement::EXPRESSION:
        return value() + ";";
      case Statement::DECLARATION:
        return Declaration(statement.variable()) + ";";
      case Statement::BLOCK:
        return Braced(statement.body(), depth);
      case Statement::IF:
        text += Format("if ({}) ", value());
        text += Body(statement, statement.body(), depth, !statement.other().empty());
        if (statement.other().empty()) return text;
        return text + " else " + Body(statement, statement.other(), depth);
      case Statement::SWITCH:
        text += Format("switch ({}) ", value());
        return text + Braced(statement.body(), depth);
      case Statement::CASE:
        text = statement.has_value() ? Format("case {}:\n", value()) : "default:\n";
        text += Lines(statement.body(), depth + 1);
        text.pop_back();
        return text;
      case Statement::FOR:
        text +=
            Format("for ({} ", statement.other().empty() ? ";" : Text(statement.other(0), depth));
        text += Condition(statement) + "; ";
        text += Format("{}) ", statement.has_step() ? expressions_.Print(statement.step()) : "");
        return text + Body(statement, statement.body(), depth);
      case Statement::WHILE:
        text += Format("while ({}) ", Condition(statement));
        return text + Body(statement, statement.body(), depth);
      case Statement::DO:
        text += "do " + Body(statement, statement.body(), depth);
        return text + Format(" while ({});", Condition(statement));
      case Statement::BREAK:
        return "break;";
      case Statement::CONTINUE:
        return "continue;";
      default:
        return statement.has_value()
                   ? Format("return {};", expressions_.PrintResult(statement.value()))
                   : "return;";
    }
  }

  const Program& program_;
  const bool has_explicit_types_;
  Preprocessor preprocessor_;
  ExpressionPrinter expressions_;
  bool has_attributes_ = false;
};

}  // namespace

std::string Print(const Program& program) { return Printer(program).Run(); }

}  // namespace sieve::programs::glsl
