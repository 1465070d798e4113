// Compiles a case's programs on a GL or GLES device, and runs its commands.

#include <array>

#include "cases/binary.h"
#include "cases/grammar.h"
#include "cases/strings.h"
#include "cases/text.h"
#include "targets/drivers/gl_resources.h"
#include "targets/entry_point.h"

namespace sieve {
namespace gl {
namespace {

[[noreturn]] void ThrowLog(PFNGLGETSHADERINFOLOGPROC get_log, GLuint object) {
  std::array<char, 4096> log = {};
  get_log(object, log.size(), nullptr, log.data());
  throw DriverFailure{StageResult::REFUSED,
                      log[0] != 0 ? log.data() : "the shader was refused, with no log"};
}

void CheckSpirv(const Context& context, const Module& module) {
  if (context.info().capabilities().empty()) ThrowUnsupported("the device lacks GL_ARB_gl_spirv");
  if (module.version() != SpirvVersion(0)) ThrowUnsupported("GL takes only SPIR-V 1.0");
  for (const Instruction& instruction : module.preamble()) {
    if (instruction.opcode() == spv::OpExtension && !context.Has(Text(instruction, 0))) {
      ThrowUnsupported(Format("the device lacks {}", Text(instruction, 0)));
    }
    if (instruction.opcode() == spv::OpCapability &&
        !std::ranges::contains(context.info().capabilities(), Word(instruction, 0))) {
      ThrowUnsupported(Format("the device lacks {}",
                              grammar::OperandKind("Capability").NameOf(Word(instruction, 0))));
    }
  }
  for (const Instruction& global : module.globals()) {
    if (global.opcode() == spv::OpVariable && Word(global, 0) == spv::StorageClassWorkgroup &&
        global.operands_size() > 1) {
      ThrowUnsupported("GL has no initializers for workgroup memory");
    }
  }
  const Index index(module);
  const Instruction* entry = index.FindEntryPoint("main");
  if (entry == nullptr)
    throw DriverFailure{StageResult::MISUSED, "the case was not lowered for GL"};
  const Footprint footprint = FootprintOf(index, Word(*entry, 1), {});
  for (uint32_t axis = 0; axis < 3; ++axis) {
    CheckLimit(footprint.workgroup_size[axis], Integer(GL_MAX_COMPUTE_WORK_GROUP_SIZE, axis),
               "GL_MAX_COMPUTE_WORK_GROUP_SIZE");
  }
  CheckLimit(footprint.Invocations(), Integer(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS),
             "GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS");
  CheckLimit(footprint.shared_bytes, Integer(GL_MAX_COMPUTE_SHARED_MEMORY_SIZE),
             "GL_MAX_COMPUTE_SHARED_MEMORY_SIZE");
}

class GlExecutor : public Executor {
 public:
  GlExecutor(const Context& context, const Case& test_case)
      : context_(context), test_case_(test_case), resources_(test_case) {
    for (const Pipeline& pipeline : test_case.pipelines()) {
      GLuint& program = programs_[pipeline.module()];
      if (program == 0) program = Link(test_case.modules(pipeline.module()));
    }
  }

  void Upload(Storage storage, std::string_view contents) override {
    resources_.Upload(storage, contents);
  }
  void Download(Storage storage, std::string& contents) override {
    resources_.Download(storage, contents);
  }
  void Finish() override {
    SIEVE_GL(Finish)();
    CheckErrors("running the case");
  }

  void Launch(const Dispatch& dispatch, std::string_view /*push_constants*/) override {
    const std::array<uint32_t, 3> counts = {dispatch.x(), dispatch.y(), dispatch.z()};
    for (uint32_t axis = 0; axis < 3; ++axis) {
      CheckLimit(counts[axis], Integer(GL_MAX_COMPUTE_WORK_GROUP_COUNT, axis),
                 "GL_MAX_COMPUTE_WORK_GROUP_COUNT");
    }
    const Pipeline& pipeline = test_case_.pipelines(dispatch.pipeline());
    for (const Binding& binding : pipeline.bindings()) resources_.Bind(binding);
    SIEVE_GL(UseProgram)(programs_.at(pipeline.module()));
    SIEVE_GL(DispatchCompute)(counts[0], counts[1], counts[2]);
    SIEVE_GL(MemoryBarrier)(GL_ALL_BARRIER_BITS);
    SIEVE_GL(UseProgram)(0);
    CheckErrors("a dispatch");
  }

 private:
  GLuint Compile(const Module& module) {
    const GLuint shader = SIEVE_GL(CreateShader)(GL_COMPUTE_SHADER);
    cleanups_.Add([shader] { SIEVE_GL(DeleteShader)(shader); });
    if (module.version() == 0) {
      const char* text = module.source().text().c_str();
      SIEVE_GL(ShaderSource)(shader, 1, &text, nullptr);
      SIEVE_GL(CompileShader)(shader);
    } else {
      CheckSpirv(context_, module);
      const std::string code = EncodeSpirv(module);
      SIEVE_GL(ShaderBinary)(1, &shader, GL_SHADER_BINARY_FORMAT_SPIR_V, code.data(), code.size());
      SIEVE_GL(SpecializeShaderARB)(shader, "main", 0, nullptr, nullptr);
    }
    GLint compiled = GL_FALSE;
    SIEVE_GL(GetShaderiv)(shader, GL_COMPILE_STATUS, &compiled);
    if (compiled == GL_FALSE) ThrowLog(SIEVE_GL(GetShaderInfoLog), shader);
    return shader;
  }

  GLuint Link(const Module& module) {
    const GLuint program = SIEVE_GL(CreateProgram)();
    cleanups_.Add([program] { SIEVE_GL(DeleteProgram)(program); });
    SIEVE_GL(AttachShader)(program, Compile(module));
    SIEVE_GL(LinkProgram)(program);
    GLint linked = GL_FALSE;
    SIEVE_GL(GetProgramiv)(program, GL_LINK_STATUS, &linked);
    if (linked == GL_FALSE) ThrowLog(SIEVE_GL(GetProgramInfoLog), program);
    CheckErrors("making a program");
    return program;
  }

  const Context& context_;
  const Case& test_case_;
  Resources resources_;
  Cleanups cleanups_;
  // By module.
  std::map<uint32_t, GLuint> programs_;
};

class GlDriver : public Driver {
 public:
  explicit GlDriver(bool is_es) : is_es_(is_es) {}

  std::vector<DeviceInfo> ListDevices() override {
    std::vector<DeviceInfo> devices;
    for (const Context& context : Contexts()) devices.push_back(context.info());
    return devices;
  }

  StageResult Run(const Request& request) override {
    const uint32_t device = request.device();
    if (device >= Contexts().size())
      throw DriverFailure{StageResult::MISUSED, "the device is gone"};
    contexts_[device].MakeCurrent();
    // An earlier case that failed may have left one.
    SIEVE_GL(GetError)();
    GlExecutor executor(contexts_[device], request.test_case());
    StageResult result;
    *result.mutable_outputs() =
        request.compile_only() ? Outputs() : RunCommands(request.test_case(), executor);
    return result;
  }

 private:
  const std::vector<Context>& Contexts() {
    if (contexts_.empty()) contexts_ = Context::OpenAll(is_es_);
    return contexts_;
  }

  bool is_es_;
  std::vector<Context> contexts_;
};

}  // namespace
}  // namespace gl

std::unique_ptr<Driver> MakeGlDriver(bool is_es) { return std::make_unique<gl::GlDriver>(is_es); }

}  // namespace sieve
