// What is known at one point of a program: the names in reach, and what calls may do.

#ifndef PROGRAMS_SCOPE_H_
#define PROGRAMS_SCOPE_H_

#include <bitset>
#include <span>
#include <string>
#include <vector>

#include "programs/symbols.h"

namespace sieve::programs {

// Ids of variables are below this.
inline constexpr uint32_t kMostVariables = 512;

// When a value is known, from the earliest on.
enum class Constness : uint8_t { kConstant, kSpecialized, kVariable };

// The variables that some code may read and write, other than constants.
struct Effects {
  std::bitset<kMostVariables> reads;
  std::bitset<kMostVariables> writes;

  void Add(const Effects& other) {
    reads |= other.reads;
    writes |= other.writes;
  }
  // Whether it matters which of the two runs first.
  bool ConflictsWith(const Effects& other) const {
    return (writes & (other.reads | other.writes)).any() || (reads & other.writes).any();
  }
};

// It points into the program, which may grow meanwhile.
class Scope {
 public:
  struct Name : Symbols::Entry {
    std::string text;
    Constness constness;

    bool IsWritable() const;
    // Whether atomic functions take it.
    bool IsMemory() const { return buffer != nullptr || variable->kind() == Variable::SHARED; }
  };

  explicit Scope(const Program& program) : symbols_{program} {}

  const Program& program() const { return symbols_.program; }
  // All that has been declared so far, in reach or not.
  const Symbols& symbols() const { return symbols_; }

  void Open() { starts_.push_back(names_.size()); }
  void Close();
  bool IsGlobal() const { return starts_.empty(); }

  // Returns whether its id and its name were free.
  bool Declare(const Variable& variable, Constness constness, const Buffer* buffer = nullptr);
  // It must be declared at global scope. The effects are those of its body.
  void Define(const Function& function, Effects effects);

  // Hidden ones too, the outermost first.
  std::span<const Name> names() const { return names_; }
  bool IsInInnermost(std::string_view text) const;
  // Whether a variable has this name of a struct or a function.
  bool Hides(std::string_view text) const;
  // These two are null for what is out of reach or hidden.
  const Name* FindVariable(uint32_t id) const;
  const Effects* EffectsOf(uint32_t function) const;

 private:
  Symbols symbols_;
  std::vector<Name> names_;
  // Where each open scope starts among the names.
  std::vector<size_t> starts_;
  std::unordered_map<uint32_t, Effects> calls_;
};

}  // namespace sieve::programs

#endif  // PROGRAMS_SCOPE_H_
