#include "conformance/decoder/certify_decoder.h"

#include <algorithm>
#include <set>
#include <thread>

#include <fmt/format.h>

#include "conformance/decoder/decoder_case.h"
#include "conformance/decoder/generated_case.h"
#include "conformance/decoder/run_decoder.h"
#include "conformance/rules/rules.h"
#include "conformance/rules/tolerances.h"
#include "process/program_files.h"
#include "process/progress.h"
#include "process/workers.h"
#include "reports/json.h"
#include "reports/shell.h"

namespace pipecheck::conformance {
namespace {

using Outcomes = std::vector<reports::Outcome>;

// The first error ends it, since the other traces would only repeat it.
Outcomes RunSideBySide(const std::vector<const Golden*>& traces, const DecoderSetup& setup,
                       unsigned jobs) {
  Outcomes outcomes;
  process::Progress progress;
  process::Workers workers;
  for (std::size_t next = 0; outcomes.size() < traces.size();) {
    for (; next < traces.size() && workers.running() < jobs; ++next) {
      const auto run =
          traces[next]->kind == Golden::Kind::kGenerated ? RunGeneratedCase : RunDecoderCase;
      workers.Start(next, {[&] { return reports::OutcomeToJson(run(*traces[next], setup)); }});
    }
    const process::JobResult result = workers.Next(Duration::max()).value();
    const std::string& id = traces[result.id]->id;
    outcomes.push_back(result.done ? reports::OutcomeFromJson(result.text)
                                   : reports::Outcome{.case_id = id, .error = result.text});
    if (!outcomes.back().error.empty()) break;
    progress.Status(fmt::format("[{}/{}] {}", outcomes.size(), traces.size(), id));
  }
  return outcomes;
}

bool Hangs(const reports::Outcome& outcome) {
  return !outcome.findings.empty() && outcome.findings.front().rule == rules::kDecoderFinishes.id;
}

// The plain traces go first, since the others are judged against them.
Outcomes RunChosen(const std::vector<Golden>& traces, const std::set<std::string_view>& chosen,
                   const DecoderOptions& options, std::vector<std::string>& notes) {
  std::vector<const Golden*> others;
  for (const Golden& golden : traces) {
    if (!IsPlain(golden) && chosen.contains(golden.id)) others.push_back(&golden);
  }
  const bool variations = std::ranges::any_of(
      others, [](const Golden* g) { return g->kind != Golden::Kind::kInvalid; });
  std::vector<const Golden*> plain;
  for (const Golden& golden : traces) {
    if (IsPlain(golden) && (variations || chosen.contains(golden.id))) plain.push_back(&golden);
  }

  const unsigned jobs =
      options.jobs != 0 ? options.jobs : std::max(std::thread::hardware_concurrency(), 1U);
  DecoderSetup setup{options.command, Patience{options.timeout_scale}(tolerance::kDecoding)};
  setup.log_dir = options.log_dir;
  Outcomes outcomes = RunSideBySide(plain, setup, jobs);
  for (const reports::Outcome& outcome : outcomes) {
    if (!outcome.error.empty()) return {outcome};
    for (const reports::Finding& finding : outcome.findings)
      setup.broken_when_plain.insert(finding.rule);
  }
  const bool always_hangs = std::ranges::all_of(outcomes, Hangs);
  std::erase_if(outcomes,
                [&](const reports::Outcome& outcome) { return !chosen.contains(outcome.case_id); });
  if (always_hangs && !outcomes.empty() && !others.empty()) {
    notes.emplace_back("The decoder finished no plain trace, so the others were not sent.");
    return outcomes;
  }
  for (reports::Outcome& outcome : RunSideBySide(others, setup, jobs))
    outcomes.push_back(std::move(outcome));
  return outcomes;
}

}  // namespace

void CertifyDecoder(const std::vector<Golden>& traces, const DecoderOptions& options,
                    reports::Report& report, const std::function<void()>& on_start) {
  std::vector<Case> cases;
  cases.reserve(traces.size());
  for (const Golden& golden : traces) {
    cases.push_back({.id = golden.id,
                     .side = Side::kHost,
                     .summary = golden.summary,
                     .rules = DecoderRulesOf(golden)});
  }
  Suite suite{.cases = cases};
  for (const Rule* rule : Catalogue()) {
    if (rule->needs == Needs::kDecoder) suite.rules.push_back(rule);
  }
  const Plan plan(std::move(suite), options.selection);
  std::set<std::string_view> chosen;
  for (const Case* each : plan.cases()) chosen.insert(each->id);

  on_start();
  report.program.files = process::FilesOfCommand(options.command);
  plan.Fill(RunChosen(traces, chosen, options, report.notes), report);
  for (reports::Outcome& outcome : report.outcomes) {
    outcome.repeat = fmt::format(
        "pipecheck decoder --filter {}{} -- {}", outcome.case_id,
        options.timeout_scale == 1 ? "" : fmt::format(" --timeout-scale {}", options.timeout_scale),
        reports::ShellCommand(options.command));
  }
}

}  // namespace pipecheck::conformance
