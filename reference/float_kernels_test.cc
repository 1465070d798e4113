// Ordinary float kernels: they pass on real drivers, and every fault planted in them shows.

#include <spirv/unified1/GLSL.std.450.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "cases/operations.h"
#include "cases/random.h"
#include "cases/scalars.h"
#include "judge/test_support.h"
#include "oracles/outputs.h"
#include "reference/same_run_test.h"

namespace sieve {
namespace {

constexpr std::string_view kFolder = "reference/testdata/kernels";
constexpr uint32_t kGlsl = Operation::kGlsl;
constexpr int kFloatOutputs = 2;
constexpr int kWordOutputs = 3;

constexpr auto kFaults = std::to_array<std::pair<uint32_t, uint32_t>>({
    {spv::OpFAdd, spv::OpFSub},
    {spv::OpFSub, spv::OpFAdd},
    {spv::OpFMul, spv::OpFAdd},
    {spv::OpFMul, spv::OpFDiv},
    {spv::OpFDiv, spv::OpFMul},
    {spv::OpFNegate, spv::OpCopyObject},
    {spv::OpFOrdLessThan, spv::OpFOrdGreaterThan},
    {spv::OpFOrdGreaterThan, spv::OpFOrdLessThan},
    {spv::OpGroupNonUniformFAdd, spv::OpGroupNonUniformFMax},
    {kGlsl + GLSLstd450FMax, kGlsl + GLSLstd450FMin},
    {kGlsl + GLSLstd450Exp, kGlsl + GLSLstd450Exp2},
    {kGlsl + GLSLstd450Log, kGlsl + GLSLstd450Log2},
    {kGlsl + GLSLstd450Sin, kGlsl + GLSLstd450Cos},
    {kGlsl + GLSLstd450Sqrt, kGlsl + GLSLstd450InverseSqrt},
    {kGlsl + GLSLstd450InverseSqrt, kGlsl + GLSLstd450Sqrt},
    {kGlsl + GLSLstd450Floor, kGlsl + GLSLstd450Ceil},
});

std::string TextOf(std::string_view name) {
  std::stringstream text;
  text << std::ifstream(std::filesystem::path(kFolder) / name).rdbuf();
  return text.str();
}

std::vector<std::string> KernelNames() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(kFolder)) {
    if (entry.path().extension() == ".comp") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

Subject Kernel(const std::string& name) {
  Random random(1);
  const auto numbers = [&](int count) {
    std::string text;
    while (count-- > 0)
      text += Format(" {}", (static_cast<int>(random.Below(40001)) - 20000) / 1e4);
    return text;
  };
  const std::string x = numbers(4096);
  std::string bindings;
  for (int binding = 0; binding < 4; ++binding) {
    bindings +=
        Format("BIND BUFFER {} AS storage DESCRIPTOR_SET 0 BINDING {}\n", "xwyu"[binding], binding);
  }
  return Prepared(
      ParseCase(Format(R"(#!amber
SHADER compute s GLSL TARGET_ENV spv1.3
#version 450
{}{}END
BUFFER x DATA_TYPE float DATA{} END
BUFFER w DATA_TYPE float DATA{} END
BUFFER y DATA_TYPE float SIZE 128 FILL 0
BUFFER u DATA_TYPE uint32 SIZE 32 FILL 0
PIPELINE compute p
ATTACH s
{}END
RUN p 1 1 1
)",
                       TextOf("prelude.glsl"), TextOf(name + ".comp"), x, numbers(256), bindings),
                name + ".amber"));
}

// Whether a float moved by 2% of the largest, or a byte of a word by 2% of its range.
bool HasMoved(const Snapshot& right, const Snapshot& wrong) {
  double largest = 0;
  double distance = 0;
  for (size_t at = 0; at < right.resources(kFloatOutputs).size(); at += 4) {
    const double value = FloatValue(ReadBits(right.resources(kFloatOutputs), at, 4), 32);
    const double other = FloatValue(ReadBits(wrong.resources(kFloatOutputs), at, 4), 32);
    largest = std::max(largest, std::abs(value));
    distance = std::isnan(other) ? INFINITY : std::max(distance, std::abs(value - other));
  }
  for (size_t at = 0; at < right.resources(kWordOutputs).size(); ++at) {
    const auto byte = [&](const Snapshot& side) {
      return static_cast<int>(ReadBits(side.resources(kWordOutputs), at, 1));
    };
    if (std::abs(byte(right) - byte(wrong)) > 5) return true;
  }
  return distance > 0.02 * largest;
}

class FloatKernel : public testing::TestWithParam<std::string> {};

TEST_P(FloatKernel, IsComparedInFull) {
  const Judgement said = JudgeCase(Kernel(GetParam()).Expect());
  EXPECT_THAT(said, Is("pass", "bytes written"));
  EXPECT_EQ(said.compared, said.written);
}

TEST_P(FloatKernel, IsTheSameInLockstep) { ExpectSameInLockstep(Kernel(GetParam()).test_case()); }

TEST_P(FloatKernel, PassesOnADriverAfterOptimising) {
  EXPECT_THAT(Judged(Kernel(GetParam()), "spirv-opt -O | vulkan:lavapipe"), Is("pass", ""));
}

TEST_P(FloatKernel, ShowsEveryFaultThatMovesAnOutput) {
  Subject kernel = Kernel(GetParam());
  const Expected& right = kernel.Expect();
  const Index index(kernel.test_case().modules(0));
  Case faulty = kernel.test_case();
  int caught = 0;
  const auto plant = [&](Instruction& instruction, uint32_t code) {
    const Instruction sound = instruction;
    code >= kGlsl ? instruction.mutable_operands(1)->set_literal(code - kGlsl)
                  : instruction.set_opcode(code);
    const Expected wrong = RunReference(faulty);
    instruction = sound;
    if (wrong.finished && !HasMoved(right.outputs.snapshots(0), wrong.outputs.snapshots(0))) return;
    const Judgement judgement = JudgeCompiled(kernel.test_case(), right, wrong);
    EXPECT_TRUE(IsBlamed(judgement.verdict))
        << "%" << sound.result() << " as " << OperationName(code) << ": " << judgement.detail;
    ++caught;
  };
  for (Function& function : *faulty.mutable_modules(0)->mutable_functions()) {
    for (Block& block : *function.mutable_blocks()) {
      for (Instruction& instruction : *block.mutable_instructions()) {
        for (const auto& [from, to] : kFaults) {
          if (OperationCode(index, instruction) == from) plant(instruction, to);
        }
      }
    }
  }
  EXPECT_GT(caught, 0);
  RecordProperty("caught", caught);
}

INSTANTIATE_TEST_SUITE_P(All, FloatKernel, testing::ValuesIn(KernelNames()),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace sieve
