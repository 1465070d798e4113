#include "formats/statements.h"

#include "cases/text.h"

namespace sieve::formats {

bool Statements::Next() {
  RequireNoWord();
  words_.clear();
  next_ = 0;
  while (const std::optional<std::string_view> line = lines_.Next()) {
    if (!Split(*line) && !words_.empty()) break;
  }
  return HasWord();
}

bool Statements::NextInBlock(uint32_t start_line) {
  if (!Next()) throw BadInput{start_line, "the file ends before this block's END"};
  return !Accept("END");
}

Passage Statements::TakeRawBlock() {
  RequireNoWord();
  const Passage all = {lines_.rest(), lines_.number()};
  while (const std::optional<std::string_view> raw = lines_.Next()) {
    if (Trim(raw->substr(0, raw->find('#'))) != "END") continue;
    return {all.text.substr(0, raw->data() - all.text.data()), all.line_offset};
  }
  Fail("the file ends before this block's END");
}

std::string_view Statements::Take(std::string_view what) {
  if (!HasWord()) Fail(Format("expected {}, but the line ends", what));
  return words_[next_++].text;
}

bool Statements::Accept(std::string_view word) {
  if (Peek() != word) return false;
  ++next_;
  return true;
}

void Statements::Require(std::string_view word) { TakeOneOf({word}); }

size_t Statements::TakeOneOf(std::initializer_list<std::string_view> choices) {
  const std::string wanted = Join(choices, " or ");
  const std::string_view word = Take(wanted);
  const auto* found = std::ranges::find(choices, word);
  if (found == choices.end()) Fail(Format("expected {}, not {}", wanted, Quote(word)));
  return found - choices.begin();
}

uint32_t Statements::TakeUint(std::string_view what) {
  const std::string_view word = Take(what);
  const auto value = word.starts_with("0x") ? ParseDigits(word.substr(2), 16) : ParseDigits(word);
  if (!value || *value > UINT32_MAX) {
    Fail(Format("expected {} from 0 to {}, not {}", what, UINT32_MAX, Quote(word)));
  }
  return static_cast<uint32_t>(*value);
}

uint32_t Statements::line() const {
  return words_.empty() ? lines_.number() : words_[next_ == 0 ? 0 : next_ - 1].line;
}

bool Statements::Split(std::string_view line) {
  for (line = Trim(line); !line.empty() && !line.starts_with('#'); line = Trim(line)) {
    const bool quoted = line.starts_with('"');
    const size_t end = quoted ? line.find('"', 1) : line.find_first_of(" \t#\\");
    if (quoted && end == std::string_view::npos) {
      throw BadInput{lines_.number(), "a quotation mark is not closed"};
    }
    if (end == 0) {
      const std::string_view after = Trim(line.substr(1));
      if (after.empty() || after.starts_with('#')) return true;
      throw BadInput{lines_.number(), "'\\' may stand only at the end of a line"};
    }
    const std::string_view word = quoted ? line.substr(1, end - 1) : line.substr(0, end);
    words_.push_back({word, lines_.number()});
    line.remove_prefix(word.size() + (quoted ? 2 : 0));
  }
  return false;
}

void Statements::RequireNoWord() {
  if (HasWord()) Fail("unexpected " + Quote(Take("a word")));
}

}  // namespace sieve::formats
