#include "reports/records.h"

#include <algorithm>

#include "cases/case.h"
#include "reports/json.h"
#include "reports/plain_text.h"

namespace sieve {

// NOLINTBEGIN(readability-identifier-naming): the library looks these names up.
NLOHMANN_JSON_SERIALIZE_ENUM(Condition::Kind, {{Condition::Kind::kShape, "shape"},
                                               {Condition::Kind::kOperation, "operation"},
                                               {Condition::Kind::kOddity, "oddity"},
                                               {Condition::Kind::kHint, "hint"}})

static void to_json(Json& json, const Condition& condition) {
  json = {{"kind", condition.kind}, {"name", condition.name}, {"qualities", Json::array()}};
  if (condition.width != 0) json["width"] = condition.width;
  for (size_t bit = 0; bit < quality::kNames.size(); ++bit) {
    if ((condition.qualities >> bit & 1) != 0) json["qualities"].push_back(quality::kNames[bit]);
  }
}

static void from_json(const Json& json, Condition& condition) {
  condition = {json.at("kind").get<Condition::Kind>(), json.at("name").get<std::string>(), 0,
               json.value("width", 0U)};
  const auto names = json.at("qualities").get<std::vector<std::string>>();
  for (size_t bit = 0; bit < quality::kNames.size(); ++bit) {
    if (std::ranges::contains(names, quality::kNames[bit])) condition.qualities |= 1U << bit;
  }
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Need, name, is_structure)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Fingerprint, version, verdict, tool, device, pass,
                                                cause, needs, trigger, shares_cause)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Finding, signature, fingerprint, unproven, assumes,
                                                verdict, target, minimal_target, culprit, needs,
                                                detail, count, versions, command, definedness,
                                                reruns, failed_reruns, caveat, agreement, diff,
                                                glsl_bindings, written, compared, instructions,
                                                original_instructions, seconds, seed_file,
                                                is_opt_in, old_release, races)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Summary::Yield, cases, novel)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Summary::Sample, seconds, cases, features, findings,
                                                repeats)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Summary, seed, resumptions, cases, seconds,
                                                findings, suspects, digest, verdicts, mutators,
                                                time, timeline, steered)
// NOLINTEND(readability-identifier-naming)

namespace {

// The migration of a finding that was stored with titles alone: "vulkan (llvmpipe)", "spirv-opt
// --ccp".
Fingerprint FingerprintFromTitles(const Finding& finding) {
  Fingerprint fingerprint = {.version = 0, .verdict = finding.verdict, .tool = finding.culprit};
  std::string& tool = fingerprint.tool;
  if (const size_t device = tool.rfind(" ("); device != std::string::npos && tool.ends_with(')')) {
    fingerprint.device = tool.substr(device + 2, tool.size() - device - 3);
    tool.resize(device);
  } else if (const size_t pass = tool.find(" -"); pass != std::string::npos) {
    fingerprint.pass = tool.substr(pass + 1);
    tool.resize(pass);
  }
  const std::string start = SignatureOf(fingerprint) + ": ";
  if (finding.signature.starts_with(start)) {
    fingerprint.cause = finding.signature.substr(start.size());
  } else {
    for (const std::string& name : finding.needs)
      fingerprint.needs.push_back({name, name.starts_with("a ")});
  }
  return fingerprint;
}

}  // namespace

bool Fails(const Row& row, const FailOn& fail_on) {
  const Verdict verdict = row.judgement.verdict;
  const bool is_bad_input =
      verdict == Verdict::kInvalidInput || verdict == Verdict::kBadExpectation;
  return !row.is_known && (IsBlamed(verdict) || fail_on.contains(verdict) ||
                           (row.expectations_held == false && !is_bad_input));
}

bool Fails(const Finding& finding, const FailOn& fail_on) {
  return finding.IsNews() && (IsFinding(finding.verdict) || fail_on.contains(finding.verdict));
}

bool ComesFirst(const Finding& first, const Finding& second) {
  return std::pair(first.old_release != 0, first.is_opt_in) <
         std::pair(second.old_release != 0, second.is_opt_in);
}

std::optional<Verdict> ParseVerdict(std::string_view name) {
  const auto* found = std::ranges::find(kVerdictNames, name);
  if (found == kVerdictNames.end()) return std::nullopt;
  return static_cast<Verdict>(found - kVerdictNames.begin());
}

std::string FindingJson(const Finding& finding) { return StoredJson(finding); }
std::string SummaryJson(const Summary& summary) { return StoredJson(summary); }
Result<Summary> ParseSummary(std::string_view json) { return ParseStored<Summary>(json); }

Result<Finding> ParseFinding(std::string_view json) {
  return ParseStored<Finding>(json).and_then([](Finding finding) -> Result<Finding> {
    if (finding.signature.empty() || !IsBlamed(finding.verdict))
      return Error("it needs a signature, and a verdict that is a finding");
    if (finding.fingerprint.tool.empty()) finding.fingerprint = FingerprintFromTitles(finding);
    return finding;
  });
}

std::string JsonLine(const Finding& finding) {
  Json json = finding;
  json.erase("diff");
  json["path"] = finding.path;
  json["first_signature"] =
      finding.fingerprint.version < 2 ? finding.signature : FirstSignatureOf(finding.fingerprint);
  if (finding.standing != Standing::kNotCompared) {
    json["standing"] = StandingName(finding.standing);
    json["standing_reason"] = finding.standing_reason;
  }
  return JsonText(json);
}

std::string JsonLine(const Summary& summary) {
  Json json = summary;
  json.erase("timeline");
  return JsonText(json);
}

std::string JsonLine(const Row& row) {
  Json json = row.finding ? Json(*row.finding) : Json::object();
  if (row.finding && !row.finding->path.empty()) json["path"] = row.finding->path;
  json["case"] = row.path;
  json["target"] = row.target;
  json["verdict"] = row.judgement.verdict;
  json["detail"] = row.judgement.detail;
  json["written"] = row.judgement.written;
  json["compared"] = row.judgement.compared;
  json["complete"] = row.is_complete;
  json["assumes"] = row.judgement.assumes;
  if (!row.judgement.races.empty()) json["races"] = row.judgement.races;
  if (row.expectations_held) json["expectations"] = *row.expectations_held ? "held" : "failed";
  if (row.fingerprint) {
    json["signature"] = SignatureOf(*row.fingerprint);
    json["first_signature"] = FirstSignatureOf(*row.fingerprint);
  }
  if (row.is_known) json["known"] = true;
  if (row.buffers) {
    json["buffers"] = Json::object();
    for (const auto& [binding, bytes] : *row.buffers) json["buffers"][binding] = Hex(bytes);
    json["printed"] = row.printed;
  }
  return JsonText(json);
}

std::string JsonLine(const std::map<std::string, std::string>& fields) { return JsonText(fields); }

}  // namespace sieve
