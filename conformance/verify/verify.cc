#include "conformance/verify/verify.h"

#include <algorithm>
#include <iterator>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "conformance/cases/case.h"
#include "conformance/golden/golden.h"
#include "conformance/monitor/monitor.h"
#include "conformance/rules/rules.h"
#include "process/program_files.h"
#include "reports/wording.h"

namespace pipecheck::conformance {
namespace {

using reports::ProgramFile;

// What this release runs on that kind of program must all be there, with the same levels.
void CompareWithSuite(const reports::Report& report, const reports::Verdict& verdict,
                      Objections& objections) {
  const reports::Peer peer = verdict.features.front().feature->peer;
  std::vector<std::string> cases;
  std::vector<const Rule*> rules;
  if (peer == reports::Peer::kDecoder) {
    std::ranges::copy_if(Catalogue(), std::back_inserter(rules),
                         [](const Rule* rule) { return rule->needs == Needs::kDecoder; });
    if (const auto folder = FindGoldenFolder()) {
      for (const Golden& golden : LoadGolden(*folder)) cases.push_back(golden.id);
    }
  } else {
    const Side side = peer == reports::Peer::kTarget ? Side::kTarget : Side::kHost;
    rules = RulesFor(side);
    for (const Case& each : CasesFor(side)) cases.emplace_back(each.id);
  }
  std::erase_if(cases, [&](const std::string& id) {
    return std::ranges::count(report.outcomes, id, &reports::Outcome::case_id) != 0;
  });
  if (!cases.empty())
    objections.push_back(
        fmt::format("It lacks the outcomes of these cases: {}.", fmt::join(cases, ", ")));
  for (const Rule* rule : rules) {
    const reports::RuleVerdict* const found = verdict.Find(rule->id);
    if (found == nullptr) {
      objections.push_back(fmt::format("It lacks the rule {}.", rule->id));
    } else if (found->rule->level != rule->level) {
      objections.push_back(
          fmt::format("It gives {} another level than the specification does.", rule->id));
    }
  }
  for (const reports::Outcome& outcome : report.outcomes) {
    for (const reports::Finding& finding : outcome.findings) {
      if (verdict.Find(finding.rule) == nullptr)
        objections.push_back(fmt::format("Case {} broke {}, which its rules leave out.",
                                         outcome.case_id, finding.rule));
    }
  }
}

// What the bytes alone show. A conversation may be cut, so its end is not judged.
std::vector<reports::Finding> JudgeAgain(const trace::Conversation& conversation) {
  Findings findings;
  std::map<std::uint32_t, Monitor> monitors;
  for (const trace::Chunk& chunk : conversation) {
    monitors.try_emplace(chunk.connection, findings, MonitorOptions{.connection = chunk.connection})
        .first->second.Feed(chunk.sender, chunk.bytes);
  }
  return std::move(findings.outcome().findings);
}

}  // namespace

Objections CheckWhole(const reports::Report& report, const reports::Verdict& verdict) {
  if (!IsCertification(report) || verdict.features.empty())
    return {
        "It is no report of `pipecheck target`, `host` or `decoder`. Only those certify a "
        "program."};
  Objections objections;
  if (!report.filters.empty())
    objections.push_back(
        fmt::format("It is of a filtered run: --filter {}.", fmt::join(report.filters, ", ")));
  if (report.shard) {
    objections.push_back(
        fmt::format("It is only shard {}/{} of a run. Merge all shards with `pipecheck report "
                    "SHARD... --json FILE`.",
                    report.shard->index, report.shard->count));
  }
  if (verdict.extent.partial())
    objections.push_back("It is of a partial run: " + WhyPartial(verdict.extent) + ".");
  for (const reports::Obstacle& obstacle : verdict.obstacles)
    objections.push_back("It has no verdict. " + reports::Describe(obstacle));
  if (report.specification_version.empty()) {
    objections.emplace_back(
        "An earlier pipecheck made it, so it lacks the program's SHA-256, the specification's "
        "version and the options of the run. "
        "Nothing ties it to a program: certify that again.");
  } else if (report.specification_version != kSpecificationVersion) {
    objections.push_back(
        fmt::format("It follows version {} of the specification, and this pipecheck knows the "
                    "cases of version {}. "
                    "Verify it with pipecheck {}.",
                    report.specification_version, kSpecificationVersion, report.suite_version));
  }
  if (objections.empty()) CompareWithSuite(report, verdict, objections);
  return objections;
}

Objections CheckConversations(const reports::Report& report, const reports::Verdict& verdict) {
  Objections objections;
  if (verdict.features.empty() || verdict.features.front().feature->peer == reports::Peer::kDecoder)
    return objections;
  const Side judged = verdict.features.front().feature->peer == reports::Peer::kTarget
                          ? Side::kTarget
                          : Side::kHost;
  for (const reports::Outcome& outcome : report.outcomes) {
    // Early releases kept a conversation whose finding had been withdrawn.
    if (outcome.findings.empty() && !outcome.conversation.empty() &&
        !report.specification_version.empty())
      objections.push_back(fmt::format(
          "Case {} has a conversation, which is stored only with a finding, but no finding.",
          outcome.case_id));
    const std::vector<reports::Finding> found = JudgeAgain(outcome.conversation);
    // What follows a malformed packet of pipecheck's own is not held against the program.
    if (std::ranges::any_of(found, [&](const reports::Finding& finding) {
          const Rule& rule = *FindRule(finding.rule);
          return rule.side != judged && rule.level == reports::Level::kMust;
        }))
      continue;
    for (const reports::Finding& finding : found) {
      const reports::RuleVerdict* const rule = verdict.Find(finding.rule);
      // A live run has the machine's clock to go by, and a recording only the pace of the times.
      const bool of_clock =
          finding.rule == rules::kCaptureClock.id || finding.rule == rules::kEventClock.id;
      if (rule == nullptr || !rule->occurrences.empty() || of_clock ||
          outcome.excused.contains(finding.rule) || outcome.skipped.contains(finding.rule))
        continue;
      objections.push_back(fmt::format(
          "The conversation of case {} breaks {}, and the report has no such finding. {}",
          outcome.case_id, finding.rule, reports::Sentence(finding)));
    }
  }
  return objections;
}

Objections CheckFile(const reports::Program& program, const std::string& path, bool library) {
  using enum ProgramFile::Role;
  const std::string hash = process::Sha256Of(path);
  const bool interpreted = std::ranges::count(program.files, kScript, &ProgramFile::role) != 0;
  const ProgramFile::Role role = library ? kLibrary : interpreted ? kScript : kExecutable;
  std::vector<const ProgramFile*> tested;
  for (const ProgramFile& file : program.files) {
    if (file.role == role) tested.push_back(&file);
  }
  const auto same = std::ranges::find(tested, hash, &ProgramFile::sha256);
  if (same != tested.end()) {
    // It must not have been replaced during the run, or between its shards.
    const auto other = [&](const ProgramFile* file) {
      return file->path == (*same)->path && file->sha256 != hash;
    };
    if (std::ranges::none_of(tested, other)) return {};
    return {path + " was tested in only a part of the run."};
  }
  if (tested.empty() || (!library && tested.front()->sha256.empty())) {
    const std::string& why = tested.empty() ? program.unknown : tested.front()->unknown;
    return {fmt::format("It can't be told whether {} was tested: {}.", path,
                        why.empty() ? "the report does not name such a file" : why)};
  }
  if (library)
    return {fmt::format(
        "{} is none of the libraries that the program had loaded. Its SHA-256 is {}.", path, hash)};
  const bool loaded = std::ranges::any_of(program.files, [&](const ProgramFile& file) {
    return file.role == kLibrary && file.sha256 == hash;
  });
  return {fmt::format(
      "{} is not the program that was tested. Its SHA-256 is {}, and that of {} was {}.{}", path,
      hash, tested.front()->path, tested.front()->sha256,
      loaded ? " The program had loaded it: give it as --library." : "")};
}

}  // namespace pipecheck::conformance
