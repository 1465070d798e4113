#include "capture/capture.h"

#include <algorithm>
#include <fstream>
#include <map>
#include <sstream>

#include "capture/dispatch_case.h"
#include "cases/files.h"
#include "cases/text.h"
#include "formats/attachments.h"
#include "formats/write.h"

namespace sieve {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr std::string_view kMark = ".capture";

// Records may pass ReadFile's limit. Empty if there is no such file.
std::string WholeFile(const fs::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(contents).str();
}

std::vector<fs::path> FilesIn(const fs::path& folder) {
  std::vector<fs::path> paths(fs::directory_iterator(folder), {});
  std::ranges::sort(paths);
  return paths;
}

// Captures hold the user's data, so only the user may enter a folder that this makes.
Result<> Prepare(const fs::path& folder) {
  if (fs::create_directories(folder)) fs::permissions(folder, fs::perms::owner_all);
  if (!fs::is_empty(folder) && !fs::exists(folder / kMark))
    return Error(
        Format("{} is not empty, and is no earlier capture; give another --out", folder.string()));
  const Result<std::string> earlier = ReadFile(folder / kMark);
  std::istringstream names(earlier.value_or(""));
  for (std::string name; std::getline(names, name);) fs::remove(folder / fs::path(name).filename());
  for (const char* name : {"contents", ".records", "capture.json", "report.html"})
    fs::remove_all(folder / name);
  return WriteFile(folder / kMark, "");
}

class Importer {
 public:
  explicit Importer(fs::path folder) : folder_(std::move(folder)) {}

  // A record that the application's death cut short says nothing.
  Result<> Import(const fs::path& path) {
    const bool is_note = path.extension() == ".note";
    const Json record = is_note || path.extension() == ".json"
                            ? Json::parse(WholeFile(path), nullptr, false)
                            : Json();
    if (!record.contains("id")) return {};
    const std::string id = record.at("id");
    const auto [place, is_new] = places_.try_emplace(id, pipelines_.size());
    if (is_new) pipelines_.push_back({record.at("name")});
    CapturedPipeline& pipeline = pipelines_[place->second];
    if (record.contains("obstacle")) {
      pipeline.obstacles.insert(record.at("obstacle").get<std::string>());
      return {};
    }

    const std::string spirv = WholeFile(path.parent_path() / (id + ".spv"));
    const fs::path bytes = fs::path(path).replace_extension(".bin");
    Result<Case> made =
        is_note ? PipelineCase(record, spirv) : DispatchCase(record, spirv, WholeFile(bytes));
    fs::remove(bytes);
    if (!made) {
      pipeline.obstacles.insert(made.error());
      return {};
    }
    if (is_note) {
      for (const Specialization& one : made->pipelines(0).specializations())
        pipeline.unbuilt_flags += Format(" --spec {}={}", one.id(), one.bits());
      return WriteFile(pipeline.unbuilt_module = NewPath(pipeline.name, "spv"), spirv);
    }
    return Detach(*made, folder_).and_then([&] {
      return WriteCase(*made, pipeline.cases.emplace_back(NewPath(pipeline.name, "sieve")));
    });
  }

  Result<std::vector<CapturedPipeline>> Finish() && {
    return WriteFile(folder_ / kMark, Join(names_, "\n")).transform([&] {
      return std::move(pipelines_);
    });
  }

 private:
  std::string NewPath(std::string name, std::string_view extension) {
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, '-');
    return folder_ /
           names_.emplace_back(Format("{:05}-{:.60}.{}", names_.size() + 1, name, extension));
  }

  const fs::path folder_;
  std::vector<CapturedPipeline> pipelines_;
  // By the layer's id.
  std::map<std::string, size_t> places_;
  std::vector<std::string> names_;
};

}  // namespace

Result<Capture> RunCapture(LaunchOptions options) {
  const fs::path folder = options.folder;
  try {
    if (const Result<> prepared = Prepare(folder); !prepared) return Error(prepared.error());
    options.folder /= ".records";
    const Result<std::string> ending = Launch(options);
    if (!ending) return Error(ending.error());
    Importer importer(folder);
    for (const fs::path& path : FilesIn(options.folder)) {
      if (const Result<> imported = importer.Import(path); !imported)
        return Error(imported.error());
    }
    fs::remove_all(options.folder);
    return std::move(importer).Finish().transform([&](std::vector<CapturedPipeline> pipelines) {
      return Capture{*ending, std::move(pipelines)};
    });
  } catch (const fs::filesystem_error& error) {
    return Error(Format("{}: {}", error.path1().string(), error.code().message()));
  } catch (const Json::exception& error) {
    return Error(Format("{} holds a record that is not the layer's: {}", options.folder.string(),
                        error.what()));
  }
}

}  // namespace sieve
