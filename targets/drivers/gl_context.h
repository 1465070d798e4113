// A GL or GLES context on an EGL device, with no surface.

#ifndef TARGETS_DRIVERS_GL_CONTEXT_H_
#define TARGETS_DRIVERS_GL_CONTEXT_H_

#include <EGL/egl.h>
// For the functions' types; none is linked.
#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "targets/worker.pb.h"

// Calls a GL function, which has the same name and type in GLES: SIEVE_GL(Finish)(). EGL's loader
// sends it to the current context's driver.
#define SIEVE_GL(name)                                                        \
  ([] {                                                                       \
    static const auto kFunction =                                             \
        reinterpret_cast<decltype(&gl##name)>(eglGetProcAddress("gl" #name)); \
    return kFunction;                                                         \
  }())

namespace sieve::gl {

class Context {
 public:
  // One for each device that has compute shaders. They last as long as the process.
  static std::vector<Context> OpenAll(bool is_es);

  void MakeCurrent() const;
  bool Has(std::string_view extension) const { return extensions_.contains(extension); }
  const DeviceInfo& info() const { return info_; }

 private:
  bool Open(void* device, bool is_es);
  bool StandInForEs();
  void Describe();

  EGLDisplay display_ = EGL_NO_DISPLAY;
  EGLContext context_ = EGL_NO_CONTEXT;
  // GL's and SPIR-V's.
  std::set<std::string, std::less<>> extensions_;
  DeviceInfo info_;
};

// These use the current context.
int64_t Integer(GLenum name);
int64_t Integer(GLenum name, uint32_t index);
// Throws if GL has noted an error since the last call. `doing` is "making a texture", say.
void CheckErrors(std::string_view doing);

}  // namespace sieve::gl

#endif  // TARGETS_DRIVERS_GL_CONTEXT_H_
