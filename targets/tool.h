// All that the rest of the program may know about a compiler, a validator or a back end. Each tool
// is a file in targets/tools/ and a line in the list there. No other code asks which tool it has.

#ifndef TARGETS_TOOL_H_
#define TARGETS_TOOL_H_

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cases/random.h"
#include "cases/result.h"
#include "targets/flags.h"
#include "targets/wording.h"
#include "targets/worker.pb.h"

namespace sieve {

struct Intake;

// A language, and for GLSL the variety of it.
struct Dialect {
  Artifact::Language language = Artifact::SPIRV;
  Api api = VULKAN;
  uint32_t version = 0;
};

// Says why, if there is anything to say.
using Reason = std::optional<std::string>;

// The built-in validator's verdict.
using ValidityCheck = std::function<bool(const Artifact& spirv)>;

// What a tool's complaint about a person's source comes down to.
struct SourceComplaint {
  // Another version of SPIR-V may do.
  bool is_about_version = false;
  // The source is right, but asks for more than the tool or plain Vulkan has.
  bool is_about_support = false;
};

class Tool {
 public:
  enum class Role : uint8_t { kCompiler, kValidator, kDriver, kReference };

  struct Facts {
    // In a target.
    std::string_view name;
    Role role = Role::kCompiler;
    // Where its flags say nothing else: see Takes.
    Artifact::Language takes = Artifact::SPIRV;
    // Of the stock program, where that differs.
    std::string_view program;
    // Makes the program print its version.
    std::string_view version_flag;
    // Makes it print what ReleaseYear reads, where its version does not tell.
    std::string_view dating_flag;
    // The worker program that holds its library or driver. Without one, a compiler is only ever a
    // program of the user's.
    std::string_view worker;
    // Gives it a worker of its own, which the other tools' crashes do not end.
    bool is_slow_to_start = false;
    // How many times the usual allowance it may take.
    double patience = 1;
    // It compiles a case's source or a translator's text, and is no target by itself.
    bool is_only_for_source = false;
    // It lacks much of its language, so its failure on a translator's text blames nobody.
    bool is_partial = false;
    // It finds what a source imports beside that file, so the file must stay where it is.
    bool reads_in_place = false;
    // Makes a front end record source lines.
    std::string_view lines_flag;
    // The rest is for drivers.
    Api api = VULKAN;
    // What a person installs to get one: "Vulkan", "EGL".
    std::string_view loader;
    // A back end whose drivers hold the same compiler. A fault that shows on both goes by that one.
    std::string_view twin;
  };

  explicit Tool(const Facts& facts) : facts_(facts) {}
  virtual ~Tool() = default;

  const Facts& facts() const { return facts_; }

  // ---- Languages ----

  virtual Artifact::Language Takes(const Stage& stage) const;
  // The stage, changed so that it takes this language. Nothing if it cannot.
  virtual std::optional<Stage> Taking(Stage stage, Artifact::Language language) const;
  virtual Dialect Gives(const Stage& stage) const;
  // The stage with flags added that make it give this dialect. Nothing if it cannot.
  virtual std::optional<Stage> Giving(Stage stage, const Dialect& dialect) const;
  // What compiles its text back to SPIR-V, if anything here does.
  virtual std::optional<Stage> ReaderOf(const Stage& stage) const;
  // Whether it gives SPIR-V, or text that has a reader.
  bool GivesRunnableText(const Stage& stage) const;
  // For a stage that takes SPIR-V: an equivalent case that its output can stand in, as in
  // targets/gl_lowering.h. The error says why there is none.
  virtual Result<Case> Lower(const Stage& stage, const Case& input) const;

  // ---- Flags ----

  // Adds what the input implies, such as its environment, wherever the stage's flags say nothing.
  virtual void CompleteFlags(Stage& stage, const Artifact& input) const;
  // Draws what the stage leaves open. `wanted` is what the next stage takes, if that is text.
  // With `may_be_unrunnable`, the output is not needed.
  virtual void DrawFlags(Stage& stage, Random& random, const std::optional<Dialect>& wanted,
                         bool may_be_unrunnable) const;
  // The flags that say what its input means, or which input is valid. The built-in front end or
  // validator gets them too.
  virtual Flags InputFlags(const Stage& stage) const;
  // The stock program's, for a stage whose flags are complete.
  virtual Flags Arguments(const Stage& stage, const std::string& input_path,
                          const std::string& output_path) const;

  // ---- Passes, for a tool whose flags are a list of them ----

  virtual bool HasPasses() const { return false; }
  // The stage's flags, one word each.
  virtual Flags Words(const Stage& stage) const;
  // The name of the pass that a word runs, without any argument. Empty for an option.
  virtual std::string PassName(std::string_view word) const;
  // Whether the word stands for a list of passes.
  virtual bool IsMacro(std::string_view word) const;
  // That list, from what the program prints for --help.
  virtual Flags PassesInHelp(std::string_view help, std::string_view macro) const;
  // A pass that shares this one's code and does nothing else. Their common faults go by that one.
  virtual std::string PlainerPass(std::string_view word) const;

  // ---- What it keeps ----

  // The traits (targets/traits.h) that it takes, if it does not take all. Cases are made to fit,
  // and others are unsupported. Of a stage that takes text, these are of the SPIR-V that the text
  // stands for.
  virtual const Intake* IntakeOf(const Stage& stage) const;
  // The year of a release, from its version or from what Facts::dating_flag printed, or zero.
  virtual uint32_t ReleaseYear(std::string_view said) const;
  // Why, beyond its intake, nothing that the stage does with this module of the case would be a
  // finding. What depends on a device shows only when the stage runs.
  virtual Reason WhyUnsupported(const Stage& stage, const Case& input, const Module& module) const;
  // Capabilities that are not for it, whatever a device says.
  virtual std::span<const uint32_t> AvoidedCapabilities() const { return {}; }

  // ---- Devices ----

  // Puts an equivalent case that the device takes in place of this one, or says why there is none.
  virtual Reason Fit(Case& test_case, const DeviceInfo& device,
                     const ValidityCheck& is_valid) const;
  // A driver without a worker has no devices: each case says what stands in for one, and gives the
  // results.
  virtual void DescribeFor(const Case& test_case, DeviceInfo& device) const;
  virtual StageResult Answer(const Case& test_case) const;
  // For a device that no loader lists: the set of drivers that the text names, and what to say if
  // it is missing.
  struct HiddenDrivers {
    std::string set;
    std::string advice;
  };
  virtual std::optional<HiddenDrivers> FindHiddenDrivers(std::string_view device) const;

  // ---- What it says ----

  // For a stage with complete flags that reported an error: REFUSED, UNSUPPORTED or MISUSED.
  virtual StageResult::Status ReadRefusal(const Stage& stage, std::string_view printed) const;
  // For one that reported none. The output has its bytes and language and the input's environment,
  // which this corrects. The reason is a limit that shows only in the output.
  virtual Reason ReadOutput(const Stage& stage, const Artifact& input, Artifact& output) const;
  // Whether a program that was misused complains of a flag that CompleteFlags added, and so is only
  // too old for the input.
  virtual bool IsTooOld(const Stage& given, std::string_view printed) const;
  // Whether a line of its complaint about a source says nothing.
  virtual bool IsNoise(std::string_view line) const;
  virtual SourceComplaint ReadComplaint(std::string_view message) const;
  // What makes its messages the same for one cause, beyond what NormalizeMessage does for all.
  virtual const Rewrites& rewrites() const;

 private:
  const Facts facts_;
};

// In the order of the list. The first that can do a job is the one that is implied for it.
std::span<const Tool* const> Tools();

// For a tool that is defined outside targets/tools/. Call it before any thread starts.
void AddTool(const Tool& tool);

// Null if there is none of that name.
const Tool* FindTool(std::string_view name);

// A stage without a name is a program that we know nothing about.
const Tool& ToolOf(const Stage& stage);

// A built-in stage.
Stage MakeStage(const Tool& tool, const Flags& flags = {});

// The implied stages. Those that are optional may need a program that this machine lacks.
Stage ReferenceStage();
Stage ValidatorStage(const Flags& flags = {});
Stage OptimizerStage(const Flags& flags = {});
std::optional<Stage> FrontEndFor(Artifact::Language language);
std::optional<Stage> FindTranslator(const Dialect& dialect);
// For a dialect that some tool gives.
Stage TranslatorTo(const Dialect& dialect);

// "spirv-opt", "vulkan". Of an unknown program, its file name.
std::string ToolName(const Stage& stage);

bool IsDriver(const Stage& stage);
bool IsValidator(const Stage& stage);

// A driver or the reference.
bool IsBackEnd(const Stage& stage);

// A compiler or validator that we link.
bool IsBuiltIn(const Tool& tool);

// The text that a driver takes on this device. Nothing for one that takes SPIR-V alone.
std::optional<Dialect> TextFor(const DeviceInfo& device);

// The iterations after which a device of this name silently leaves loops, or zero.
uint32_t LoopBudget(std::string_view device_name);

// By Tool::IntakeOf and Tool::WhyUnsupported, for every compiled module. The stage should be Dated.
Reason WhyUnsupported(const Stage& stage, const Case& input);

// The stage with every flag that it is run with.
Stage CompleteFlags(const Stage& stage, const Artifact& input);

// The command line of the stock program, for a stage whose flags are complete.
Flags StockCommand(const Stage& stage, const std::string& input_path,
                   const std::string& output_path);

}  // namespace sieve

#endif  // TARGETS_TOOL_H_
