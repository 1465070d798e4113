#include "targets/artifacts.h"

#include <algorithm>
#include <array>

#include "cases/binary.h"
#include "cases/case.h"
#include "cases/strings.h"
#include "cases/text.h"

namespace sieve {
namespace {

struct LanguageRow {
  Artifact::Language language;
  std::string_view name;
  std::string_view extension;
  // NONE where a case cannot hold it.
  Source::Language source;
};

constexpr auto kLanguages = std::to_array<LanguageRow>({
    {Artifact::SPIRV, "SPIR-V", "spv", Source::NONE},
    {Artifact::GLSL, "GLSL", "comp", Source::GLSL},
    {Artifact::ASSEMBLY, "SPIR-V assembly", "spvasm", Source::ASSEMBLY},
    {Artifact::ZIG, "Zig", "zig", Source::ZIG},
    {Artifact::HLSL, "HLSL", "hlsl", Source::HLSL},
    {Artifact::MSL, "MSL", "metal", Source::NONE},
    {Artifact::WGSL, "WGSL", "wgsl", Source::NONE},
});
static_assert(kLanguages.size() == Artifact::Language_ARRAYSIZE);

const LanguageRow& RowOf(Artifact::Language language) {
  return *std::ranges::find(kLanguages, language, &LanguageRow::language);
}

}  // namespace

Artifact SpirvArtifact(const Module& module) {
  Artifact artifact;
  artifact.set_bytes(EncodeSpirv(module));
  *artifact.mutable_environment() = EnvironmentOf(module);
  return artifact;
}

std::string InputFileName(Artifact::Language language) {
  return Format("input.{}", RowOf(language).extension);
}

std::string OutputFileName(Artifact::Language language) {
  return Format("output.{}", RowOf(language).extension);
}

std::string LanguageName(Artifact::Language language) { return std::string(RowOf(language).name); }

std::optional<Artifact::Language> LanguageOfExtension(std::string_view extension) {
  for (const LanguageRow& row : kLanguages) {
    if (extension == row.extension || extension == Lowercase(row.name)) return row.language;
  }
  return std::nullopt;
}

void FollowHeader(Artifact& spirv) {
  Module header;
  if (!DecodeSpirv(spirv.bytes(), header)) return;
  *header.mutable_environment() = spirv.environment();
  *spirv.mutable_environment() = EnvironmentOf(header);
}

Artifact::Language LanguageOf(const Source& source) {
  const auto* found = std::ranges::find(kLanguages, source.language(), &LanguageRow::source);
  return found != kLanguages.end() ? found->language : Artifact::SPIRV;
}

void SetSource(Module& module, const Artifact& text) {
  module.clear_source();
  module.mutable_source()->set_language(RowOf(text.language()).source);
  module.mutable_source()->set_text(text.bytes());
}

Module SourceAlone(const Module& module) {
  // A program's SPIR-V does not come from its text, and says what that text should do.
  if (module.source().language() == Source::NONE || !module.source().program().empty())
    return module;
  Module bare;
  bare.set_name(module.name());
  *bare.mutable_source() = module.source();
  *bare.mutable_environment() = module.environment();
  return bare;
}

}  // namespace sieve
