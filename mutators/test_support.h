// Small cases, and the real validator, for the tests of this folder.

#ifndef MUTATORS_TEST_SUPPORT_H_
#define MUTATORS_TEST_SUPPORT_H_

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <spirv-tools/libspirv.hpp>
#include <string>

#include "cases/binary.h"
#include "cases/case.h"
#include "cases/text.h"
#include "mutators/make_case.h"

namespace sieve {

// Empty if the case is valid.
inline std::string Complaint(const Case& checked) {
  if (const Result<> fits = CheckCase(checked); !fits) return fits.error();
  const Module& module = checked.modules(0);
  spv_target_env environment = SPV_ENV_VULKAN_1_1;
  spvParseTargetEnv(EnvironmentName(EnvironmentOf(module)).c_str(), &environment);
  spvtools::SpirvTools tools(environment);
  std::string complaint;
  tools.SetMessageConsumer([&](auto, auto, const auto&, const char* text) { complaint += text; });
  const std::string bytes = EncodeSpirv(module);
  tools.Validate(reinterpret_cast<const uint32_t*>(bytes.data()), bytes.size() / 4);
  return complaint;
}

// A case whose body starts with the buffer's first two words in %a and %b, and may store to %out.
inline Case CaseAround(std::string_view body, uint32_t a, uint32_t b,
                       std::string_view decorations = "", std::string_view capabilities = "") {
  const std::string text = Format(R"(
      OpCapability Shader
      {}
      %glsl = OpExtInstImport "GLSL.std.450"
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main"
      OpExecutionMode %main LocalSize 1 1 1
      OpDecorate %words ArrayStride 4
      OpDecorate %block Block
      OpMemberDecorate %block 0 Offset 0
      OpDecorate %buffer DescriptorSet 0
      OpDecorate %buffer Binding 0
      {}
      %void = OpTypeVoid
      %action = OpTypeFunction %void
      %bool = OpTypeBool
      %float = OpTypeFloat 32
      %uint = OpTypeInt 32 0
      %pair = OpTypeVector %uint 2
      %0u = OpConstant %uint 0
      %1u = OpConstant %uint 1
      %2u = OpConstant %uint 2
      %4u = OpConstant %uint 4
      %words = OpTypeArray %uint %4u
      %block = OpTypeStruct %words
      %to_block = OpTypePointer StorageBuffer %block
      %to_word = OpTypePointer StorageBuffer %uint
      %to_local = OpTypePointer Function %uint
      %buffer = OpVariable %to_block StorageBuffer
      %main = OpFunction %void None %action
      %entry = OpLabel
      %local = OpVariable %to_local Function
      %to_a = OpAccessChain %to_word %buffer %0u %0u
      %to_b = OpAccessChain %to_word %buffer %0u %1u
      %out = OpAccessChain %to_word %buffer %0u %2u
      %a = OpLoad %uint %to_a
      %b = OpLoad %uint %to_b
      {}
      OpReturn
      OpFunctionEnd)",
                                  capabilities, decorations, body);
  std::vector<uint32_t> words;
  EXPECT_TRUE(spvtools::SpirvTools(SPV_ENV_VULKAN_1_1).Assemble(text, &words));
  Case made = NewCase();
  EXPECT_TRUE(DecodeSpirv({reinterpret_cast<const char*>(words.data()), 4 * words.size()},
                          *made.add_modules()));
  words = {a, b, 0, 0};
  made.add_resources()->set_contents(std::string(reinterpret_cast<const char*>(words.data()), 16));
  made.add_pipelines()->add_bindings();
  Dispatch& dispatch = *made.add_commands()->mutable_dispatch();
  dispatch.set_x(1);
  dispatch.set_y(1);
  dispatch.set_z(1);
  EXPECT_EQ(Complaint(made), "");
  return made;
}

inline Case Generated(uint64_t seed, const Profile& profile = {}) {
  Random random(seed);
  return GenerateCase(random, profile);
}

}  // namespace sieve

#endif  // MUTATORS_TEST_SUPPORT_H_
