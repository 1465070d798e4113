// Vulkan instances, with and without the validation layer, and their devices.

#include <array>
#include <cstring>
#include <mutex>

#include "cases/grammar.h"
#include "cases/strings.h"
#include "cases/text.h"
#include "targets/drivers/vulkan_matrices.h"
#include "targets/drivers/vulkan_needs.h"
#include "targets/drivers/vulkan_run.h"
#include "targets/entry_point.h"
#include "targets/tool.h"

namespace sieve {
namespace vulkan {
namespace {

constexpr const char* kLayer = "VK_LAYER_KHRONOS_validation";
constexpr uint32_t kPrintfBufferBytes = 4 << 20;

bool HasLayer() {
  uint32_t count = 0;
  vkEnumerateInstanceLayerProperties(&count, nullptr);
  std::vector<VkLayerProperties> layers(count);
  vkEnumerateInstanceLayerProperties(&count, layers.data());
  return std::ranges::any_of(layers, [](const VkLayerProperties& layer) {
    return std::strcmp(layer.layerName, kLayer) == 0;
  });
}

// What the layer said. It may speak from a thread of its own.
struct Messages {
  std::mutex mutex;
  std::vector<std::string> printed;
  bool printed_is_whole = true;
  std::vector<std::string> complaints;
};

VkBool32 OnMessage(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT,
                   const VkDebugUtilsMessengerCallbackDataEXT* data, void* context) {
  Messages& messages = *static_cast<Messages*>(context);
  const std::lock_guard lock(messages.mutex);
  const std::string_view id = data->pMessageIdName != nullptr ? data->pMessageIdName : "";
  std::string_view text = data->pMessage;
  if (id.contains("DEBUG-PRINTF") && severity == VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT) {
    constexpr std::string_view kHeading = "DebugPrintf:\n";
    if (const size_t at = text.find(kHeading); at != std::string_view::npos) {
      text.remove_prefix(at + kHeading.size());
    }
    messages.printed.emplace_back(text);
  } else if (severity >= VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT &&
             id != "Loader Message") {
    if (id.contains("DEBUG-PRINTF")) messages.printed_is_whole = false;
    // The layer tells of the features that it turns on for its own use.
    if (!id.contains("Setting")) messages.complaints.push_back(Format("{}: {}", id, text));
  }
  return VK_FALSE;
}

DeviceInfo Describe(const PhysicalDevice& device) {
  DeviceInfo info;
  const VkPhysicalDeviceProperties& properties = device.properties;
  info.set_name(properties.deviceName);
  // lavapipe calls itself llvmpipe, as the GL driver does.
  const bool is_lavapipe = device.driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
  const std::string_view version = device.driver.driverInfo;
  info.set_driver(
      std::string(Trim(Format("{} {}", is_lavapipe ? "lavapipe" : device.driver.driverName,
                              version.substr(0, version.find(" ("))))));
  info.set_api_version(Format("{}.{}.{}", VK_API_VERSION_MAJOR(properties.apiVersion),
                              VK_API_VERSION_MINOR(properties.apiVersion),
                              VK_API_VERSION_PATCH(properties.apiVersion)));
  info.set_is_software(properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU);
  info.set_loop_budget(LoopBudget(info.name()));
  info.set_subgroup_size(device.subgroups.subgroupSize);
  info.set_min_subgroup_size(device.size_control.minSubgroupSize);
  info.set_max_subgroup_size(device.size_control.maxSubgroupSize);
  info.set_has_scalar_layout(device.Has("scalarBlockLayout"));
  for (const auto& [name, option] : device.switches) info.add_features(std::string(name));
  if (device.Has("cooperativeMatrix") && device.Has("computeFullSubgroups")) {
    DescribeMatrixProducts(device.matrix_products, info);
  }
  std::set<uint32_t> capabilities;
  for (const Enabler& enabler : Enablers()) {
    if (!device.Has(enabler.name)) continue;
    if (const grammar::Entry* entry = grammar::OperandKind("Capability").Find(enabler.spirv)) {
      capabilities.insert(entry->value);
    } else if (enabler.spirv.starts_with("SPV_") &&
               !std::ranges::contains(info.extensions(), enabler.spirv)) {
      info.add_extensions(std::string(enabler.spirv));
    }
  }
  info.mutable_capabilities()->Add(capabilities.begin(), capabilities.end());
  return info;
}

class Instance {
 public:
  Instance(bool validates, bool prints) : validates_(validates), prints_(prints) {
    Create();
    uint32_t count = 0;
    vkEnumeratePhysicalDevices(instance_, &count, nullptr);
    std::vector<VkPhysicalDevice> handles(count);
    vkEnumeratePhysicalDevices(instance_, &count, handles.data());
    for (VkPhysicalDevice handle : handles) {
      VkPhysicalDeviceProperties properties;
      vkGetPhysicalDeviceProperties(handle, &properties);
      if (properties.apiVersion >= VK_API_VERSION_1_1) physical_.emplace_back(instance_, handle);
    }
  }

  const std::vector<PhysicalDevice>& physical() const { return physical_; }

  StageResult Run(const Request& request) {
    const uint32_t number = request.device();
    const Case& test_case = request.test_case();
    if (number >= physical_.size()) throw DriverFailure{StageResult::MISUSED, "the device is gone"};
    messages_.printed.clear();
    messages_.printed_is_whole = true;
    Device& device = DeviceFor(physical_[number], test_case);
    const double busy_before = device.busy_seconds();
    StageResult result;
    Outputs& outputs = *result.mutable_outputs();
    outputs = RunOn(device, test_case, request.compile_only());
    result.set_device_seconds(device.busy_seconds() - busy_before);
    const std::lock_guard lock(messages_.mutex);
    const std::vector<std::string> complaints = std::exchange(messages_.complaints, {});
    if (validates_ && !complaints.empty()) {
      throw DriverFailure{StageResult::MISUSED, Join(complaints, "\n")};
    }
    outputs.mutable_printed()->Add(messages_.printed.begin(), messages_.printed.end());
    outputs.set_printed_is_known(prints_ && messages_.printed_is_whole);
    return result;
  }

 private:
  void Create() {
    const VkBool32 validates = validates_;
    const VkBool32 prints = prints_;
    const VkBool32 only_prints = !validates_;
    const VkBool32 off = VK_FALSE;
    const auto setting = [](const char* name, const VkBool32& value) {
      return VkLayerSettingEXT{kLayer, name, VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &value};
    };
    const std::array settings = {
        setting("validate_sync", validates),
        setting("printf_enable", prints),
        setting("printf_only_preset", only_prints),
        setting("printf_verbose", off),
        setting("printf_to_stdout", off),
        setting("enable_message_limit", off),
        setting("check_shaders_caching", off),
        VkLayerSettingEXT{kLayer, "printf_buffer_size", VK_LAYER_SETTING_TYPE_UINT32_EXT, 1,
                          &kPrintfBufferBytes}};
    const VkLayerSettingsCreateInfoEXT layer = {VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT,
                                                nullptr, settings.size(), settings.data()};
    const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .pApplicationName = "spirv-sieve",
                                           .apiVersion = VK_HEADER_VERSION_COMPLETE};
    const uint32_t layers = validates_ || prints_ ? 1 : 0;
    const char* extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                       .pNext = layers != 0 ? &layer : nullptr,
                                       .pApplicationInfo = &application,
                                       .enabledLayerCount = layers,
                                       .ppEnabledLayerNames = &kLayer,
                                       .enabledExtensionCount = layers,
                                       .ppEnabledExtensionNames = &extension};
    const VkResult result = vkCreateInstance(&info, nullptr, &instance_);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER) {
      throw DriverFailure{StageResult::MISUSED,
                          "the Vulkan loader finds no driver that it can load"};
    }
    Verify(result, "vkCreateInstance");
    cleanups_.Add([this] { vkDestroyInstance(instance_, nullptr); });
    if (layers != 0) Listen();
  }

  void Listen() {
    const VkDebugUtilsMessengerCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT |
                       VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = OnMessage,
        .pUserData = &messages_};
    const auto create = reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
        vkGetInstanceProcAddr(instance_, "vkCreateDebugUtilsMessengerEXT"));
    const auto destroy = reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(
        vkGetInstanceProcAddr(instance_, "vkDestroyDebugUtilsMessengerEXT"));
    VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
    Verify(create(instance_, &info, nullptr, &messenger), "vkCreateDebugUtilsMessengerEXT");
    cleanups_.Add([this, destroy, messenger] { destroy(instance_, messenger, nullptr); });
  }

  // What is enabled depends on the case alone, so that a result does not depend on earlier cases.
  Device& DeviceFor(const PhysicalDevice& physical, const Case& test_case) {
    constexpr size_t kMaxDevices = 4;
    Names names = CommonFeatures(physical);
    names.merge(physical.WithoutCore(NeedsOf(test_case, physical)));
    const auto key = std::pair(physical.handle, names);
    if (!devices_.contains(key)) {
      if (devices_.size() == kMaxDevices) devices_.clear();
      devices_.emplace(key, std::make_unique<Device>(physical, names));
    }
    return *devices_.at(key);
  }

  bool validates_;
  bool prints_;
  Messages messages_;
  VkInstance instance_ = VK_NULL_HANDLE;
  Cleanups cleanups_;
  std::vector<PhysicalDevice> physical_;
  std::map<std::pair<VkPhysicalDevice, Names>, std::unique_ptr<Device>> devices_;
};

class VulkanDriver : public Driver {
 public:
  explicit VulkanDriver(bool validates) : validates_(validates) {}

  std::vector<DeviceInfo> ListDevices() override {
    std::vector<DeviceInfo> devices;
    for (const PhysicalDevice& device : InstanceFor(false).physical())
      devices.push_back(Describe(device));
    return devices;
  }

  StageResult Run(const Request& request) override {
    const bool prints = std::ranges::any_of(request.test_case().modules(), Prints);
    StageResult result = InstanceFor(prints && HasLayer()).Run(request);
    if (!prints) result.mutable_outputs()->set_printed_is_known(true);
    return result;
  }

 private:
  // The layer rewrites shaders in order to print, so only those that print go through it.
  Instance& InstanceFor(bool prints) {
    std::unique_ptr<Instance>& instance = instances_[prints ? 1 : 0];
    if (!instance) instance = std::make_unique<Instance>(validates_, prints);
    return *instance;
  }

  bool validates_;
  std::array<std::unique_ptr<Instance>, 2> instances_;
};

}  // namespace
}  // namespace vulkan

std::unique_ptr<Driver> MakeVulkanDriver(bool validate) {
  return std::make_unique<vulkan::VulkanDriver>(validate);
}

}  // namespace sieve
