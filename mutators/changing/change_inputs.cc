// Changes a few words of what the resources hold.

#include "mutators/editor.h"

namespace sieve {
namespace {

// Buffers have no types here, but a small integer seldom looks like a float of ordinary size.
bool LooksLikeFloat(uint64_t bits) {
  const uint64_t exponent = (bits >> 23) & 0xff;
  return exponent > 110 && exponent < 145;
}

}  // namespace

bool ChangeInputs(Editor& editor) {
  Random& random = editor.random;
  std::vector<std::string*> contents;
  for (Resource& resource : *editor.changed.mutable_resources())
    contents.push_back(resource.mutable_contents());
  for (Command& command : *editor.changed.mutable_commands()) {
    if (command.has_write()) contents.push_back(command.mutable_write()->mutable_data());
  }
  std::erase_if(contents, [](const std::string* bytes) { return bytes->size() < 4; });
  if (contents.empty()) return false;
  for (uint32_t left = random.Between(1, 6); left > 0; --left) {
    std::string& bytes = *random.Pick(contents);
    const uint64_t offset = 4ULL * random.Below(bytes.size() / 4);
    const Shape shape = LooksLikeFloat(ReadBits(bytes, offset, 4)) ? kFloatShape : kUintShape;
    WriteBits(bytes, offset, 4, DrawBits(random, shape));
  }
  return true;
}

}  // namespace sieve
