// JSON as this folder writes it.

#ifndef REPORTS_JSON_H_
#define REPORTS_JSON_H_

#include <nlohmann/json.hpp>
#include <string>

#include "cases/case.h"
#include "reports/records.h"

namespace sieve {

using Json = nlohmann::json;

// NOLINTBEGIN(readability-identifier-naming): the library looks these names up.
inline void to_json(Json& json, Verdict verdict) { json = VerdictName(verdict); }

inline void from_json(const Json& json, Verdict& verdict) {
  const std::optional<Verdict> parsed = ParseVerdict(json.get<std::string>());
  if (!parsed) throw std::runtime_error("unknown verdict " + json.dump());
  verdict = *parsed;
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Race::Access, action, instruction, invocation, line,
                                                source)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Race, place, later, earlier, cause)
// NOLINTEND(readability-identifier-naming)

// Messages of tools need not be UTF-8.
inline std::string JsonText(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

inline std::string StoredJson(Json json) {
  json["format_version"] = kFormatVersion;
  return JsonText(json, 2) + "\n";
}

template <typename Record>
Result<Record> ParseStored(std::string_view text) {
  try {
    const Json json = Json::parse(text);
    if (json.at("format_version").get<uint32_t>() > kFormatVersion)
      return Error("a later release wrote it");
    return json.get<Record>();
  } catch (const std::exception& error) {
    return Error(error.what());
  }
}

}  // namespace sieve

#endif  // REPORTS_JSON_H_
