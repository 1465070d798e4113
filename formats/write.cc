#include "formats/write.h"

#include <google/protobuf/text_format.h>

#include "cases/binary.h"
#include "cases/text.h"
#include "formats/disassemble.h"
#include "formats/files.h"

namespace sieve {
namespace {

using namespace formats;

Result<std::string> Serialize(const Case& written, const std::filesystem::path& extension) {
  if (extension == ".amber") return AmberScriptText(written);
  if (extension == ".shader_test") return ShaderTestText(written);
  if (extension == ".textproto") return TextprotoText(written);
  if (extension == ".sieve") return written.SerializeAsString();
  if (extension != ".spv" && extension != ".spvasm" && extension != ".comp") {
    return Error(
        "the extension must be .spv, .spvasm, .comp, .amber, .shader_test, .textproto or .sieve");
  }
  if (!written.unsupported().empty()) return Error("unsupported: " + written.unsupported());
  if (written.modules_size() != 1) {
    return Error(Format("the case has {} modules, and this format holds one; .amber holds all",
                        written.modules_size()));
  }
  const Module& module = written.modules(0);
  if (extension == ".comp") {
    if (module.source().language() != Source::GLSL) return Error("the case holds no GLSL");
    return module.source().text();
  }
  if (module.version() == 0) return Error("the module has not been compiled");
  return extension == ".spv" ? EncodeSpirv(module) : Disassemble(module);
}

}  // namespace

Result<> WriteCase(const Case& written, const std::filesystem::path& path) {
  const Result<std::string> bytes = Serialize(written, path.extension());
  if (!bytes) return Error(Format("{}: {}", path.string(), bytes.error()));
  return WriteFile(path, *bytes);
}

std::string Disassemble(const Module& module) { return DisassembleModule(module).text; }

std::string TextprotoText(const Case& written) {
  // Puts all fields of a message on one line.
  struct CompactPrinter : google::protobuf::TextFormat::MessagePrinter {
    CompactPrinter() { inner.SetSingleLineMode(true); }
    void Print(const google::protobuf::Message& message, bool /*single_line_mode*/,
               google::protobuf::TextFormat::BaseTextGenerator* generator) const override {
      std::string line;
      inner.PrintToString(message, &line);
      if (!line.empty()) line.back() = '\n';
      generator->PrintString(line);
    }
    google::protobuf::TextFormat::Printer inner;
  };
  google::protobuf::TextFormat::Printer printer;
  // The printer takes them over.
  printer.RegisterMessagePrinter(Instruction::descriptor(), new CompactPrinter);
  printer.RegisterMessagePrinter(Probe::descriptor(), new CompactPrinter);
  std::string text;
  printer.PrintToString(written, &text);
  return text;
}

}  // namespace sieve
