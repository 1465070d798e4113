// Modules in the form that stages take and give.

#ifndef TARGETS_ARTIFACTS_H_
#define TARGETS_ARTIFACTS_H_

#include <optional>
#include <string>
#include <string_view>

#include "targets/worker.pb.h"

namespace sieve {

// A compiled module, in its environment.
Artifact SpirvArtifact(const Module& module);

// The name of a file that holds such an artifact: "input.spv", "output.comp".
std::string InputFileName(Artifact::Language language);
std::string OutputFileName(Artifact::Language language);

// The language as a person calls it: "GLSL".
std::string LanguageName(Artifact::Language language);

// Of "comp", or of the language's name in lower case: "glsl".
std::optional<Artifact::Language> LanguageOfExtension(std::string_view extension);

// Gives a compiler's output the environment of the SPIR-V version that it states.
void FollowHeader(Artifact& spirv);

Artifact::Language LanguageOf(const Source& source);

// Makes the artifact's text the module's source.
void SetSource(Module& module, const Artifact& text);

// The module as it was before its source was compiled.
Module SourceAlone(const Module& module);

// The N of SPIR-V 1.N.
inline uint32_t SpirvMinor(const Environment& environment) {
  return (environment.spirv_version() >> 8) & 0xff;
}

}  // namespace sieve

#endif  // TARGETS_ARTIFACTS_H_
