// Shrinking a module that is only source text, by its brackets and punctuation.

#include <cctype>
#include <ranges>

#include "cases/random.h"
#include "reducers/reductions.h"

namespace sieve::reducers {
namespace {

struct Token {
  size_t begin;
  size_t end;
  // For a bracket, the place of its partner; else its own.
  size_t partner;
};

// The source as words, numbers, runs of operator signs and single other marks. Comments and
// directives are passed over.
class SourceTokens {
 public:
  explicit SourceTokens(const Survey& survey) : text_(survey.module().source().text()) {
    std::vector<size_t> open;
    for (size_t at = 0; at < text_.size();) {
      const std::string_view rest = text_.substr(at);
      const size_t length = LengthOfFirst(rest);
      const bool is_skipped = std::isspace(rest[0] & 0x7f) != 0 || rest[0] == '#' ||
                              rest.starts_with("//") || rest.starts_with("/*");
      if (!is_skipped) tokens_.push_back({at, at + length, tokens_.size()});
      if (std::string_view("([{").contains(rest[0])) open.push_back(tokens_.size() - 1);
      if (std::string_view(")]}").contains(rest[0]) && !open.empty()) {
        std::swap(tokens_.back().partner, tokens_[open.back()].partner);
        open.pop_back();
      }
      at += length;
    }
  }

  size_t size() const { return tokens_.size(); }
  // Empty past either end.
  std::string_view operator[](size_t at) const {
    return at < size() ? text_.substr(tokens_[at].begin, tokens_[at].end - tokens_[at].begin) : "";
  }
  size_t Partner(size_t at) const { return at < size() ? tokens_[at].partner : at; }
  bool IsWord(size_t at) const { return at < size() && IsWordLetter((*this)[at][0]); }
  bool IsOperator(size_t at) const { return at < size() && kSigns.contains((*this)[at][0]); }

  // Of inclusive ranges of tokens, each with the space after it.
  Edit Erasure(std::initializer_list<std::pair<size_t, size_t>> ranges) const {
    std::vector<std::pair<size_t, size_t>> bytes;
    uint64_t key = 0;
    for (const auto& [first, last] : ranges) {
      const size_t begin = tokens_[first].begin;
      const size_t end = std::min(text_.find_first_not_of(" \t", tokens_[last].end), text_.size());
      bytes.emplace_back(begin, end);
      // Places shift with every step, and neighbours seldom change.
      key = Mix(Mix(key, HashText((*this)[first - 1]) + HashText((*this)[last + 1])),
                HashText(text_.substr(begin, end - begin)));
    }
    return {key, [bytes](Draft& draft) {
              for (const auto& [begin, end] : bytes) draft.EraseSource(begin, end);
            }};
  }

  // The last token of the statement or declaration that starts here, if there is one.
  std::optional<size_t> EndOfStatement(size_t at) const {
    for (; at < size() && Partner(at) >= at; ++at) {
      at = Partner(at);
      const std::string_view next = (*this)[at + 1];
      const bool goes_on = next == "else" || next == ";" ||
                           ((*this)[at] == "}" && IsWord(at + 1) && (*this)[at + 2] == ";");
      if (((*this)[at] == ";" || (*this)[at] == "}") && !goes_on) return at;
    }
    return std::nullopt;
  }

  // The last token of the name, call or bracket that starts here, with its subscripts.
  size_t EndOfOperand(size_t at) const {
    while (IsOperator(at)) ++at;
    at = std::max(at, Partner(at));
    while ((*this)[at + 1] == "(" || (*this)[at + 1] == "[" || (*this)[at + 1].starts_with('.')) {
      at = Partner(at + 1);
    }
    return std::min(at, size() - 1);
  }

 private:
  static constexpr std::string_view kSigns = "+-*/%<>=!&|^~?:";

  static bool IsWordLetter(char letter) {
    return std::isalnum(letter & 0x7f) != 0 || letter == '_' || letter == '.';
  }

  static size_t LengthOfFirst(std::string_view rest) {
    if (rest[0] == '#' || rest.starts_with("//")) return std::min(rest.find('\n'), rest.size());
    if (rest.starts_with("/*")) return std::min(rest.find("*/"), rest.size() - 2) + 2;
    if (IsWordLetter(rest[0])) return std::ranges::find_if_not(rest, IsWordLetter) - rest.begin();
    return std::clamp<size_t>(rest.find_first_not_of(kSigns), 1, rest.size());
  }

  std::string_view text_;
  std::vector<Token> tokens_;
};

}  // namespace

// At every depth, the last first. A chunk that would take `main` whole fails for no good reason.
Edits DropStatements(const Survey& survey) {
  const SourceTokens tokens(survey);
  Edits edits;
  for (size_t at = tokens.size(); at-- > 0;) {
    const std::string_view before = tokens[at - 1];
    if (at != 0 && before != ";" && before != "{" && before != "}" && before != ":") continue;
    const std::optional<size_t> end = tokens.EndOfStatement(at);
    if (end && tokens[at + 1] != "main") edits.push_back(tokens.Erasure({{at, *end}}));
  }
  return edits;
}

// Also directives, comments and blank lines.
Edits DropLines(const Survey& survey) {
  const std::string_view text = survey.module().source().text();
  Edits edits;
  for (size_t begin = 0; begin < text.size();) {
    const size_t end = std::min(text.find('\n', begin), text.size() - 1) + 1;
    const std::string_view line = text.substr(begin, end - begin);
    if (!line.starts_with("#version")) {
      edits.push_back(
          {HashText(line), [begin, end](Draft& draft) { draft.EraseSource(begin, end); }});
    }
    begin = end;
  }
  return edits;
}

// Leaves the body of an `if`, a loop or a block.
Edits UnwrapStatements(const Survey& survey) {
  const SourceTokens tokens(survey);
  Edits edits;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const bool has_head = (tokens[at] == "if" || tokens[at] == "for" || tokens[at] == "while") &&
                          tokens[at + 1] == "(";
    if (has_head) edits.push_back(tokens.Erasure({{at, tokens.Partner(at + 1)}}));
    const std::string_view before = tokens[at - 1];
    if (tokens[at] == "{" && (before == ";" || before == "{" || before == "}")) {
      edits.push_back(tokens.Erasure({{at, at}, {tokens.Partner(at), tokens.Partner(at)}}));
    }
    if (tokens[at] == "else") edits.push_back(tokens.Erasure({{at, at}}));
  }
  return edits;
}

// Leaves one side of an operator, one argument of a call, or the inside of brackets.
Edits DropOperands(const Survey& survey) {
  const SourceTokens tokens(survey);
  Edits edits;
  for (size_t at = 1; at + 1 < tokens.size(); ++at) {
    if (tokens.IsOperator(at) || tokens[at] == ",") {
      edits.push_back(tokens.Erasure({{at, tokens.EndOfOperand(at + 1)}}));
    }
    const std::string_view before = tokens[at - 1];
    const bool starts_operand =
        tokens.IsOperator(at - 1) || std::string_view("([,;{}").contains(before);
    if (!starts_operand || (!tokens.IsWord(at) && tokens[at] != "(")) continue;
    const size_t end = tokens.EndOfOperand(at);
    if (tokens[end + 1] == "?") {
      const size_t colon = tokens.EndOfOperand(end + 2) + 1;
      if (tokens[colon] == ":") edits.push_back(tokens.Erasure({{at, colon}}));
    } else if (tokens.IsOperator(end + 1) || tokens[end + 1] == ",") {
      edits.push_back(tokens.Erasure({{at, end + 1}}));
    }
    if (tokens[at] == "(") {
      edits.push_back(tokens.Erasure({{at, at}, {tokens.Partner(at), tokens.Partner(at)}}));
    } else if (tokens[at + 1] == "(") {
      // The other arguments would make a comma expression, which the next step cuts.
      edits.push_back(tokens.Erasure({{at, at}}));
    }
  }
  return edits;
}

}  // namespace sieve::reducers
