// Puts a function's blocks in another legal order.

#include "mutators/block_order.h"
#include "mutators/editor.h"

namespace sieve {

bool ReorderBlocks(Editor& editor) {
  auto& functions = *editor.builder.mutable_module().mutable_functions();
  return !functions.empty() && ShuffleBlocks(editor.random.Pick(functions), editor.random);
}

}  // namespace sieve
