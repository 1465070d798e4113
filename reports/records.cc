#include "reports/records.h"

#include <algorithm>

#include "cases/case.h"
#include "reports/json.h"
#include "reports/plain_text.h"

namespace sieve {

// NOLINTBEGIN(readability-identifier-naming): the library looks these names up.
static void to_json(Json& json, Verdict verdict) { json = VerdictName(verdict); }

static void from_json(const Json& json, Verdict& verdict) {
  const auto* found = std::ranges::find(kVerdictNames, json.get<std::string>());
  if (found == kVerdictNames.end()) throw std::runtime_error("unknown verdict " + json.dump());
  verdict = static_cast<Verdict>(found - kVerdictNames.begin());
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Finding, signature, verdict, target, minimal_target,
                                                culprit, needs, detail, count, versions, command,
                                                definedness, reruns, failed_reruns, caveat,
                                                agreement, diff, instructions,
                                                original_instructions, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Summary::Yield, cases, novel)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Summary::Sample, seconds, cases, features, findings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Summary, seed, resumptions, cases, seconds,
                                                findings, digest, verdicts, mutators, time,
                                                timeline)
// NOLINTEND(readability-identifier-naming)

namespace {

template <typename Record>
Result<Record> Parse(std::string_view text) {
  try {
    const Json json = Json::parse(text);
    if (json.at("format_version").get<uint32_t>() > kFormatVersion)
      return Error("a later release wrote it");
    return json.get<Record>();
  } catch (const std::exception& error) {
    return Error(error.what());
  }
}

}  // namespace

std::string BlamedTool(const Finding& finding) {
  return finding.culprit.substr(0, finding.culprit.find(" -"));
}

std::string FindingJson(const Finding& finding) { return StoredJson(finding); }
std::string SummaryJson(const Summary& summary) { return StoredJson(summary); }
Result<Summary> ParseSummary(std::string_view json) { return Parse<Summary>(json); }

Result<Finding> ParseFinding(std::string_view json) {
  return Parse<Finding>(json).and_then([](Finding finding) -> Result<Finding> {
    if (finding.signature.empty() || !IsFinding(finding.verdict))
      return Error("it needs a signature, and a verdict that is a finding");
    return finding;
  });
}

std::string JsonLine(const Finding& finding) {
  Json json = finding;
  json.erase("diff");
  json["path"] = finding.path;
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

std::string JsonLine(const Outcome& outcome) {
  Json json = outcome.finding ? Json(*outcome.finding) : Json::object();
  if (outcome.finding && !outcome.finding->path.empty()) json["path"] = outcome.finding->path;
  json["case"] = outcome.path;
  json["target"] = outcome.target;
  json["verdict"] = outcome.judgement.verdict;
  json["detail"] = outcome.judgement.detail;
  if (!outcome.signature.empty()) json["signature"] = outcome.signature;
  if (outcome.is_known) json["known"] = true;
  if (outcome.buffers) {
    json["buffers"] = Json::object();
    for (const auto& [binding, bytes] : *outcome.buffers) json["buffers"][binding] = Hex(bytes);
    json["printed"] = outcome.printed;
  }
  return JsonText(json);
}

std::string JsonLine(const std::map<std::string, std::string>& fields) { return JsonText(fields); }

}  // namespace sieve
