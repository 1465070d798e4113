// The command line. Flags may be added, and never removed or changed.

#include <sched.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <map>

#include "cli/commands.h"
#include "oracles/verdict.h"

namespace sieve {
namespace {

uint32_t Cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

class CommandLine {
 public:
  CommandLine() {
    arguments_.jobs = Cores();
    app_.require_subcommand(1);
    app_.set_version_flag("--version", VersionText);
    app_.footer(
        "Exit status: 2 for wrong usage or bad input, else 1 if there are findings, else 0.");
    DeclareJudging();
    DeclareCapture();
    DeclareFuzzing();
    DeclareFiles();
  }

  int Run(std::vector<std::string> words) {
    // What follows "--" is a command of the user's, whatever it looks like.
    const auto dashes = std::ranges::find(words, "--");
    if (dashes != words.end() && (words[0] == "reduce" || words[0] == "capture")) {
      arguments_.command.assign(dashes + 1, words.end());
      words.erase(dashes, words.end());
    }
    std::ranges::reverse(words);
    try {
      app_.parse(words);
    } catch (const CLI::ParseError& error) {
      if (app_.exit(error) == 0) return kExitClean;
      ListChoices(error);
      return kExitBadInput;
    }
    return commands_[app_.get_subcommands()[0]](arguments_);
  }

 private:
  using Command = int (*)(const Arguments&);

  void ListChoices(const CLI::ParseError& error) {
    std::string choices;
    if (app_.get_subcommands().empty()) {
      for (const CLI::App* command : app_.get_subcommands({})) choices += " " + command->get_name();
      std::cerr << "The commands are:" << choices << "\n";
    } else if (error.get_name() == "ExtrasError") {
      for (const CLI::Option* option : app_.get_subcommands()[0]->get_options()) {
        if (option->nonpositional()) choices += " " + option->get_name();
      }
      std::cerr << "The flags are:" << choices << "\n";
    }
  }

  CLI::App& Add(const std::string& name, Command command, const std::string& summary,
                std::initializer_list<std::string> examples) {
    CLI::App* added = app_.add_subcommand(name, summary);
    std::string footer = "Examples:";
    for (const std::string& example : examples) footer += "\n  spirv-sieve " + name + " " + example;
    added->footer(footer);
    added->get_formatter()->enable_footer_formatting(false);
    commands_[added] = command;
    return *added;
  }

  void AddTargets(CLI::App& command) {
    command
        .add_option("-t,--target", arguments_.targets,
                    "A pipeline, such as 'spirv-opt -O | vulkan'")
        ->allow_extra_args(false);
    AddJobs(command);
    AddTimeout(command);
  }

  void AddJobs(CLI::App& command) {
    command
        .add_option("-j,--jobs", arguments_.jobs,
                    "How many cases to work on at once (default: the cores, and half as many again "
                    "to fuzz a GPU)")
        ->check(CLI::Range(1, 1024))
        ->each([this](const std::string&) { arguments_.has_jobs = true; });
  }

  void AddTimeout(CLI::App& command) {
    AddDuration(
        command, "--timeout", arguments_.timeout,
        "When a stage counts as hung (default: 10s, 30s for a driver, more for large cases)");
  }

  static CLI::Option* AddDuration(CLI::App& command, const std::string& name,
                                  std::optional<double>& seconds, const std::string& help) {
    const std::map<std::string, double> units = {
        {"ms", 0.001}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
    return command.add_option(name, seconds, help)
        ->transform(CLI::AsNumberWithUnit(units))
        ->check(CLI::Range(0.001, 1e9));
  }

  void AddReporting(CLI::App& command) {
    command.add_flag("--json", arguments_.json, "Write one JSON object a line, and nothing else");
    command.add_option("--known", arguments_.known,
                       "Faults that do not count: a folder of findings, or a file with a "
                       "signature or such a folder on each line");
    command
        .add_option("--fail-on", arguments_.fail_on,
                    "Verdicts that also make the exit status 1, as in undefined,inconclusive")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(
            CLI::IsMember(std::vector<std::string>(kVerdictNames.begin(), kVerdictNames.end())));
  }

  void AddTrust(CLI::App& command) {
    command.add_flag("--trust-targets", arguments_.trusts_targets,
                     "Run the programs and drivers that stored files name, whoever wrote them");
  }

  void AddPreprocessing(CLI::App& command) {
    command
        .add_option("-I", arguments_.preprocessing.include_folders,
                    "A folder to search for #include")
        ->allow_extra_args(false)
        ->check(CLI::ExistingDirectory);
    command
        .add_option("-D", arguments_.preprocessing.macros,
                    "NAME or NAME=VALUE: a macro for GLSL and HLSL")
        ->allow_extra_args(false);
  }

  void AddInputs(CLI::App& command) {
    AddPreprocessing(command);
    const std::string group = "Inputs";
    command
        .add_option(
            "--input", arguments_.inputs,
            "NAME=FILE: a bare shader's buffer or image, raw or from NumPy. NAME may be "
            "SET:BINDING, and FILE may be zeros, ones, series, uniform or normal, with :COUNT")
        ->allow_extra_args(false)
        ->group(group);
    command
        .add_option("--push", arguments_.push,
                    "NAME=VALUE of a bare shader's push constant or uniform, or a file with its "
                    "push constants")
        ->allow_extra_args(false)
        ->group(group);
    command
        .add_option("--image-size", arguments_.image_size,
                    "W,H[,D] of a bare shader's images (default: 16,16)")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::PositiveNumber)
        ->group(group);
    command
        .add_option("--dispatch", arguments_.dispatch,
                    "X,Y,Z workgroups for a bare shader (default: 1,1,1)")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::PositiveNumber)
        ->group(group);
    command
        .add_option("--spec", arguments_.specializations,
                    "NAME=VALUE or ID=VALUE of a specialization constant")
        ->allow_extra_args(false)
        ->group(group);
    command
        .add_option("--subgroup-size", arguments_.subgroup_size,
                    "The size to require (default: the device's; 8 on the reference)")
        ->check(CLI::IsMember({1, 2, 4, 8, 16, 32, 64, 128}))
        ->group(group);
    command
        .add_option("--target-env", arguments_.environment,
                    "vulkan1.N, vulkan1.1spv1.4, spv1.N or opengl4.5")
        ->group(group);
  }

  void DeclareJudging() {
    Add("targets", TargetsCommand, "List what is available here, with versions", {""})
        .add_flag("--json", arguments_.json, "Write one JSON object a line");

    CLI::App& run =
        Add("run", RunCommand, "Judge files or folders",
            {"test.amber -t reference -t vulkan",
             "blur.comp --input 0:0=pixels.bin --dispatch 4,4,1 --show",
             "mul.comp -I shaders -DTYPE=float --spec BLOCK=64 --push N=256 --input A=a.npy",
             "sieve-out/findings"});
    run.add_flag("--show", arguments_.show, "Also give the buffers and the printed text");
    run.add_option(
           "--output", arguments_.outputs,
           "NAME=FILE: save a buffer or an image after the run, for NumPy if FILE ends in .npy")
        ->allow_extra_args(false);
    run.add_option("--junit", arguments_.junit, "Also write the verdicts to this JUnit XML file");

    CLI::App& triage = Add(
        "triage", TriageCommand, "Say whose bug a failure is: the shader's, a pass's or a driver's",
        {"failing.amber -t 'spirv-opt -O'", "failing.comp -t vulkan --out reports"});
    triage.add_option("--out", arguments_.out, "Write a bundle for each finding under this folder");
    triage.add_option("--reruns", arguments_.reruns, "How often to rerun a failure (default: 5)")
        ->check(CLI::Range(1, 10000));
    AddDuration(triage, "--time", arguments_.seconds,
                "The longest reduction of one finding (default: 2m)");

    for (CLI::App* command : {&run, &triage}) {
      command
          ->add_option("PATH", arguments_.paths, "Shaders, scripts, findings, or folders of them")
          ->required();
      AddTargets(*command);
      AddReporting(*command);
      AddTrust(*command);
      AddInputs(*command);
    }
  }

  void DeclareCapture() {
    CLI::App& capture = Add(
        "capture", CaptureCommand, "Record an application's compute dispatches, and judge them",
        {"-- ./my-model --prompt hello", "--only 'mul_mat*' --first 10 --out mat -- ./my-model"});
    capture.add_option(
        "--out", arguments_.out,
        "The folder for the cases; an earlier capture there is replaced (default: sieve-capture)");
    capture.add_option("--only", arguments_.only,
                       "Only pipelines whose name holds this shell pattern");
    capture
        .add_option("--first", arguments_.first,
                    "How many dispatches of each pipeline to keep (default: 3)")
        ->check(CLI::PositiveNumber);
    capture
        .add_option("--budget", arguments_.budget_bytes,
                    "The most that one process may record: 500MB, 4GB (default: 1GB)")
        ->transform(CLI::AsSizeValue(false));
    AddJobs(capture);
    AddReporting(capture);
  }

  void DeclareFuzzing() {
    CLI::App& fuzz = Add("fuzz", FuzzCommand, "Make cases, judge them, and reduce what fails",
                         {"--time 10m", "-t '~/build/spirv-opt' --time 1h --known known.txt",
                          "shaders/ -t vulkan --cases 5000"});
    AddTargets(fuzz);
    AddReporting(fuzz);
    AddDuration(fuzz, "--time", arguments_.seconds,
                "How long to run: 60s, 10m, 8h (default: until Ctrl-C)");
    fuzz.add_option("--cases", arguments_.cases, "Stop once the campaign has this many cases")
        ->check(CLI::NonNegativeNumber);
    fuzz.add_option("--out", arguments_.out,
                    "The campaign's folder; one that exists is resumed (default: sieve-out)");
    fuzz.add_option("--shard", arguments_.shard,
                    "I/N: be shard I of N, counting from 0, with cases and a folder of its own");

    CLI::App& generate =
        Add("generate", GenerateCommand, "Write cases without judging them",
            {"--cases 100 --out cases", "--cases 1000 --seed 7 --format spv --out modules"});
    for (CLI::App* maker : {&fuzz, &generate}) {
      maker
          ->add_option("--instructions", arguments_.instructions,
                       "The size of fresh cases (default: each draws its own)")
          ->check(CLI::Range(50, 50'000));
      maker
          ->add_option("--programs", arguments_.program_percent,
                       "How many cases in a hundred are GLSL programs (default: by the target or "
                       "the format)")
          ->check(CLI::Range(0, 100));
    }
    generate.add_option("--cases", arguments_.cases, "How many")
        ->required()
        ->check(CLI::NonNegativeNumber);
    generate.add_option("--out", arguments_.out, "The folder to write them to")->required();
    generate.add_option("--format", arguments_.format, "Their extension (default: amber)")
        ->check(CLI::IsMember({"amber", "comp", "spv", "spvasm", "textproto", "sieve"}));

    for (CLI::App* command : {&fuzz, &generate}) {
      AddPreprocessing(*command);
      command->add_option("SEED", arguments_.paths,
                          "Files and folders to mutate (default: the built-in seeds)");
      command->add_option("--seed", arguments_.seed, "The number that fixes the cases")
          ->check(CLI::NonNegativeNumber);
    }
  }

  void DeclareFiles() {
    CLI::App& reduce =
        Add("reduce", ReduceCommand, "Shrink a failing case, keeping it valid and defined",
            {"big.amber -o small.amber -t 'spirv-opt -O'",
             "big.spv -o small.spv -- ./still-crashes.sh"});
    AddTargets(reduce);
    AddTrust(reduce);
    AddDuration(reduce, "--time", arguments_.seconds, "Stop after this long, with the best so far");
    CLI::App& convert = Add("convert", ConvertCommand, "Write a case in another format",
                            {"test.vkscript -o test.amber", "shader.comp.out -o shader.spv"});
    for (CLI::App* command : {&reduce, &convert}) {
      command->add_option("FILE", arguments_.paths, "Any readable case")->required()->expected(1);
      command
          ->add_option("-o,--output", arguments_.out,
                       "Ends in .spv, .spvasm, .amber, .textproto or .sieve")
          ->required();
      AddInputs(*command);
    }

    CLI::App& report = Add(
        "report", ReportCommand, "Merge or compare campaigns, as text, HTML, SARIF or JUnit",
        {"sieve-out", "monday tuesday --html report.html --sarif report.sarif --junit report.xml",
         "tonight --baseline last-night --html changes.html",
         "--baseline sieve-out -t '~/new-release/spirv-opt'"});
    report.add_option("DIR", arguments_.paths, "Folders that fuzz, triage or capture wrote");
    report.add_option("--html", arguments_.html, "Write one self-contained page to this file");
    report.add_option("--sarif", arguments_.sarif, "Write the findings to this SARIF 2.1.0 file");
    report.add_option("--junit", arguments_.junit, "Write the findings to this JUnit XML file");
    report
        .add_option("--baseline", arguments_.baselines,
                    "An earlier campaign to compare with. Its findings that DIR lacks are run "
                    "again, and only new ones fail the command")
        ->allow_extra_args(false);
    report
        .add_option("-t,--target", arguments_.targets,
                    "The release to run those on (default: the targets of DIR)")
        ->allow_extra_args(false);
    AddTimeout(report);
    AddReporting(report);
    AddTrust(report);
  }

  CLI::App app_{"Finds wrong code in SPIR-V compilers and GPU drivers.", "spirv-sieve"};
  Arguments arguments_;
  std::map<const CLI::App*, Command> commands_;
};

}  // namespace
}  // namespace sieve

int main(int argc, char** argv) {
  return sieve::WithCheckedOutput(
      [&] { return sieve::CommandLine().Run({argv + 1, argv + argc}); });
}
