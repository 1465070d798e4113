#include "cli/judge_files.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>

#include "cases/case.h"
#include "cases/scalars.h"
#include "cases/strings.h"
#include "cases/text.h"
#include "formats/files.h"
#include "formats/read.h"
#include "formats/write.h"
#include "judge/judge.h"
#include "reference/crew.h"
#include "reports/junit.h"
#include "targets/trust.h"

namespace sieve {
namespace {

constexpr size_t kMaxValuesShown = 256;
constexpr uint32_t kWorkgroupsOfProgress = 16;

struct Judged {
  Row row;
  // For --show.
  std::vector<std::string> shown;
};

std::string ValuesText(std::string_view bytes, ScalarType type) {
  const uint32_t size = ByteSize(type);
  std::string text;
  for (size_t element = 0; element < std::min(bytes.size() / size, kMaxValuesShown); ++element) {
    text += " " + ScalarText(type, ReadBits(bytes, element * size, size));
  }
  return bytes.size() / size > kMaxValuesShown ? text + " ... (--json gives all)" : text;
}

void Show(const Case& test_case, const Outputs& outputs, Judged& judged) {
  std::map<std::string, std::string> lines;
  for (const Pipeline& pipeline : test_case.pipelines()) {
    for (const Binding& binding : pipeline.bindings()) {
      if (binding.kind() >= Binding::SAMPLER) continue;
      const auto resource = static_cast<int>(binding.resource());
      const ByteRange range = BoundRange(test_case, binding);
      const std::string name =
          Format("{}:{}{}", binding.set(), binding.binding(),
                 binding.element() == 0 ? "" : Format("[{}]", binding.element()));
      const std::string bytes =
          outputs.snapshots().rbegin()->resources(resource).substr(range.offset, range.size);
      lines[name] = name + ValuesText(bytes, test_case.resources(resource).element_type());
      (*judged.row.buffers)[name] = bytes;
    }
  }
  judged.shown.assign_range(std::views::values(lines));
  judged.row.printed.assign(outputs.printed().begin(), outputs.printed().end());
  for (const std::string& line : outputs.printed()) judged.shown.push_back("printed: " + line);
}

class FileJudge {
 public:
  FileJudge(const Arguments& arguments, const FileHooks& hooks, Inputs inputs, Known known)
      : arguments_(arguments),
        hooks_(hooks),
        inputs_(std::move(inputs)),
        known_(std::move(known)) {}

  int Run() {
    if (!arguments_.targets.empty() && !Targets()) return Fail(Targets().error());
    const std::vector<std::string> files = FindCaseFiles(arguments_.paths);
    if (!arguments_.outputs.empty() && (files.size() != 1 || arguments_.targets.size() != 1))
      return Fail("--output takes one case and one -t");
    if (files.empty()) Tell("There are no cases under " + Join(arguments_.paths, ", "));
    std::atomic<size_t> next = 0;
    std::vector<std::jthread> jobs;
    const size_t count = std::min<size_t>(arguments_.jobs, files.size());
    while (jobs.size() < count) {
      jobs.emplace_back([&] {
        // The jobs that have no file of their own help the reference.
        const Crew crew(arguments_.jobs / count,
                        [this, next = DeadlineAfter(1)](uint32_t done, uint32_t all) mutable {
                          if (std::chrono::steady_clock::now() < next) return;
                          next = DeadlineAfter(0.25);
                          ShowProgress(done, all);
                        });
        Workers workers(WorkerOptionsOf(arguments_));
        for (size_t file = next++; file < files.size(); file = next++) {
          if (!Publish(file, JudgeFile(files[file], workers))) return;
        }
      });
    }
    jobs.clear();
    if (misuse_) return Fail(*misuse_);
    if (!arguments_.junit.empty()) {
      if (auto written = WriteFile(arguments_.junit, JunitText(rows_, fail_on_)); !written)
        return Fail(written.error());
    }
    return Conclude();
  }

 private:
  // Looking for devices takes time, which replaying findings need not spend.
  const Result<std::vector<NamedTarget>>& Targets() {
    std::call_once(has_targets_, [&] { targets_ = TargetsOf(arguments_); });
    return targets_;
  }

  Result<std::vector<Judged>> JudgeFile(const std::string& path, Workers& workers) {
    Result<Case> read = ReadCase(path, arguments_.preprocessing);
    std::vector<NamedTarget> targets;
    if (read && arguments_.targets.empty() && !read->target().empty()) {
      const std::string name = read->target();
      const Result<Target> own = ParseStoredTarget(name, arguments_.trusts_targets);
      targets = {{name, own.value_or(Target())}};
      if (!own) read = Error(Format("{}: its target cannot run here: {}", path, own.error()));
    } else {
      targets = *Targets();
    }
    // By how a target reads its input.
    std::map<std::string, Subject> subjects;
    std::vector<Judged> all;
    for (const auto& [name, open_target, takes_only_own] : targets) {
      Judged& judged = all.emplace_back(Row{.path = path, .target = name});
      if (arguments_.show) judged.row.buffers.emplace();
      if (!read) {
        judged.row.judgement = {Verdict::kInvalidInput, read.error()};
        continue;
      }
      const std::string reading = ReadingOf(open_target);
      if (!subjects.contains(reading)) {
        // A case of real size is not copied for its only target.
        subjects.emplace(reading,
                         Subject::Prepare(targets.size() == 1 ? std::exchange(*read, {}) : *read,
                                          workers, inputs_, SourceOptionsOf(open_target)));
      }
      Subject& subject = subjects.at(reading);
      const Target target = ChooseFlagsFor(subject.test_case(), open_target, workers);
      const Trial trial = JudgeThoroughly(subject, target, workers);
      if (trial.is_misuse && !arguments_.targets.empty()) return Error(trial.detail);
      judged.row.judgement = static_cast<const Judgement&>(trial);
      judged.row.is_complete = trial.is_complete;
      judged.row.expectations_held = trial.expectations_held;
      if (arguments_.show && trial.outputs) Show(subject.test_case(), *trial.outputs, judged);
      if (!arguments_.outputs.empty() && trial.outputs) {
        const Result<> saved = SaveOutputs(arguments_, subject.test_case(), *trial.outputs);
        if (!saved) return Error(saved.error());
      } else if (!arguments_.outputs.empty()) {
        Tell("--output: the target gave no outputs, so nothing was saved");
      }
      if (!trial.fault) continue;
      hooks_.investigate(*trial.fault, workers, judged.row);
      judged.row.is_known = judged.row.fingerprint && known_.Mutes(*judged.row.fingerprint);
    }
    return all;
  }

  void ShowProgress(uint32_t done, uint32_t all) {
    const std::scoped_lock lock(mutex_);
    if (all >= kWorkgroupsOfProgress)
      ShowStatus(Format("The reference has run {} of {} workgroups", done, all));
  }

  // Whether to go on.
  bool Publish(size_t file, Result<std::vector<Judged>> all) {
    const std::scoped_lock lock(mutex_);
    if (!all && !misuse_) misuse_ = all.error();
    if (misuse_) return false;
    waiting_[file] = *std::move(all);
    while (auto ready = waiting_.extract(published_)) {
      ++published_;
      for (Judged& judged : ready.mapped()) {
        arguments_.json ? Say(JsonLine(judged.row)) : SayInWords(judged);
        judged.row.buffers.reset();
        rows_.push_back(std::move(judged.row));
      }
    }
    return true;
  }

  void SayInWords(const Judged& judged) const {
    const Row& row = judged.row;
    if (hooks_.take) return hooks_.take(row);
    const Verdict verdict = row.judgement.verdict;
    const Tone tone = Fails(row, fail_on_)        ? Tone::kBad
                      : verdict == Verdict::kPass ? Tone::kGood
                                                  : Tone::kNeutral;
    SayLabelled(Format("{:<14}", VerdictName(verdict)), tone,
                Format(" {} [{}]{}", row.path, row.target, row.is_known ? " (known)" : ""));
    for (const std::string_view line : SplitAt(row.judgement.detail, '\n'))
      Say(Format("    {}", line));
    for (const std::string& line : judged.shown) Say("    " + line);
    if (hooks_.explain) hooks_.explain(row);
  }

  int Conclude() const {
    int status = kExitClean;
    std::map<Verdict, size_t> counts;
    for (const Row& row : rows_) {
      const Verdict verdict = row.judgement.verdict;
      ++counts[verdict];
      if (Fails(row, fail_on_)) {
        status = std::max(status, kExitFindings);
      } else if (verdict == Verdict::kInvalidInput || verdict == Verdict::kBadExpectation) {
        status = kExitBadInput;
      }
    }
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [verdict, count] : counts)
      parts.push_back(Format("{} {}", count, VerdictName(verdict)));
    if (!arguments_.json && !hooks_.take && rows_.size() > 1) Say("\n" + Join(parts, ", "));
    return status;
  }

  const Arguments& arguments_;
  const FileHooks& hooks_;
  const Inputs inputs_;
  const Known known_;
  const FailOn fail_on_ = FailOnOf(arguments_);
  std::once_flag has_targets_;
  Result<std::vector<NamedTarget>> targets_;

  std::mutex mutex_;
  std::map<size_t, std::vector<Judged>> waiting_;
  size_t published_ = 0;
  std::vector<Row> rows_;
  std::optional<std::string> misuse_;
};

}  // namespace

int JudgeFiles(const Arguments& arguments, const FileHooks& hooks) {
  Result<Inputs> inputs = InputsOf(arguments);
  if (!inputs) return Fail(inputs.error());
  Result<Known> known = KnownSignatures(arguments);
  if (!known) return Fail(known.error());
  return FileJudge(arguments, hooks, *std::move(inputs), *std::move(known)).Run();
}

}  // namespace sieve
