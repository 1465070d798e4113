// People pass findings around, and each names its target. Such a text may name built-in tools and
// devices freely. Anything that runs or loads other code, or sets a variable, needs the word of
// this user.

#ifndef TARGETS_TRUST_H_
#define TARGETS_TRUST_H_

#include <string_view>

#include "targets/target.h"

namespace sieve {

// Notes, in the user's own state folder, a target that comes from their command line and is about
// to be stored. It then replays without further word. If that folder cannot be written, it does
// not.
void Vouch(std::string_view target_text);

bool IsVouchedFor(std::string_view target_text);

// ParseTarget for text from a file. With `is_trusted`, the user vouches for any.
Result<Target> ParseStoredTarget(std::string_view text, bool is_trusted = false);

}  // namespace sieve

#endif  // TARGETS_TRUST_H_
