#include "reports/merge.h"

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace pipecheck::reports {
namespace {

using Shards = std::map<std::uint32_t, Report>;  // By index.

void RequireSameRun(const Report& first, const Report& other) {
  const auto require = [&](bool same, const char* what) {
    if (same) return;
    throw std::runtime_error(fmt::format("shards {}/{} and {}/{} of {} differ in {}",
                                         first.shard->index, first.shard->count, other.shard->index,
                                         other.shard->count, first.subject, what));
  };
  require(first.shard->count == other.shard->count, "the number of shards");
  require(first.suite_version == other.suite_version, "pipecheck's version");
  require(first.cases == other.cases && first.filters == other.filters &&
              first.excludes == other.excludes,
          "their cases, --filter or --exclude");
  require(first.policy == other.policy, "--strict, --require, --claim or --known-failures");
  for (const char* name : {"--adapter", "--preload-armnn", "--soak", "--steps"}) {
    const auto value = [&](const Report& report) {
      const auto found = std::ranges::find(report.options, name, &GivenOption::name);
      return found != report.options.end() ? std::optional(found->value) : std::nullopt;
    };
    require(value(first) == value(other), name);
  }
  const auto hashes = [](const Report& report) {
    std::set<std::string> own;
    for (const ProgramFile& file : report.program.files) {
      if (file.role != ProgramFile::Role::kLibrary && !file.sha256.empty()) own.insert(file.sha256);
    }
    return own;
  };
  require(hashes(first) == hashes(other) || hashes(first).empty() || hashes(other).empty(),
          "the program that was tested");
}

template <typename Item>
void AddMissing(std::vector<Item>& to, const std::vector<Item>& from) {
  for (const Item& item : from) {
    if (std::ranges::count(to, item) == 0) to.push_back(item);
  }
}

void RequireAll(const Shards& shards) {
  constexpr std::size_t kNamed = 10;
  const Report& first = shards.begin()->second;
  std::vector<std::string> missing;
  for (std::uint64_t index = 1; index <= first.shard->count && missing.size() < kNamed; ++index) {
    if (!shards.contains(index)) missing.push_back(fmt::format("{}/{}", index, first.shard->count));
  }
  if (missing.empty()) return;
  throw std::runtime_error(
      fmt::format("the run of {} is missing shard{} {}{}", first.subject,
                  missing.size() > 1 ? "s" : "", fmt::join(missing, ", "),
                  shards.size() + missing.size() < first.shard->count ? " and more" : ""));
}

// Shards hold as many cases as the whole run, so each that comes twice stands for a missing one.
void RequireEachCaseOnce(const Shards& shards) {
  std::map<std::string_view, std::uint32_t> shard_of;
  for (const auto& [index, shard] : shards) {
    for (const Outcome& outcome : shard.outcomes) {
      const auto [entry, is_new] = shard_of.emplace(outcome.case_id, index);
      if (is_new || !outcome.error.empty()) continue;
      throw std::runtime_error(fmt::format(
          "shards {0}/{2} and {1}/{2} of {3} both hold the case {4}, so they are not parts of one "
          "run. Give every shard the same options",
          entry->second, index, shard.shard->count, shard.subject, outcome.case_id));
    }
  }
}

Report Merged(Shards shards) {
  for (const auto& [index, shard] : shards) RequireSameRun(shards.begin()->second, shard);
  RequireAll(shards);
  RequireEachCaseOnce(shards);
  Report whole = std::move(shards.extract(shards.begin()).mapped());
  whole.shard.reset();
  std::set<std::string> rules;
  for (const RuleInfo& rule : whole.rules) rules.insert(rule.id);
  for (auto& [index, shard] : shards) {
    whole.command += "; " + shard.command;
    whole.date = std::min(whole.date, shard.date);
    whole.seconds += shard.seconds;
    whole.notes.insert(whole.notes.end(), shard.notes.begin(), shard.notes.end());
    AddMissing(whole.options, shard.options);
    AddMissing(whole.program.files, shard.program.files);
    if (whole.program.unknown.empty()) whole.program.unknown = shard.program.unknown;
    whole.general_rules.merge(shard.general_rules);
    for (RuleInfo& rule : shard.rules) {
      if (rules.insert(rule.id).second) whole.rules.push_back(std::move(rule));
    }
    for (Outcome& outcome : shard.outcomes) whole.outcomes.push_back(std::move(outcome));
  }
  std::erase_if(whole.options, [](const GivenOption& option) { return option.name == "--shard"; });
  std::map<std::string_view, std::size_t> position;
  for (const CaseInfo& info : whole.cases) position.emplace(info.id, position.size() + 1);
  std::ranges::stable_sort(whole.outcomes, {}, [&](const Outcome& outcome) {
    return position.contains(outcome.case_id) ? position.at(outcome.case_id) : 0;
  });
  return whole;
}

}  // namespace

std::vector<Report> MergeShards(std::vector<Report> reports) {
  std::vector<Report> merged;
  std::map<std::string, std::pair<std::size_t, Shards>> runs;  // Each with its place in `merged`.
  for (Report& report : reports) {
    if (!report.shard) {
      merged.push_back(std::move(report));
      continue;
    }
    const Shard shard = *report.shard;
    const auto [run, is_new] = runs.try_emplace(report.subject, merged.size(), Shards{});
    if (is_new) merged.emplace_back();
    if (!run->second.second.emplace(shard.index, std::move(report)).second) {
      throw std::runtime_error(
          fmt::format("shard {}/{} of {} is given twice", shard.index, shard.count, run->first));
    }
  }
  for (auto& [subject, run] : runs) merged[run.first] = Merged(std::move(run.second));
  return merged;
}

}  // namespace pipecheck::reports
