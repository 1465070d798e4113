#include "campaign/ruling.h"

#include "cases/text.h"

namespace sieve {

Ruling Blame(const Stage& stage, const Judgement& judgement, std::string message,
             const Artifact& input, const Artifact& output) {
  Ruling ruling =
      MakeRuling({judgement.verdict, Format("{}: {}", StageText(stage), judgement.detail)});
  ruling.blamed = stage;
  ruling.culprits.stages = {stage};
  ruling.input = input;
  ruling.output = output;
  ruling.message = std::move(message);
  return ruling;
}

Ruling RulingOf(const Stage& stage, const StageResult& result, const Artifact& input) {
  const Verdict verdict = result.status() == StageResult::REFUSED       ? Verdict::kRejected
                          : result.status() == StageResult::CRASHED     ? Verdict::kCrash
                          : result.status() == StageResult::HUNG        ? Verdict::kHang
                          : result.status() == StageResult::UNSUPPORTED ? Verdict::kUnsupported
                                                                        : Verdict::kInvalidInput;
  Ruling ruling = Blame(stage, {verdict, result.message()}, result.message(), input);
  ruling.is_misuse = result.status() == StageResult::MISUSED;
  ruling.frames.assign(result.frames().begin(), result.frames().end());
  return ruling;
}

}  // namespace sieve
