// A Vulkan driver with planted faults, for tests. It passes all on to the one that $REAL_DRIVER
// names, but compiles an exclusive or as an or, and aborts on a module that reverses bits. If
// $ONLY_SINES is set, its one fault is to take a cosine for each sine.

#include <dlfcn.h>
#include <spirv/unified1/GLSL.std.450.h>
#include <vulkan/vk_icd.h>

#include <cstdlib>
#include <spirv/unified1/spirv.hpp>
#include <string_view>
#include <vector>

namespace {

PFN_vkGetDeviceProcAddr real_device_function;
PFN_vkCreateShaderModule real_create_module;
PFN_vkCreateComputePipelines real_create_pipelines;
bool has_seen_reversal;

template <typename Function>
Function Real(const char* name) {
  static void* const kDriver = dlopen(std::getenv("REAL_DRIVER"), RTLD_NOW);
  return reinterpret_cast<Function>(dlsym(kDriver, name));
}

void Spoil(uint32_t* instruction) {
  const uint32_t opcode = instruction[0] & spv::OpCodeMask;
  if (std::getenv("ONLY_SINES") != nullptr) {
    if (opcode == spv::OpExtInst && instruction[4] == GLSLstd450Sin) instruction[4] = GLSLstd450Cos;
    return;
  }
  has_seen_reversal |= opcode == spv::OpBitReverse;
  if (opcode == spv::OpBitwiseXor) instruction[0] ^= spv::OpBitwiseXor ^ spv::OpBitwiseOr;
}

VkResult CreateModule(VkDevice device, const VkShaderModuleCreateInfo* info,
                      const VkAllocationCallbacks* allocator, VkShaderModule* made) {
  std::vector<uint32_t> code(info->pCode, info->pCode + (info->codeSize / 4));
  for (size_t at = 5; at < code.size(); at += code[at] >> spv::WordCountShift) Spoil(&code[at]);
  VkShaderModuleCreateInfo changed = *info;
  changed.pCode = code.data();
  return real_create_module(device, &changed, allocator, made);
}

VkResult CreatePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                         const VkComputePipelineCreateInfo* infos,
                         const VkAllocationCallbacks* allocator, VkPipeline* made) {
  if (has_seen_reversal) std::abort();
  return real_create_pipelines(device, cache, count, infos, allocator, made);
}

template <typename Function>
PFN_vkVoidFunction Swap(Function ours, PFN_vkVoidFunction theirs, Function& kept) {
  kept = reinterpret_cast<Function>(theirs);
  return reinterpret_cast<PFN_vkVoidFunction>(ours);
}

PFN_vkVoidFunction DeviceFunction(VkDevice device, const char* name) {
  const PFN_vkVoidFunction real = real_device_function(device, name);
  if (name == std::string_view("vkCreateShaderModule"))
    return Swap(CreateModule, real, real_create_module);
  if (name == std::string_view("vkCreateComputePipelines"))
    return Swap(CreatePipelines, real, real_create_pipelines);
  return name == std::string_view("vkGetDeviceProcAddr")
             ? reinterpret_cast<PFN_vkVoidFunction>(DeviceFunction)
             : real;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the loader looks these up.
extern "C" VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t* version) {
  return Real<PFN_vk_icdNegotiateLoaderICDInterfaceVersion>(__func__)(version);
}

extern "C" PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char* name) {
  const PFN_vkVoidFunction real = Real<PFN_vk_icdGetInstanceProcAddr>(__func__)(instance, name);
  if (name == std::string_view("vk_icdGetInstanceProcAddr"))
    return reinterpret_cast<PFN_vkVoidFunction>(vk_icdGetInstanceProcAddr);
  return real != nullptr && name == std::string_view("vkGetDeviceProcAddr")
             ? Swap(DeviceFunction, real, real_device_function)
             : real;
}
// NOLINTEND(readability-identifier-naming)
