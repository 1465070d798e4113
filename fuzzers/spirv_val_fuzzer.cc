// What is valid by construction must be accepted, and what breaks a rule refused. A valid module
// must also come back unchanged from the disassembler and the assembler.

#include "fuzzers/case_fuzzer.h"
#include "judge/accusation.h"
#include "mutators/make_case.h"
#include "oracles/fingerprint.h"
#include "targets/compilers/disassembler.h"
#include "targets/compilers/libraries.h"

namespace sieve {
namespace {

// The validator is both what prepares a case and what is tested, so it is asked each thing twice.
Response AnswerOnce(const Request& request) {
  static std::string last_request;
  static Response last_response;
  if (std::string bytes = request.SerializeAsString(); bytes != last_request) {
    last_response = AnswerWithLibraries(request);
    last_request = std::move(bytes);
  }
  return last_response;
}

void BreakHalf(Case& mutant, Random& random) {
  if (random.OneIn(2)) mutant = BreakOneRule(mutant, random).value_or(mutant);
}

FuzzerFinding Failed(std::string culprit, Verdict verdict, const std::string& message) {
  return {SignatureOf({.verdict = verdict,
                       .tool = std::move(culprit),
                       .cause = CauseOf(ValidatorStage(), message)}),
          message};
}

std::optional<FuzzerFinding> CheckRoundTrip(const Module& module, Workers& workers) {
  // It holds the generator and the id bound, which the assembler sets anew.
  constexpr size_t kHeaderBytes = 20;
  const Artifact spirv = SpirvArtifact(module);
  const Result<std::string> text = RunDisassembler(spirv);
  if (!text) return Failed("spirv-dis", Verdict::kRejected, text.error());
  Artifact assembly = spirv;
  assembly.set_language(Artifact::ASSEMBLY);
  assembly.set_bytes(*text);
  const StageResult result = workers.Compile(FrontEndFor(Artifact::ASSEMBLY).value(), assembly);
  if (result.status() != StageResult::OK)
    return Failed("spirv-as", Verdict::kRejected, result.message());
  if (result.output().bytes().substr(kHeaderBytes) == spirv.bytes().substr(kHeaderBytes))
    return std::nullopt;
  return Failed("spirv-dis | spirv-as", Verdict::kInvalidOutput, "the module comes back changed");
}

std::optional<FuzzerFinding> CheckValid(Subject& subject, Workers& workers) {
  const Case& test_case = subject.test_case();
  if (!test_case.broken_rule().empty()) return std::nullopt;
  for (const Module& module : test_case.modules()) {
    const std::optional<std::string> why =
        subject.obstacle() ? WhyInvalid(module, workers) : std::nullopt;
    // Only what the mutators made is valid by construction.
    if (why && test_case.origin().mutators().empty()) return std::nullopt;
    if (why) {
      return FuzzerFinding{Failed("spirv-val", Verdict::kVerdictMismatch,
                                  "claims " + CauseOf(ValidatorStage(), *why))
                               .signature,
                           "it refuses a module that is valid by construction: " + *why};
    }
    if (std::optional<FuzzerFinding> finding = CheckRoundTrip(module, workers)) return finding;
  }
  return std::nullopt;
}

}  // namespace

FuzzerPlan PlanFuzzer() {
  return {.target = "spirv-val",
          .workers = {.compilers = AnswerOnce},
          .vary = BreakHalf,
          .check = CheckValid};
}

}  // namespace sieve
