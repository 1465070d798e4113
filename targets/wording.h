// The means by which a tool reads its own messages. Patterns are ECMAScript regular expressions.

#ifndef TARGETS_WORDING_H_
#define TARGETS_WORDING_H_

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace sieve {

// Messages of one kind.
class Phrases {
 public:
  Phrases(std::initializer_list<std::string_view> patterns);
  ~Phrases();

  // Whether a pattern matches within some line.
  bool AreIn(std::string_view printed) const;

 private:
  struct Compiled;
  std::unique_ptr<const Compiled> compiled_;
};

// Pairs of a pattern and its replacement, which apply in order.
class Rewrites {
 public:
  Rewrites(std::initializer_list<std::pair<std::string_view, std::string_view>> rules = {});
  // Those of `first`, then those of `second`.
  Rewrites(const Rewrites& first, const Rewrites& second);

  std::string Apply(std::string line) const;

 private:
  struct Rule;
  std::vector<std::shared_ptr<const Rule>> rules_;
};

// The first line that says something, without ids, names, numbers and paths. `own` are the rewrites
// of the tool that printed it.
std::string NormalizeMessage(std::string_view message, const Rewrites& own = {});

// The first number that a dot follows, which in most versions is the major one. Zero if there is
// none.
uint32_t NumberBeforeDot(std::string_view version);

// What most programs print when their command line is wrong.
bool IsUsageError(std::string_view printed);

}  // namespace sieve

#endif  // TARGETS_WORDING_H_
