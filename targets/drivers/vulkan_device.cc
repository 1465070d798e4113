#include "targets/drivers/vulkan_device.h"

#include <algorithm>
#include <array>

#include "cases/addresses.h"
#include "cases/text.h"

namespace sieve::vulkan {
namespace {

constexpr uint32_t kMaxRecorded = 256;
constexpr uint64_t kPoolBytes = 4 << 20;
constexpr uint64_t kSmallestStaging = 1 << 20;
// A multiple of every texel size.
constexpr uint64_t kStagingAlignment = 96;
constexpr VkPipelineStageFlags kStages =
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkAccessFlags kWrites = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
constexpr VkAccessFlags kReads =
    VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_UNIFORM_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT;
constexpr VkBufferUsageFlags kCopied =
    VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;

uint32_t ComputeFamily(VkPhysicalDevice device) {
  uint32_t count = 0;
  vkGetPhysicalDeviceQueueFamilyProperties(device, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families.data());
  for (uint32_t family = 0; family < count; ++family) {
    if ((families[family].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0) return family;
  }
  ThrowUnsupported("the device has no compute queue");
}

}  // namespace

void Verify(VkResult result, std::string_view call) {
  switch (result) {
    case VK_SUCCESS:
      return;
    case VK_ERROR_DEVICE_LOST:
      throw DriverFailure{StageResult::CRASHED, "the device was lost"};
    // These depend on what else the machine is doing.
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_TOO_MANY_OBJECTS:
      ThrowUnsupported(Format("the driver ran out of memory in {}", call));
    default:
      // Only a refused shader says something about the case.
      throw DriverFailure{
          call == "vkCreateComputePipelines" ? StageResult::REFUSED : StageResult::MISUSED,
          Format("{} failed with VkResult {}", call, static_cast<int>(result))};
  }
}

Device::Device(const PhysicalDevice& physical, const Names& enabled)
    : physical_(physical), has_addresses_(enabled.contains("bufferDeviceAddress")) {
  const Enabled chosen = physical.Enable(enabled);
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                         .queueFamilyIndex = ComputeFamily(physical.handle),
                                         .queueCount = 1,
                                         .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = chosen.features.head(),
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queue,
      .enabledExtensionCount = static_cast<uint32_t>(chosen.extensions.size()),
      .ppEnabledExtensionNames = chosen.extensions.data()};
  Verify(vkCreateDevice(physical.handle, &info, nullptr, &device_), "vkCreateDevice");
  cleanups_.Add([device = device_] { vkDestroyDevice(device, nullptr); });
  vkGetDeviceQueue(device_, queue.queueFamilyIndex, 0, &queue_);

  const VkCommandBufferAllocateInfo buffer = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = Create(vkCreateCommandPool, vkDestroyCommandPool,
                            {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                             .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                             .queueFamilyIndex = queue.queueFamilyIndex},
                            cleanups_),
      .commandBufferCount = 1};
  Verify(vkAllocateCommandBuffers(device_, &buffer, &commands_), "vkAllocateCommandBuffers");
  fence_ = Create(vkCreateFence, vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, cleanups_);
  if (limits().timestampComputeAndGraphics == VK_FALSE) return;
  timestamps_ = Create(vkCreateQueryPool, vkDestroyQueryPool,
                       {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                        .queryType = VK_QUERY_TYPE_TIMESTAMP,
                        .queryCount = 2},
                       cleanups_);
}

VkDeviceMemory Device::Allocate(const VkMemoryRequirements& requirements,
                                VkMemoryPropertyFlags required, VkMemoryPropertyFlags preferred,
                                Cleanups& owner) const {
  const VkPhysicalDeviceMemoryProperties& memory = physical_.memory;
  const VkMemoryAllocateFlagsInfo addressable = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                                 nullptr, VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  for (const VkMemoryPropertyFlags wanted : {required | preferred, required}) {
    for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      if ((requirements.memoryTypeBits >> type & 1) == 0) continue;
      if ((memory.memoryTypes[type].propertyFlags & wanted) != wanted) continue;
      return Create(vkAllocateMemory, vkFreeMemory,
                    {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                     has_addresses_ ? &addressable : nullptr, requirements.size, type},
                    owner);
    }
  }
  ThrowUnsupported("the device has no memory of the right type");
}

VkBuffer Device::CreateBuffer(uint64_t size, VkBufferUsageFlags usage, Cleanups& owner) {
  VkBuffer buffer = Create(
      vkCreateBuffer, vkDestroyBuffer,
      {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage | kCopied},
      owner);
  VkMemoryRequirements requirements;
  vkGetBufferMemoryRequirements(device_, buffer, &requirements);
  constexpr VkMemoryPropertyFlags kLocal = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  // Drivers like to start memory at a multiple of 4 GiB, where a buffer with an address must not.
  const uint64_t first = (usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) != 0
                             ? std::max(requirements.alignment, kBufferAlignment)
                             : 0;
  const uint64_t alignment = std::max(requirements.alignment, first);
  const uint64_t offset = std::max((pool_offset_ + alignment - 1) & ~(alignment - 1), first);
  if (offset + requirements.size > kPoolBytes) {
    requirements.size += first;
    Verify(vkBindBufferMemory(device_, buffer, Allocate(requirements, 0, kLocal, owner), first),
           "vkBindBufferMemory");
    return buffer;
  }
  VkDeviceMemory& pool = pools_[requirements.memoryTypeBits];
  if (pool == VK_NULL_HANDLE)
    pool = Allocate({kPoolBytes, 0, requirements.memoryTypeBits}, 0, kLocal, cleanups_);
  pool_offset_ = offset + requirements.size;
  Verify(vkBindBufferMemory(device_, buffer, pool, offset), "vkBindBufferMemory");
  return buffer;
}

uint64_t Device::AddressOf(VkBuffer buffer, uint64_t size) const {
  const VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                          buffer};
  const uint64_t address = vkGetBufferDeviceAddress(device_, &info);
  if (address % kBufferAlignment != 0 || !StaysInOneWindow(address, size)) {
    ThrowUnsupported(
        Format("the driver put a buffer across a multiple of 4 GiB, or at no multiple of {}",
               kBufferAlignment));
  }
  return address;
}

VkImage Device::CreateImage(const VkImageCreateInfo& info, Cleanups& owner) const {
  VkImage image = Create(vkCreateImage, vkDestroyImage, info, owner);
  VkMemoryRequirements requirements;
  vkGetImageMemoryRequirements(device_, image, &requirements);
  VkDeviceMemory memory = Allocate(requirements, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, owner);
  Verify(vkBindImageMemory(device_, image, memory, 0), "vkBindImageMemory");
  return image;
}

// Vulkan promises a coherent memory type for every such buffer, so no range is ever flushed.
void Device::GrowStaging(uint64_t size) {
  staging_size_ = 0;
  staging_owner_ = std::make_unique<Cleanups>();
  staging_.buffer =
      Create(vkCreateBuffer, vkDestroyBuffer,
             {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = kCopied},
             *staging_owner_);
  VkMemoryRequirements requirements;
  vkGetBufferMemoryRequirements(device_, staging_.buffer, &requirements);
  VkDeviceMemory memory = Allocate(
      requirements, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
      VK_MEMORY_PROPERTY_HOST_CACHED_BIT, *staging_owner_);
  Verify(vkBindBufferMemory(device_, staging_.buffer, memory, 0), "vkBindBufferMemory");
  void* mapped = nullptr;
  Verify(vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, &mapped), "vkMapMemory");
  staging_.bytes = static_cast<char*>(mapped);
  staging_size_ = size;
}

Device::Staged Device::Stage(uint64_t size) {
  if (staging_.offset + size >= staging_size_ || recorded_ >= kMaxRecorded) Flush();
  if (size >= staging_size_) GrowStaging(size + kSmallestStaging);
  const Staged staged = {staging_.buffer, staging_.offset, staging_.bytes + staging_.offset};
  staging_.offset += (size + kStagingAlignment - 1) / kStagingAlignment * kStagingAlignment;
  return staged;
}

void Device::Barrier(VkPipelineStageFlags stages, VkAccessFlags access) {
  const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, kWrites, access};
  vkCmdPipelineBarrier(commands_, kStages, stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

VkCommandBuffer Device::Record() {
  if (recorded_ >= kMaxRecorded) Flush();
  if (recorded_++ == 0) {
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                            .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    Verify(vkBeginCommandBuffer(commands_, &begin), "vkBeginCommandBuffer");
    if (timestamps_ != VK_NULL_HANDLE) {
      vkCmdResetQueryPool(commands_, timestamps_, 0, 2);
      vkCmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, timestamps_, 0);
    }
  }
  Barrier(kStages, kReads | kWrites);
  return commands_;
}

double Device::SecondsBetweenTimestamps() const {
  std::array<uint64_t, 2> ticks = {};
  Verify(vkGetQueryPoolResults(device_, timestamps_, 0, 2, sizeof ticks, ticks.data(),
                               sizeof ticks[0], VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
         "vkGetQueryPoolResults");
  // The counter may wrap at fewer than 64 bits.
  if (ticks[1] < ticks[0]) return 0;
  return static_cast<double>(ticks[1] - ticks[0]) * limits().timestampPeriod / 1e9;
}

void Device::Flush() {
  staging_.offset = 0;
  if (std::exchange(recorded_, 0) == 0) return;
  Barrier(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
  if (timestamps_ != VK_NULL_HANDLE)
    vkCmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps_, 1);
  Verify(vkEndCommandBuffer(commands_), "vkEndCommandBuffer");
  const VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .commandBufferCount = 1,
                               .pCommandBuffers = &commands_};
  Verify(vkQueueSubmit(queue_, 1, &submit, fence_), "vkQueueSubmit");
  Verify(vkWaitForFences(device_, 1, &fence_, VK_TRUE, UINT64_MAX), "vkWaitForFences");
  Verify(vkResetFences(device_, 1, &fence_), "vkResetFences");
  if (timestamps_ != VK_NULL_HANDLE) busy_seconds_ += SecondsBetweenTimestamps();
  for (const auto& [bytes, contents] : std::exchange(awaited_, {}))
    std::copy_n(bytes, contents->size(), contents->data());
}

void Device::Abandon() {
  staging_.offset = 0;
  recorded_ = 0;
  awaited_.clear();
  pool_offset_ = 0;
  vkResetCommandBuffer(commands_, 0);
}

}  // namespace sieve::vulkan
