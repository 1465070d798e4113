// Compiling a module's source, and settling what the source leaves unsaid.

#include "cases/binary.h"
#include "cases/case.h"
#include "cases/index.h"
#include "cases/text.h"
#include "targets/diagnosis.h"
#include "targets/flags.h"
#include "targets/strings.h"
#include "targets/target.h"
#include "targets/workers.h"

namespace sieve {
namespace {

// The environments to try, the likeliest first.
std::vector<Environment> Candidates(const Module& module) {
  const Environment& stated = module.environment();
  if (stated.spirv_version() != 0) return {stated};
  std::vector<std::string> names = {"vulkan1.1", "vulkan1.1spv1.4", "vulkan1.2", "vulkan1.3"};
  if (stated.api() != VULKAN) names.insert(names.begin(), "spv1.0");
  if (module.source().language() == Source::ASSEMBLY) {
    // The disassembler's header.
    constexpr std::string_view kVersion = "; Version: 1.";
    const std::string& text = module.source().text();
    const size_t at = text.find(kVersion);
    const std::string minor = at != std::string::npos ? text.substr(at + kVersion.size(), 1) : "";
    if (ParseEnvironment("spv1." + minor)) names.insert(names.begin(), "spv1." + minor);
  }
  std::vector<Environment> candidates;
  for (const std::string& name : names) {
    Environment& candidate = candidates.emplace_back(*ParseEnvironment(name));
    candidate.set_api(stated.api());
    candidate.set_vulkan_minor(std::max(candidate.vulkan_minor(), 1U));
  }
  return candidates;
}

bool AsksForAnotherVersion(std::string_view message) {
  return ContainsAny(message, {"SPIR-V", "LocalSizeId", "OpEntryPoint interfaces must be",
                               "is not allowed by Vulkan"});
}

bool HasVersionLine(std::string_view glsl) {
  return std::ranges::any_of(SplitAt(glsl, '\n'), [](std::string_view line) {
    // A comment may end on the directive's line.
    if (const size_t end = line.find("*/"); end < line.find('#')) line.remove_prefix(end + 2);
    line = Trimmed(line);
    return line.starts_with('#') && Trimmed(line.substr(1)).starts_with("version");
  });
}

// Makes OpLine name the source's own file and lines.
void RelocateLines(Module& module) {
  Id file = 0;
  for (Instruction& instruction : *module.mutable_preamble()) {
    if (instruction.opcode() != spv::OpString) continue;
    if (Text(instruction, 0) != InputFileName(Artifact::GLSL)) continue;
    file = instruction.result();
    if (!module.source().path().empty()) {
      instruction.mutable_operands(0)->set_text(module.source().path());
    }
  }
  const uint32_t offset = module.source().line_offset();
  ForEachInstruction(module, [&](Instruction& instruction) {
    if (instruction.opcode() == spv::OpLine && Word(instruction, 0) == file) {
      instruction.mutable_operands(1)->set_literal(Word(instruction, 1) + offset);
    }
  });
}

// Moves a compiler's output into the module.
StageResult Adopt(StageResult result, Module& module) {
  if (result.status() != StageResult::OK) return result;
  if (const Result<> decoded = DecodeSpirv(result.output().bytes(), module); !decoded) {
    return MakeResult(StageResult::REFUSED, decoded.error());
  }
  *module.mutable_environment() = result.output().environment();
  return result;
}

}  // namespace

Artifact SourceArtifact(const Module& module) {
  const Source& source = module.source();
  Artifact artifact;
  artifact.set_language(source.language() == Source::GLSL  ? Artifact::GLSL
                        : source.language() == Source::ZIG ? Artifact::ZIG
                                                           : Artifact::ASSEMBLY);
  artifact.set_bytes(source.text());
  artifact.set_path(source.path());
  artifact.set_line_offset(source.line_offset());
  *artifact.mutable_environment() = Candidates(module).front();
  return artifact;
}

// Gives the source a #version line if it has none and one makes it compile.
StageResult Workers::CompileGlsl(Artifact& source, bool with_lines) {
  Stage glslang = MakeStage(Stage::GLSLANG);
  if (with_lines) glslang.add_flags("-g");
  if (HasVersionLine(source.bytes())) return Compile(glslang, source);
  std::optional<StageResult> first;
  for (const std::string_view version : {"450", "460", "310 es", "320 es"}) {
    Artifact versioned = source;
    versioned.set_bytes(Format("#version {}\n#line 1\n{}", version, source.bytes()));
    StageResult result = Compile(glslang, versioned);
    if (result.status() == StageResult::OK) {
      source = std::move(versioned);
      return result;
    }
    if (!first) first = std::move(result);
  }
  return *std::move(first);
}

StageResult Workers::CompileSource(Module& module, bool with_lines) {
  if (module.version() != 0) {
    *module.mutable_environment() = EnvironmentOf(module);
    return {};
  }
  if (module.source().language() == Source::NONE) {
    return MakeResult(StageResult::REFUSED, "a module has neither source nor SPIR-V");
  }
  Artifact source = SourceArtifact(module);
  if (source.language() == Artifact::ZIG) {
    Stage zig = MakeStage(Stage::ZIG);
    zig.set_program(FindOnPath("zig"));
    if (zig.program().empty()) return MakeResult(StageResult::UNSUPPORTED, "zig is not on PATH");
    StageResult result = Adopt(Compile(zig, source), module);
    if (result.status() == StageResult::OK) *module.mutable_environment() = EnvironmentOf(module);
    return result;
  }

  const bool is_glsl = source.language() == Artifact::GLSL;
  const std::vector<Environment> candidates = Candidates(module);
  std::optional<StageResult> chosen;
  bool has_complaint = false;
  for (const Environment& candidate : candidates) {
    *source.mutable_environment() = candidate;
    StageResult result =
        is_glsl ? CompileGlsl(source, with_lines) : Compile(MakeStage(Stage::ASSEMBLER), source);
    const bool compiled = result.status() == StageResult::OK;
    const std::string complaint =
        compiled && candidates.size() > 1 ? Validate(result.output()).message() : result.message();
    // The first complaint that another version would not cure is the one to show.
    const bool is_final = !AsksForAnotherVersion(complaint);
    if (!chosen || complaint.empty() || (is_final && !has_complaint)) chosen = std::move(result);
    has_complaint |= is_final;
    // Trying on with GLSL could hide a module that glslang got wrong.
    if (complaint.empty() || (is_final && (is_glsl || !compiled))) break;
  }
  // What is a limit for a later stage is an error in a person's own source.
  if (chosen->status() == StageResult::UNSUPPORTED &&
      !ContainsAny(chosen->message(), {"extension not supported", "Missing functionality"})) {
    chosen->set_status(StageResult::REFUSED);
  }
  StageResult result = Adopt(*std::move(chosen), module);
  if (result.status() == StageResult::OK && is_glsl) {
    module.mutable_source()->set_text(source.bytes());
    if (with_lines) RelocateLines(module);
  }
  return result;
}

}  // namespace sieve
