// Usage: write_seeds FOLDER [FILE...]
// Writes the built-in seeds and those files into FOLDER, in a subfolder for each form that a
// libFuzzer target takes.

#include <cstdio>
#include <filesystem>

#include "cases/random.h"
#include "cases/text.h"
#include "corpus/seeds.h"
#include "formats/files.h"
#include "formats/write.h"
#include "judge/judge.h"
#include "mutators/make_case.h"
#include "targets/compilers/libraries.h"

namespace sieve {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kPrograms = 8;

constexpr std::string_view kTargets[] = {
    "spirv-opt -O --target-env=vulkan1.1 | vulkan:'a device'",
    "spirv-opt --loop-fission 4 | spirv-cross --es --version 310 | gles",
    "spirv-cross -V | glslang -DA=1 --target-env spirv1.4 | reference",
    "spirv-val --max-id-bound 100",
    "true {in} -o \"{out}\"",
};

Result<> WriteCompiled(Case seed, const fs::path& folder, Workers& workers) {
  const std::string name = fs::path(seed.origin().path()).stem();
  const auto write = [&](const Case& written, std::string_view form, std::string_view extension) {
    return WriteCase(written, folder / form / Format("{}.{}", name, extension));
  };
  const Subject subject = Subject::Prepare(seed, workers);
  // An older compiler may lack what a seed needs.
  if (subject.obstacle()) {
    std::fprintf(stderr, "Leaving out %s: %s\n", name.c_str(), subject.obstacle()->detail.c_str());
    return {};
  }
  Case compiled = subject.test_case();
  for (Module& module : *compiled.mutable_modules()) module.clear_source();
  return write(compiled, "case", "sieve")
      .and_then([&] { return write(compiled, "spv", "spv"); })
      .and_then([&] { return write(compiled, "spvasm", "spvasm"); })
      .and_then([&] { return write(compiled, "textproto", "textproto"); })
      .and_then([&] { return write(seed, "amber", "amber"); })
      .and_then([&]() -> Result<> {
        const Source& source = seed.modules(0).source();
        if (source.language() != Source::GLSL) return {};
        // Not every case has a form for OpenGL.
        std::ignore = write(seed, "vkscript", "shader_test");
        return WriteFile(folder / "comp" / (name + ".comp"), source.text());
      });
}

// Generated GLSL programs that this build's glslang gets right.
Result<> WritePrograms(const fs::path& folder, Workers& workers) {
  const Target target = ParseTarget("glslang").value();
  for (uint64_t seed = 0; seed < kPrograms; ++seed) {
    Random random(seed);
    const Case program = GenerateCase(random, {.program_percent = 100});
    if (Judge(program, target, workers).fault) continue;
    if (auto written = WriteCase(program, folder / "program" / Format("{}.sieve", seed)); !written)
      return written;
  }
  return {};
}

Result<> WriteSeeds(const fs::path& folder, std::span<char*> files) {
  Workers workers({.compilers = AnswerWithLibraries});
  for (Case& seed : BuiltInSeeds()) {
    if (auto written = WriteCompiled(std::move(seed), folder, workers); !written) return written;
  }
  if (auto written = WritePrograms(folder, workers); !written) return written;
  for (const fs::path file : files) {
    const auto copy = [&](const std::string& bytes) {
      return WriteFile(folder / file.extension().string().substr(1) / file.filename(), bytes);
    };
    if (auto copied = ReadFile(file).and_then(copy); !copied) return copied;
  }
  for (const std::string_view target : kTargets) {
    const fs::path path = folder / "target" / Format("{:x}", HashText(target));
    if (auto written = WriteFile(path, target); !written) return written;
  }
  return {};
}

}  // namespace
}  // namespace sieve

int main(int count, char** arguments) {
  const sieve::Result<> written =
      count < 2 ? sieve::Error("usage: write_seeds FOLDER [FILE...]")
                : sieve::WriteSeeds(arguments[1], {arguments + 2, arguments + count});
  if (!written) std::fprintf(stderr, "%s\n", written.error().c_str());
  return written ? 0 : 2;
}
