// SPIR-V as the compilers' interfaces take it.

#ifndef TARGETS_COMPILERS_WORDS_H_
#define TARGETS_COMPILERS_WORDS_H_

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sieve {

// Bytes after the last whole word are dropped.
inline std::vector<uint32_t> ToWords(std::string_view bytes) {
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  std::copy_n(bytes.begin(), words.size() * sizeof(uint32_t),
              reinterpret_cast<char*>(words.data()));
  return words;
}

inline std::string ToBytes(std::span<const uint32_t> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

}  // namespace sieve

#endif  // TARGETS_COMPILERS_WORDS_H_
