// Reads any bytes as a file with the extension EXTENSION, and writes what was read in every format.

#include "cases/binary.h"
#include "cases/case.h"
#include "cases/text.h"
#include "formats/read.h"
#include "formats/write.h"

namespace sieve {
namespace {

// A short script can ask for more than a fuzzer's memory holds once it is written out as text.
constexpr size_t kLargestWritten = 1 << 18;

void CheckWriters(const Case& read) {
  for (const Module& module : read.modules()) {
    if (module.version() != 0) Disassemble(module);
  }
  std::ignore = ShaderTestText(read);
  std::ignore = AmberScriptText(read);
  Case again;
  Check(again.ParseFromString(read.SerializeAsString()), "a case that was read can be stored");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const Result<Case> read = ParseCase(bytes, Format("{}/input.{}", kNoFolder, EXTENSION));
  if (!read) return 0;
  Check(CheckCase(*read).has_value(), "a case that was read is within the limits");
  if (bytes.starts_with("\x03\x02\x23\x07"))
    Check(EncodeSpirv(read->modules(0)) == bytes, "decoding SPIR-V loses nothing");
  if (read->ByteSizeLong() <= kLargestWritten) CheckWriters(*read);
  return 0;
}

}  // namespace sieve
