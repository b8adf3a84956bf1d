#include "conformance/scenario/files.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>

#include <fmt/format.h>

#include "reference/transport/descriptor.h"

namespace pipecheck::conformance::scenario {
namespace {

namespace fs = std::filesystem;

// One byte more than a scenario may have, so that the reader refuses it.
std::string StartOfFile(const fs::path& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in) transport::ThrowLastError("cannot read " + path.string());
  std::string text(kMaxFileSize + 1, '\0');
  text.resize(in.read(text.data(), std::ssize(text)).gcount());
  text.shrink_to_fit();
  return text;
}

std::vector<fs::path> FilesIn(const fs::path& folder) {
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator at(folder), end; at != end; ++at) {
    const std::string extension = Lowered(at->path().extension().string());
    if (at->path().filename().string().starts_with('.')) {
      at.disable_recursion_pending();
    } else if ((extension == ".yaml" || extension == ".yml") && !at->is_directory()) {
      files.push_back(at->path());
    }
  }
  std::ranges::sort(files);
  return files;
}

[[noreturn]] void RefusePath(const std::string& path, bool is_folder, Side side) {
  const bool target = side == Side::kTarget;
  if (is_folder) {
    throw std::runtime_error(fmt::format("{} holds no .yaml or .yml file with a scenario for a {}.",
                                         path, target ? "target" : "host"));
  }
  throw std::runtime_error(
      path + (target ? " is a scenario for a host. Give it to `pipecheck host`."
                     : " is a scenario for a target. For a host, it needs \"side: host\"."));
}

}  // namespace

Scenarios LoadScenarios(const std::vector<std::string>& paths, Side side,
                        const CounterDirectory* counters) {
  std::map<std::string, std::shared_ptr<const Scenario>> by_id;
  for (const std::string& path : paths) {
    const bool is_folder = fs::is_directory(path);
    bool has_any = false;
    for (const fs::path& file : is_folder ? FilesIn(path) : std::vector<fs::path>{path}) {
      const auto scenario = ReadScenario(file.string(), StartOfFile(file), counters);
      if (scenario->side != side) continue;
      has_any = true;
      const Scenario& first = *by_id.try_emplace(scenario->case_id, scenario).first->second;
      if (&first == scenario.get() || fs::equivalent(first.path, file)) continue;
      throw std::runtime_error(fmt::format("{} and {} would both be the case {}. Rename one.",
                                           first.path, scenario->path, first.case_id));
    }
    if (!has_any) RefusePath(path, is_folder, side);
  }
  Scenarios scenarios;
  for (const auto& [id, scenario] : by_id) scenarios.push_back(scenario);
  return scenarios;
}

const Scenario& BuiltInScenario(std::string_view id) {
  static const auto kBuiltIn = [] {
    std::map<std::string_view, std::shared_ptr<const Scenario>> all;
    for (const auto& [name, text] : std::map<std::string_view, std::string_view>{
#include "built_in.inc"
         }) {
      all[name] = ReadScenario(std::string(name) + ".yaml", text);
    }
    return all;
  }();
  return *kBuiltIn.at(id);
}

}  // namespace pipecheck::conformance::scenario
