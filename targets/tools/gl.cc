// OpenGL and OpenGL ES.

#include <algorithm>
#include <array>

#include "cases/index.h"
#include "targets/tools/driver.h"

namespace sieve::tools {
namespace {

// GLSL has these only through vendor extensions, whose arithmetic is not SPIR-V's:
// GL_NV_gpu_shader5 computes in 32 bits.
constexpr auto kNarrowTypes =
    std::to_array<uint32_t>({spv::CapabilityInt8, spv::CapabilityInt16, spv::CapabilityFloat16});

class GlTool : public DriverTool {
 public:
  GlTool(std::string_view name, Api api, std::string_view twin)
      : DriverTool({.name = name,
                    .role = Role::kDriver,
                    .takes = Artifact::GLSL,
                    .worker = "sieve-driver-worker",
                    .api = api,
                    .loader = "EGL",
                    .twin = twin}) {}

  Reason WhyUnsupported(const Stage& stage, const Case& input,
                        const Module& module) const override {
    if (Reason reason = DriverTool::WhyUnsupported(stage, input, module)) return reason;
    const Index index(module);
    if (std::ranges::any_of(kNarrowTypes, [&](uint32_t one) { return index.HasCapability(one); }))
      return "GL has no portable 8- or 16-bit arithmetic";
    return std::nullopt;
  }

  std::span<const uint32_t> AvoidedCapabilities() const override { return kNarrowTypes; }

  // GLSL's extensions and limits show only in the log, and so does a read of write-only memory,
  // which a front end for SPIR-V lets pass. These are Mesa's and NVIDIA's words for them.
  StageResult::Status ReadRefusal(const Stage& /*stage*/, std::string_view printed) const override {
    static const Phrases kBeyondDevice = {
        R"(extension \S+ (unsupported in|(is )?not supported))",
        R"((GLSL|[Vv]ersion|profile) .*not supported)",
        R"(not supported (in|by) (this|the) )",
        R"([Nn]o extensions? available)",
        R"(requires "#extension)",
        R"(exceeds? (the )?(max|MAX|limit)|(limit|size) exceeded)",
        R"([Tt]oo (many|much) \w+)",
        R"((block|size|array|[Ss]hader|[Pp]rogram) .*too (big|large))",
        R"(cannot locate suitable resource)",
        R"([Ii]nvalid image binding)",
        R"(write-?only)",
    };
    return kBeyondDevice.AreIn(printed) ? StageResult::UNSUPPORTED : StageResult::REFUSED;
  }

  const Rewrites& rewrites() const override {
    static const Rewrites kRewrites = {
        {R"(^(\w+ info|-+)$)", ""},
        {R"(^[\d:]*\(\d+\): (preprocessor error).*)", "$1"},
        {R"(^.*(no matching function|type error in array constructor|type mismatch in constructor).*)",
         "$1"},
        {R"(^[\d:]*\(\d+\) ?: (fatal )?error( C\d+)?: )", ""},
        {R"(^.*(wrong operand type|cannot convert|non-convertible|[Tt]ype.* (does not|must) match).*)",
         "types do not match"},
        {R"(^.*(redefinition|redeclar|[Bb]lock name|function cannot take|already contains).*)",
         "names clash"},
        {R"(^.*(definitions of \w+ block|has mismatching definitions|conflicts with previous).*)",
         "names clash"},
        {R"(`\w+')", "ID"},
        {R"(^.*(Reserved word|unexpected (?!IDENTIFIER|LEFT|RIGHT|SEMI|EQUAL|COMMA|DOT)\w).*)",
         "a keyword is out of place"},
        {R"(, expecting .*)", ""},
        {R"(\b_\d\w*)", "ID"},
    };
    return kRewrites;
  }
};

}  // namespace

const Tool& Gl() {
  static const GlTool kTool("gl", OPENGL, "");
  return kTool;
}

const Tool& Gles() {
  static const GlTool kTool("gles", OPENGL_ES, "gl");
  return kTool;
}

}  // namespace sieve::tools
