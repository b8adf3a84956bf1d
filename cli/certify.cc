// pipecheck target, and pipecheck host.

#include <algorithm>
#include <iostream>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/command.h"
#include "cli/directory_options.h"
#include "cli/judging.h"
#include "cli/running.h"
#include "cli/scenario_options.h"
#include "conformance/cases/one_session.h"
#include "conformance/monitor/judge_trace.h"
#include "conformance/replay/walk_file.h"
#include "conformance/runner/plan.h"
#include "conformance/runner/run_attached.h"
#include "conformance/runner/run_cases.h"
#include "conformance/runner/run_foreground.h"
#include "reference/trace/text.h"
#include "reports/shell.h"
#include "reports/verdict/verdict.h"

namespace pipecheck::cli {
namespace {

// A longer walk is repeated by its command, and stays out of the report.
bool IsWorthStoring(const conformance::Walk& walk) {
  constexpr std::size_t kMostSteps = 2000;
  constexpr std::size_t kMostBytes = std::size_t{1} << 20;
  std::size_t bytes = 0;
  for (const conformance::Step& step : walk.steps) bytes += step.bytes().size();
  return !walk.steps.empty() && walk.steps.size() <= kMostSteps && bytes <= kMostBytes;
}

class Certification {
 public:
  Certification(CLI::App& parser, Side side)
      : side_(side), name_(parser.get_name()), judging_(parser), running_(parser) {
    parser
        .add_option("--filter", selection_.filters,
                    "Run only the cases with this id, or that test a rule with this id")
        ->type_name("GLOB")
        ->allow_extra_args(false);
    parser
        .add_option("--exclude", selection_.excludes,
                    "Leave out these cases or rules, after --filter")
        ->type_name("GLOB")
        ->allow_extra_args(false);
    parser
        .add_option_function<std::string>(
            "--shard",
            [this](const std::string& text) { selection_.shard = conformance::ParseShard(text); },
            "Run part I of N")
        ->type_name("I/N");
    parser.add_flag("--adapter", selection_.adapter,
                    "The program speaks the adapter protocol on its standard streams");
    parser.add_flag("--list", list_, "List the cases and run nothing");
    parser.add_option("--show", show_, "Print the scenario of a case that --list marks as one")
        ->type_name("CASE");
    scenarios_.AddTo(parser);
    running_.AddAttachOptions(parser)->excludes("--adapter");
    if (side == Side::kTarget) running_.AddPreloadOption(parser);
    running_.AddLogOption(parser);
    parser
        .add_flag(
            "--foreground", foreground_,
            "Run one case with the program on this terminal and no time limits, for a debugger")
        ->excludes("--attach");
    parser.add_flag("--fail-fast", fail_fast_, "Stop at the first case that fails the run");
    if (side == Side::kTarget) directory_.AddTo(parser);
    parser.add_option("--soak", soak_, "Make the long sessions last at least this long")
        ->type_name("SECONDS");
    parser.add_option("--steps", steps_, "Run only these steps of one case, such as 0,4-7")
        ->type_name("LIST")
        ->needs("--filter");
  }

  int Run(const Invocation& invocation) {
    directory_.AddFilesTo(judging_.outputs());
    scenarios_.Load(side_, directory_, judging_.outputs());
    reports::Report report =
        list_ || !show_.empty() ? reports::Report{} : judging_.Begin(invocation);
    std::vector<conformance::Case> cases = conformance::CasesFor(side_);
    std::vector<const conformance::Rule*> rules = conformance::RulesFor(side_);
    directory_.Extend(cases, rules, selection_, judging_.outputs());
    scenarios_.Extend(cases, rules);
    if (!show_.empty()) return Show(cases);
    const conformance::Plan plan({cases, std::move(rules)}, selection_);
    if (list_) return List(plan);
    ScenarioOptions::RefuseUnavailable(plan);
    if (plan.cases().empty()) {
      throw std::runtime_error(plan.unavailable().empty() ? "There are more shards than cases."
                                                          : "The chosen cases need --adapter.");
    }
    CheckWalkOptions(plan);
    process::RunOptions options = running_.Options(side_, invocation);
    options.adapter = selection_.adapter;
    options.foreground = foreground_;
    judging_.BeforeRunning(invocation);

    if (options.attach) {
      report.subject = "The program at " + options.endpoint.value_or(Endpoint{}).ToString();
    }
    directory_.Extend(report.policy);
    for (const conformance::Rule* rule : conformance::RecordingRules(side_)) {
      report.general_rules.emplace(rule->id);
    }
    std::vector<reports::Outcome> outcomes = RunCases(plan, options, invocation, report);
    if (fail_fast_ && outcomes.size() < plan.cases().size() && !outcomes.empty() &&
        outcomes.back().error.empty()) {
      report.notes.emplace_back("--fail-fast ended the run at the first failure.");
    }
    plan.Fill(std::move(outcomes), report);
    scenarios_.AddHashes(report);
    return judging_.Finish(std::move(report));
  }

 private:
  static int List(const conformance::Plan& plan) {
    std::vector<const conformance::Case*> cases = plan.cases();
    cases.insert(cases.end(), plan.unavailable().begin(), plan.unavailable().end());
    std::sort(cases.begin(), cases.end());  // Their addresses are in the suite's order.
    std::size_t width = 0;
    for (const conformance::Case* each : cases) width = std::max(width, each->id.size());
    for (const conformance::Case* each : cases) {
      std::cout << fmt::format("{:{}}  {}{}{}\n", trace::Printable(each->id), width,
                               trace::Printable(each->summary),
                               each->source.empty() ? "" : " (scenario)",
                               each->needs_adapter ? " (needs --adapter)"
                               : each->harmful     ? " (harmful)"
                                                   : "");
    }
    return 0;
  }

  int Show(const std::vector<conformance::Case>& cases) const {
    const auto found = std::ranges::find(cases, show_, &conformance::Case::id);
    if (found == cases.end() || found->source.empty()) {
      throw std::runtime_error(fmt::format("--show {}: {}. --list marks the scenarios.", show_,
                                           found == cases.end()
                                               ? "there is no such case"
                                               : "that case is not written as a scenario"));
    }
    std::istringstream lines{std::string(found->source)};
    for (std::string line; std::getline(lines, line);)
      std::cout << trace::Printable(line.substr(0, line.find_last_not_of('\r') + 1)) << "\n";
    return 0;
  }

  void CheckWalkOptions(const conformance::Plan& plan) const {
    constexpr double kLongestSoak = 86400;
    if (!(soak_ >= 0 && soak_ <= kLongestSoak))
      throw std::runtime_error(
          fmt::format("--soak {}: give a number from 0 to {}", soak_, kLongestSoak));
    if (foreground_ && plan.cases().size() != 1) {
      throw std::runtime_error(
          fmt::format("--foreground runs one case, and {} are chosen. Name one, such as --filter "
                      "{}. --list shows them.",
                      plan.cases().size(), plan.cases().front()->id));
    }
    if (steps_.empty()) return;
    if (plan.cases().size() != 1)
      throw std::runtime_error("--steps needs a --filter that names one case.");
    try {
      conformance::Walk none;
      KeepNumbers(none, steps_);
    } catch (const std::invalid_argument& error) {
      throw std::runtime_error(fmt::format("--steps {}: {}", steps_, error.what()));
    }
  }

  conformance::CaseOptions OptionsOfCases(const process::RunOptions& options,
                                          const reports::Policy& policy) const {
    return {.timeout_scale = options.timeout_scale,
            .answer = foreground_ ? conformance::Timeout{std::chrono::duration_cast<Duration>(
                                        conformance::kNoTimeLimit / options.timeout_scale)}
                                  : conformance::tolerance::kAnswer,
            .soak = std::chrono::duration_cast<Duration>(std::chrono::duration<double>(soak_)),
            .steps = steps_,
            .shrinks = !fail_fast_,
            .policy = policy,
            .debugged = foreground_};
  }

  // Whether this outcome alone fails the run.
  static bool Fails(const conformance::Plan& plan, const reports::Outcome& outcome,
                    reports::Report report) {
    report.policy.required.clear();
    report.policy.claims.clear();
    plan.Fill({outcome}, report);
    const reports::Standing standing = reports::Judge(report).standing;
    return standing == reports::Standing::kNotConforming ||
           standing == reports::Standing::kScenarioFails;
  }

  std::vector<reports::Outcome> RunCases(const conformance::Plan& plan,
                                         const process::RunOptions& options,
                                         const Invocation& invocation,
                                         reports::Report& report) const {
    process::Progress progress;
    const conformance::CaseOptions case_options = OptionsOfCases(options, report.policy);
    const auto repeat = [&](const conformance::Case& test_case, const std::string& steps) {
      std::vector<std::string> words{invocation.arguments.front(), name_, "--filter",
                                     std::string(test_case.id)};
      if (test_case.scenario) words.insert(words.end(), {"--scenario", test_case.scenario->path});
      if (!steps.empty()) words.insert(words.end(), {"--steps", steps});
      if (soak_ > 0) words.insert(words.end(), {"--soak", fmt::format("{}", soak_)});
      if (report.policy.strict) words.emplace_back("--strict");
      for (std::string& word : directory_.RepeatArguments(test_case))
        words.push_back(std::move(word));
      for (std::string& word : RepeatArguments(options)) words.push_back(std::move(word));
      return reports::ShellCommand(words);
    };
    const auto run = [&](const conformance::Case& test_case, process::Subject& subject) {
      auto [outcome, walk, steps] =
          conformance::RunCase(test_case, subject, SystemClock(), case_options);
      if (IsWorthStoring(walk)) outcome.walk = WalkToLines(walk);
      outcome.repeat = repeat(test_case, steps);
      return outcome;
    };
    const auto run_together = [&](std::span<const conformance::Case* const> all,
                                  process::Subject& subject) {
      std::vector<reports::Outcome> outcomes =
          RunInOneSession(all, subject, SystemClock(), case_options);
      for (reports::Outcome& outcome : outcomes)
        outcome.repeat =
            repeat(**std::ranges::find(all, outcome.case_id, &conformance::Case::id), "");
      return outcomes;
    };
    if (foreground_) return {RunInForeground(options, *plan.cases().front(), run, progress)};
    std::vector<const conformance::Case*> cases = plan.cases();
    conformance::IsLast is_last;
    if (fail_fast_) {
      std::ranges::reverse(cases);  // The shortest first.
      is_last = [&](const reports::Outcome& outcome) { return Fails(plan, outcome, report); };
    }
    if (options.attach) {
      return conformance::RunAttached(options, cases, run, run_together, progress, report.notes,
                                      is_last);
    }
    const conformance::Launcher launcher(options, plan.cases().size(), progress);
    report.notes = launcher.notes();
    const Duration limit =
        case_options.patience()(conformance::tolerance::kCase) + 12 * case_options.soak;
    std::vector<reports::Outcome> outcomes =
        conformance::RunCases(launcher, cases, run, limit, progress, is_last);
    // What came only after other cases is repeated by the whole run.
    for (reports::Outcome& outcome : outcomes) {
      if (outcome.repeat.empty() && !outcome.findings.empty()) outcome.repeat = report.command;
    }
    return outcomes;
  }

  Side side_;
  std::string name_;
  Judging judging_;
  Running running_;
  DirectoryOptions directory_;
  ScenarioOptions scenarios_;
  conformance::Selection selection_;
  std::string steps_;
  std::string show_;
  double soak_ = 0;
  bool fail_fast_ = false;
  bool foreground_ = false;
  bool list_ = false;
};

Command AddCertification(CLI::App* parser, Side side) {
  auto certification = std::make_shared<Certification>(*parser, side);
  return {.parser = parser,
          .run = [certification](const Invocation& given) { return certification->Run(given); },
          .runs_program = true,
          .no_program_flags = {"--list", "--show", "--attach"}};
}

}  // namespace

Command AddTarget(CLI::App& app) {
  return AddCertification(
      app.add_subcommand("target", "Certify a target; pipecheck plays the host"), Side::kTarget);
}

Command AddHost(CLI::App& app) {
  return AddCertification(app.add_subcommand("host", "Certify a host; pipecheck plays the target"),
                          Side::kHost);
}

}  // namespace pipecheck::cli
