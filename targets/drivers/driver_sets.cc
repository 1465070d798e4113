#include "targets/drivers/driver_sets.h"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>
#include <filesystem>
#include <vector>

#include "cases/result.h"
#include "cases/strings.h"
#include "cases/text.h"

namespace sieve {
namespace {

using std::filesystem::path;

// Where container runtimes mount NVIDIA's driver.
constexpr std::string_view kNvidiaShare = "/usr/local/nvidia/share";

std::string Variable(const char* name, const char* otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != 0 ? value : otherwise;
}

void SetVariable(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

bool Exists(const path& file) {
  std::error_code ignored;
  return std::filesystem::exists(file, ignored);
}

path FolderOfLibrary(const char* name) {
  void* library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
  link_map* map = nullptr;
  Check(library != nullptr && dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0,
        "the library is linked");
  return std::filesystem::canonical(path(map->l_name).parent_path());
}

// The toolchain and the package both keep drivers' manifests and layers beside their loaders.
path BundledShare() { return FolderOfLibrary("libvulkan.so.1").parent_path() / "share"; }

void ConfigureDrivers() {
  SetVariable("MESA_SHADER_CACHE_DISABLE", "true");
  SetVariable("__GL_SHADER_DISK_CACHE", "0");
  // Workers already fill the cores.
  setenv("LP_NUM_THREADS", "0", 0);
  // For Vulkan too, since NVIDIA's driver starts itself through EGL.
  const std::string vendors = Format(
      "/etc/glvnd/egl_vendor.d:/usr/share/glvnd/egl_vendor.d:{}/glvnd/egl_vendor.d", kNvidiaShare);
  setenv("__EGL_VENDOR_LIBRARY_DIRS", vendors.c_str(), 0);
}

path BundledLavapipe() { return BundledShare() / "vulkan/icd.d/lvp_icd.x86_64.json"; }

std::string SwiftShaderManifest() {
  for (const char* folder : {"/usr/lib/chromium", "/usr/lib/chromium-browser",
                             "/usr/lib64/chromium-browser", "/opt/google/chrome"}) {
    const path manifest = path(folder) / "vk_swiftshader_icd.json";
    if (Exists(manifest)) return manifest;
  }
  return "vk_swiftshader_icd.json is missing";
}

// Mesa's manifest names its library without a path, and our EGL loader would find the bundled one
// first. A library that is loaded already wins over any search.
void PreloadMesa(const path& nearest_folder) {
  const std::string search_path = Variable("LD_LIBRARY_PATH");
  std::vector<path> folders;
  for (const std::string_view folder : SplitAt(search_path, ':')) folders.emplace_back(folder);
  folders.push_back(nearest_folder);
  folders.push_back(nearest_folder / "x86_64-linux-gnu");
  folders.push_back(FolderOfLibrary("libc.so.6"));
  for (const path& folder : folders) {
    if (dlopen((folder / "libEGL_mesa.so.0").c_str(), RTLD_LAZY) != nullptr) return;
  }
}

}  // namespace

void SelectVulkanDrivers(const std::string& set) {
  ConfigureDrivers();
  setenv("VK_LOADER_LAYERS_DISABLE", "~implicit~", 0);
  setenv("VK_ADD_LAYER_PATH", (BundledShare() / "vulkan/explicit_layer.d").c_str(), 0);
  if (set == kSystemDrivers) {
    SetVariable("XDG_DATA_DIRS", Format("{}:/usr/local/share:/usr/share:{}",
                                        Variable("XDG_DATA_DIRS", "/usr/share"), kNvidiaShare));
  } else if (set == kBundledDrivers) {
    SetVariable("VK_DRIVER_FILES", BundledLavapipe());
  } else {
    SetVariable("VK_DRIVER_FILES", set == kSwiftShader ? SwiftShaderManifest() : set);
  }
}

void SelectGlDrivers(const std::string& set) {
  ConfigureDrivers();
  if (set == kSystemDrivers) {
    PreloadMesa("/usr/lib");
  } else if (set == kBundledDrivers) {
    SetVariable("__EGL_VENDOR_LIBRARY_FILENAMES",
                BundledShare() / "glvnd/egl_vendor.d/50_mesa.json");
    // For Zink, which runs GL on a Vulkan driver.
    setenv("VK_DRIVER_FILES", BundledLavapipe().c_str(), 0);
  } else {
    SetVariable("__EGL_VENDOR_LIBRARY_FILENAMES", set);
    PreloadMesa(path(set).parent_path() / "../../../lib");
  }
}

}  // namespace sieve
