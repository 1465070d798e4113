// All that a new tool takes: a class that says how it differs from the defaults, and one line.

#include "planted/tools.h"

#include "planted/causes.h"
#include "targets/tool.h"

namespace sieve {
namespace {

// From the folder of the other workers.
constexpr std::string_view kWorker = "../planted/worker";

class PlantedCompiler : public Tool {
 public:
  PlantedCompiler() : Tool({.name = "planted", .worker = kWorker}) {}

  bool HasPasses() const override { return true; }
  std::string PassName(std::string_view word) const override {
    return word.starts_with(kOnlyCause) ? "" : std::string(word);
  }
};

}  // namespace

void AddPlantedTools() {
  static const PlantedCompiler kCompiler;
  static const Tool kDriver(
      {.name = "planted-driver", .role = Tool::Role::kDriver, .worker = kWorker});
  if (FindTool("planted") != nullptr) return;
  AddTool(kCompiler);
  AddTool(kDriver);
}

}  // namespace sieve
