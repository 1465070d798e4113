// Keeps what a shader or a tool said from being taken for anything but text.

#ifndef REPORTS_PLAIN_TEXT_H_
#define REPORTS_PLAIN_TEXT_H_

#include <string>
#include <string_view>

namespace sieve {

// Valid UTF-8, with no control characters but newlines and tabs, and none that reorder text.
std::string Printable(std::string_view text);

// Lower-case letters, digits and dashes that stand for the text in a file name or a link.
std::string Slug(std::string_view text);

// Two digits a byte.
std::string Hex(std::string_view bytes);

// Printable, and safe in the text and the attributes of XML and HTML.
std::string EscapeMarkup(std::string_view text);

// A Markdown code block that the text cannot close.
std::string CodeBlock(std::string_view text, std::string_view language = "");
// The same within a line.
std::string CodeSpan(std::string_view text);

// The lines of `after`, marked "+ " where they are new, with those that went marked "- ". Long
// unchanged stretches are left out.
std::string LineDiff(std::string_view before, std::string_view after);

}  // namespace sieve

#endif  // REPORTS_PLAIN_TEXT_H_
