// Runs a few instructions several times.

#include "mutators/grafting.h"

namespace sieve {

bool RepeatInLoop(Editor& editor) {
  if (!editor.FindSplit()) return false;
  const Section section = CutOutSection(editor);
  LoopOverSection(editor, section, editor.random.Between(2, 4));
  return true;
}

}  // namespace sieve
