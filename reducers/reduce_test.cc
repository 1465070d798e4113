#include "reducers/reduce.h"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <spirv-tools/libspirv.hpp>

#include "cases/binary.h"
#include "cases/control_flow.h"
#include "cases/index.h"
#include "cases/scalars.h"
#include "cases/text.h"
#include "formats/read.h"
#include "formats/write.h"

namespace sieve {
namespace {

using testing::HasSubstr;

constexpr std::string_view kPlainSubtraction = "AccessChain Load ISub Store Return";

std::vector<uint32_t> WordsOf(const Case& compiled) {
  const std::string bytes = EncodeSpirv(compiled.modules(0));
  std::vector<uint32_t> words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  return words;
}

Case WithWords(Case base, const std::vector<uint32_t>& words) {
  EXPECT_TRUE(DecodeSpirv({reinterpret_cast<const char*>(words.data()), words.size() * 4},
                          *base.mutable_modules(0)));
  return base;
}

std::optional<Case> Compile(const Case& source) {
  glslang::InitializeProcess();
  const char* text = source.modules(0).source().text().c_str();
  glslang::TShader shader(EShLangCompute);
  shader.setStrings(&text, 1);
  shader.setEnvInput(glslang::EShSourceGlsl, EShLangCompute, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_1);
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_3);
  if (!shader.parse(GetDefaultResources(), 450, false, EShMsgDefault)) return std::nullopt;
  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(EShMsgDefault)) return std::nullopt;
  std::vector<uint32_t> words;
  glslang::GlslangToSpv(*program.getIntermediate(EShLangCompute), words);
  return WithWords(source, words);
}

Case Script(std::string_view code) {
  return ParseCase(Format(R"([compute shader]
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer In {{ ivec4 pad; int source[8]; }};
layout(binding = 1) buffer Out {{ ivec2 result[]; }};
{}
[test]
ssbo 0 subdata int 16 3 1 4 1 5 9 2 6
ssbo 1 16
compute 2 1 1
probe ssbo int 1 0 != 12345)",
                          code),
                   "test.vkscript")
      .value();
}

bool IsValid(const Case& candidate, int /*job*/) {
  return spvtools::SpirvTools(SPV_ENV_VULKAN_1_1).Validate(WordsOf(candidate));
}

bool Always(const Case& /*candidate*/, int /*job*/) { return true; }

bool ResultsDiffer(const Case& first, const Case& second) {
  const Expected right = RunReference(first);
  const Expected wrong = RunReference(second, {.step_limit = 10 * right.steps});
  return wrong.finished && right.outputs.SerializeAsString() != wrong.outputs.SerializeAsString();
}

bool CanBeFolded(const Index& index, Id value) {
  const Instruction& source = index.Definition(value);
  if (source.opcode() == spv::OpPhi || source.opcode() == spv::OpVariable ||
      source.opcode() == spv::OpFunctionParameter)
    return false;
  return std::ranges::all_of(
      source.operands(), [&](const Operand& operand) { return CanBeFolded(index, operand.id()); });
}

// A planted fault, which constant folding hides: subtraction becomes addition.
bool SubtractionGoesWrong(const Case& candidate, int /*job*/) {
  const Index index(candidate.modules(0));
  Case miscompiled = candidate;
  ForEachInstruction(*miscompiled.mutable_modules(0), [&](Instruction& instruction) {
    if (instruction.opcode() == spv::OpISub && !CanBeFolded(index, Word(instruction, 1))) {
      instruction.set_opcode(spv::OpIAdd);
    }
  });
  return ResultsDiffer(candidate, miscompiled);
}

// A planted fault that needs two operations: a negated quotient is one too low.
bool NegatedQuotientGoesWrong(const Case& candidate, int /*job*/) {
  const Index index(candidate.modules(0));
  Case miscompiled = candidate;
  ForEachInstruction(*miscompiled.mutable_modules(0), [&](Instruction& instruction) {
    if (instruction.opcode() == spv::OpSNegate &&
        index.OpcodeOf(Word(instruction, 0)) == spv::OpSDiv &&
        !CanBeFolded(index, Word(instruction, 0))) {
      instruction.set_opcode(spv::OpNot);
    }
  });
  return ResultsDiffer(candidate, miscompiled);
}

// A planted fault that needs control flow: a store to a buffer is lost in a loop within a loop.
bool NestedStoreIsLost(const Case& candidate, int /*job*/) {
  const Index index(candidate.modules(0));
  const auto stores_to_buffer = [&](const Instruction& instruction) {
    return instruction.opcode() == spv::OpStore &&
           index.OpcodeOf(Word(instruction, 0)) == spv::OpAccessChain;
  };
  Case miscompiled = candidate;
  for (Function& function : *miscompiled.mutable_modules(0)->mutable_functions()) {
    const ControlFlow flow(function);
    for (int block = 0; block < function.blocks_size(); ++block) {
      int loops = 0;
      for (int at = flow.EnclosingHeader(block); at != ControlFlow::kNone;
           at = flow.EnclosingHeader(at)) {
        loops += flow.ContinueOf(at) != ControlFlow::kNone ? 1 : 0;
      }
      for (Instruction& code : *function.mutable_blocks(block)->mutable_instructions()) {
        if (loops >= 2 && stores_to_buffer(code)) code = MakeInstruction(spv::OpNop, 0, 0);
      }
    }
  }
  return ResultsDiffer(candidate, miscompiled);
}

std::string CodeOf(const Case& reduced) {
  std::vector<std::string> names;
  for (const Function& function : reduced.modules(0).functions()) {
    for (const Block& block : function.blocks()) {
      for (const Instruction& code : block.instructions())
        names.push_back(OpcodeName(code.opcode()).substr(2));
    }
  }
  return Join(names, " ");
}

const std::string_view kHiddenInCalls = R"(
struct Pair { int first; int second[3]; };
int total = 1;
int gap(Pair pair, int unused) { total *= 3; return pair.first - pair.second[1]; }
void main() {
  uint id = gl_GlobalInvocationID.x;
  Pair pair = Pair(source[id], int[](1, source[7u ^ id], 2));
  switch (pair.first) {
    case 9: total = gap(pair, 5) * 7; break;
    case 4: total += 2;
    default: total ^= 5;
  }
  result[id] = ivec2(id, total);
})";

TEST(Reduce, ShrinksLargeCasesToDefinedOnes) {
  for (const auto& [name, goes_wrong, most] :
       {std::tuple("sdiv-int-min", &NegatedQuotientGoesWrong, 32),
        std::tuple("lost-store", &NestedStoreIsLost, 50)}) {
    const Case start = *Compile(ReadCase(Format("reducers/testdata/{}.vkscript", name)).value());
    ASSERT_TRUE(goes_wrong(start, 0)) << name;
    int calls = 0;
    const auto counted = [&](const Case& candidate, int job) {
      ++calls;
      return goes_wrong(candidate, job);
    };
    const Case reduced = Reduce(start, counted, IsValid, {});
    const Module& module = reduced.modules(0);
    EXPECT_LE(CountInstructions(module), most) << Disassemble(module);
    EXPECT_LE(module.id_bound(), most);
    EXPECT_LE(reduced.resources(0).contents().size(), 16);
    EXPECT_LE(calls, 300);
    EXPECT_TRUE(IsValid(reduced, 0) && RunReference(reduced).IsConclusive() &&
                goes_wrong(reduced, 0));
  }
}

TEST(Reduce, GivesOneFormToCasesThatHideOneFault) {
  for (const std::string_view code : std::initializer_list<std::string_view>{kHiddenInCalls,
                                                                             R"(void main() {
                ivec2 sum = ivec2(source[0], 7);
                for (int i = 0; i < source[2]; ++i) { if (i == 2) continue; sum -= ivec2(i, 0); }
                result[gl_GlobalInvocationID.x] = sum.yx * 3;
              })",
                                                                             R"(void main() {
                int16_t narrow = 40s - int16_t(source[gl_LocalInvocationID.x]);
                result[gl_GlobalInvocationID.x].y = int(float(narrow) * 2.0);
              })",
                                                                             R"(shared int slots[4];
              void main() {
                slots[gl_LocalInvocationID.x] = source[gl_WorkGroupID.x] + 1;
                barrier();
                int64_t wide = 5l - int64_t(slots[gl_LocalInvocationID.x]);
                if (wide < 4l) result[gl_GlobalInvocationID.x].x = 1;
              })"}) {
    const Case start = *Compile(Script(code));
    ASSERT_TRUE(SubtractionGoesWrong(start, 0)) << code;
    const Case reduced = Reduce(start, SubtractionGoesWrong, IsValid, {});
    EXPECT_EQ(CodeOf(reduced), kPlainSubtraction) << AmberScriptText(reduced).value();
    EXPECT_LE(CountInstructions(reduced.modules(0)), 28);
    EXPECT_EQ(reduced.commands_size() + reduced.resources_size(), 2);
  }
}

TEST(Reduce, ReplacesASpecializedVectorThatOnlyCarriesAValue) {
  const Case start = *Compile(Script(R"(layout(constant_id = 0) const int k = 3;
    const ivec2 pair = -ivec2(k, 5);
    void main() { result[0] = pair; })"));
  const auto is_computed = [](const Case& one) {
    return std::ranges::contains(one.modules(0).globals(), spv::OpSpecConstantOp,
                                 &Instruction::opcode);
  };
  // A fault that loses every store of a vector.
  const auto goes_wrong = [](const Case& candidate, int /*job*/) {
    const Index index(candidate.modules(0));
    Case miscompiled = candidate;
    ForEachInstruction(*miscompiled.mutable_modules(0), [&](Instruction& code) {
      if (code.opcode() == spv::OpStore && index.ShapeOf(index.TypeOf(Word(code, 1))).count > 1)
        code = MakeInstruction(spv::OpNop, 0, 0);
    });
    return ResultsDiffer(candidate, miscompiled);
  };
  ASSERT_TRUE(is_computed(start) && goes_wrong(start, 0));
  EXPECT_FALSE(is_computed(Reduce(start, goes_wrong, IsValid, {})));
}

TEST(Reduce, GivesTheSameCaseWhateverTheJobs) {
  const Case start = *Compile(Script(kHiddenInCalls));
  std::array<std::atomic<bool>, 3> is_busy = {};
  const auto exclusive = [&](const Case& candidate, int job) {
    EXPECT_FALSE(is_busy.at(job).exchange(true));
    const bool fails = SubtractionGoesWrong(candidate, job);
    is_busy.at(job) = false;
    return fails;
  };
  EXPECT_EQ(TextprotoText(Reduce(start, exclusive, IsValid, {.jobs = 3})),
            TextprotoText(Reduce(start, exclusive, IsValid, {.jobs = 1})));
}

TEST(Reduce, ShowsThePredicateOnlyValidAndDefinedCases) {
  const auto still_divides = [](const Case& candidate, int job) {
    EXPECT_TRUE(IsValid(candidate, job) && RunReference(candidate).IsConclusive());
    return CodeOf(candidate).contains("SDiv");
  };
  const Case start = *Compile(
      Script("void main() { result[gl_GlobalInvocationID.x].x = source[1] / source[2]; }"));
  EXPECT_EQ(CodeOf(Reduce(start, still_divides, IsValid, {})), "SDiv Return");
}

TEST(Reduce, KeepsTheBestSoFarWhenStopped) {
  const Case start = *Compile(Script(kHiddenInCalls));
  std::vector<Case> steps;
  ReduceOptions options;
  options.on_progress = [&](const Case& best) { steps.push_back(best); };
  options.should_stop = [&] { return steps.size() == 3; };
  const Case reduced = Reduce(start, SubtractionGoesWrong, IsValid, options);
  ASSERT_EQ(steps.size(), 3);
  EXPECT_EQ(TextprotoText(reduced), TextprotoText(steps.back()));
  EXPECT_EQ(TextprotoText(Reduce(start, Always, Always, {.deadline = {}})), TextprotoText(start));
}

TEST(Reduce, ShrinksAnInvalidModule) {
  Case start = *Compile(Script(kHiddenInCalls));
  ForEachInstruction(*start.mutable_modules(0), [](Instruction& instruction) {
    if (instruction.opcode() == spv::OpISub) instruction.set_opcode(spv::OpFSub);
  });
  const auto same_message = [](const Case& candidate, int /*job*/) {
    std::string message;
    spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_1);
    tools.SetMessageConsumer([&](auto, auto, const auto&, const char* text) { message = text; });
    return !tools.Validate(WordsOf(candidate)) && message.contains("Expected floating scalar");
  };
  const Case reduced = Reduce(start, same_message, Always, {.keep_defined = false});
  EXPECT_THAT(CodeOf(reduced), HasSubstr("FSub"));
  EXPECT_LE(CountInstructions(reduced.modules(0)), 18) << Disassemble(reduced.modules(0));
}

TEST(Reduce, ShrinksSourceText) {
  const auto compiles = [](const Case& candidate, int /*job*/) {
    return Compile(candidate).has_value();
  };
  const auto still_subtracts = [](const Case& candidate, int /*job*/) {
    return CodeOf(*Compile(candidate)).contains("Load AccessChain Load ISub");
  };
  const Case start = Script(R"(
int helper(int x) { return x * 2; }
void main() {
  for (int i = 0; i < 3; ++i) {
    // Only one operator matters.
    if (i > 1) { result[i].x = helper(max(7 + (source[0] - source[1]), 3)) << 1; } else { pad.x += i; }
  }
})");
  const Case reduced = Reduce(start, still_subtracts, compiles, {.keep_defined = false});
  const std::string& text = reduced.modules(0).source().text();
  EXPECT_THAT(text, HasSubstr("- source[1]"));
  for (const std::string_view gone :
       {"helper", "for", "if", "max", "pad", "//", "#extension", "7"}) {
    EXPECT_THAT(text, testing::Not(HasSubstr(gone)));
  }
}

// Only workgroup (21, 5) stores this sum of its ids and its input.
TEST(Narrow, KeepsOneWorkgroupWithItsIdsAndItsBytes) {
  Case start = Compile(Script(R"(void main() {
    uvec3 at = gl_GlobalInvocationID;
    result[at.y * 160 + at.x].x += int(gl_WorkGroupID.x + 100 * gl_WorkGroupID.y + 10000 * gl_NumWorkGroups.x);
  })"))
                   .value();
  start.mutable_commands()->RemoveLast();
  Dispatch& dispatch = *start.mutable_commands()->rbegin()->mutable_dispatch();
  dispatch.set_x(40);
  dispatch.set_y(60);
  start.mutable_resources(1)->mutable_contents()->assign(160 * 60 * 8, '\1');
  constexpr size_t kOffset = ((5 * 160) + (21 * 4)) * 8;
  const auto stores_it = [](const Case& candidate) {
    const Expected run = RunReference(candidate);
    return IsValid(candidate, 0) && run.IsConclusive() &&
           candidate.resources(1).contents().size() > kOffset &&
           ReadBits(run.outputs.snapshots(0).resources(1), kOffset, 4) == 0x01010101 + 400521;
  };
  const std::optional<Case> narrowed = Narrow(start, stores_it, {});
  ASSERT_TRUE(narrowed);
  EXPECT_TRUE(stores_it(*narrowed));
  const Dispatch& left = narrowed->commands().rbegin()->dispatch();
  EXPECT_EQ(left.x() * left.y(), 1);
  EXPECT_EQ(narrowed->resources(1).contents().size(), kOffset + 32);
  EXPECT_EQ(std::ranges::count(narrowed->resources(1).contents(), '\1'), 16);
}

}  // namespace
}  // namespace sieve
