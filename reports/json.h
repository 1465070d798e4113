// JSON as this folder writes it.

#ifndef REPORTS_JSON_H_
#define REPORTS_JSON_H_

#include <nlohmann/json.hpp>
#include <string>

#include "cases/case.h"

namespace sieve {

using Json = nlohmann::json;

// Messages of tools need not be UTF-8.
inline std::string JsonText(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

inline std::string StoredJson(Json json) {
  json["format_version"] = kFormatVersion;
  return JsonText(json, 2) + "\n";
}

}  // namespace sieve

#endif  // REPORTS_JSON_H_
