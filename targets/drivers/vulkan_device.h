// A logical device, its memory, and the one command buffer that everything goes through.

#ifndef TARGETS_DRIVERS_VULKAN_DEVICE_H_
#define TARGETS_DRIVERS_VULKAN_DEVICE_H_

#include <vulkan/vulkan_core.h>

#include <map>
#include <memory>
#include <string_view>

#include "targets/drivers/driver.h"
#include "targets/drivers/vulkan_features.h"

namespace sieve::vulkan {

// Throws unless the call succeeded.
void Verify(VkResult result, std::string_view call);

class Device {
 public:
  Device(const PhysicalDevice& physical, const Names& enabled);

  const PhysicalDevice& physical() const { return physical_; }
  const VkPhysicalDeviceLimits& limits() const { return physical_.properties.limits; }
  VkDevice handle() const { return device_; }

  // Makes an object with its vkCreate function, and has `owner` call its vkDestroy function.
  template <typename Info, typename Handle>
  Handle Create(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info,
                Cleanups& owner) const {
    Handle made = VK_NULL_HANDLE;
    Verify(create(device_, &info, nullptr, &made), "making an object");
    owner.Add([device = device_, destroy, made] { destroy(device, made, nullptr); });
    return made;
  }

  // These are in the device's own memory, which is theirs until the case ends.
  VkBuffer CreateBuffer(uint64_t size, VkBufferUsageFlags usage, Cleanups& owner);
  VkImage CreateImage(const VkImageCreateInfo& info, Cleanups& owner) const;
  // Of a buffer that was made for that, and keeps what cases/addresses.h promises.
  uint64_t AddressOf(VkBuffer buffer, uint64_t size) const;

  // Host memory that the device can copy to and from. It is good until the next Stage() after a
  // Flush().
  struct Staged {
    VkBuffer buffer;
    uint64_t offset;
    char* bytes;
  };
  Staged Stage(uint64_t size);
  void CollectOnFlush(const Staged& staged, std::string& contents) {
    awaited_.emplace_back(staged.bytes, &contents);
  }

  // For one more command, which will see all that the earlier ones wrote.
  VkCommandBuffer Record();
  // Runs what was recorded, and waits.
  void Flush();
  // Drops what was recorded, at the end of a case.
  void Abandon();
  // How long all that was flushed has run. Zero if the device has no clock.
  double busy_seconds() const { return busy_seconds_; }

 private:
  VkDeviceMemory Allocate(const VkMemoryRequirements& requirements, VkMemoryPropertyFlags required,
                          VkMemoryPropertyFlags preferred, Cleanups& owner) const;
  void Barrier(VkPipelineStageFlags stages, VkAccessFlags access);
  void GrowStaging(uint64_t size);
  double SecondsBetweenTimestamps() const;

  const PhysicalDevice& physical_;
  bool has_addresses_;
  Cleanups cleanups_;
  VkDevice device_ = VK_NULL_HANDLE;
  VkQueue queue_ = VK_NULL_HANDLE;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  VkFence fence_ = VK_NULL_HANDLE;
  uint32_t recorded_ = 0;
  // The command buffer's start and end.
  VkQueryPool timestamps_ = VK_NULL_HANDLE;
  double busy_seconds_ = 0;

  std::unique_ptr<Cleanups> staging_owner_;
  Staged staging_ = {};
  uint64_t staging_size_ = 0;
  std::vector<std::pair<const char*, std::string*>> awaited_;

  // Small buffers share one allocation, since allocating takes a lock of the whole driver. The key
  // is the types of memory that they allow.
  std::map<uint32_t, VkDeviceMemory> pools_;
  uint64_t pool_offset_ = 0;
};

}  // namespace sieve::vulkan

#endif  // TARGETS_DRIVERS_VULKAN_DEVICE_H_
