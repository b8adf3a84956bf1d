// pipecheck target, and pipecheck host.

#include <algorithm>
#include <iostream>
#include <memory>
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
#include "conformance/monitor/judge_trace.h"
#include "conformance/runner/plan.h"
#include "conformance/runner/run_attached.h"
#include "conformance/runner/run_cases.h"
#include "reports/shell.h"

namespace pipecheck::cli {
namespace {

class Certification {
 public:
  Certification(CLI::App& parser, Side side)
      : side_(side), name_(parser.get_name()), judging_(parser), running_(parser) {
    parser
        .add_option("--filter", selection_.filters, "Run only these cases, or these rules' cases")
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
    running_.AddAttachOptions(parser)->excludes("--adapter");
    if (side == Side::kTarget) directory_.AddTo(parser);
  }

  int Run(const Invocation& invocation) {
    std::vector<conformance::Case> cases = conformance::CasesFor(side_);
    std::vector<const conformance::Rule*> rules = conformance::RulesFor(side_);
    directory_.Extend(cases, rules, selection_);
    const conformance::Plan plan({cases, std::move(rules)}, selection_);
    if (list_) return List(plan);
    if (plan.cases().empty()) {
      throw std::runtime_error(plan.unavailable().empty() ? "There are more shards than cases."
                                                          : "The chosen cases need --adapter.");
    }
    conformance::RunOptions options = running_.Options(side_, invocation);
    options.adapter = selection_.adapter;

    reports::Report report = judging_.Begin(invocation);
    if (options.attach) {
      report.subject = "The program at " + options.endpoint.value_or(Endpoint{}).ToString();
    }
    directory_.Extend(report.policy);
    report.filters = selection_.filters;
    if (selection_.shard.count > 1) report.shard = selection_.shard;
    for (const conformance::Rule* rule : conformance::RecordingRules(side_)) {
      report.general_rules.emplace(rule->id);
    }
    plan.Fill(RunCases(plan, options, invocation, report), report);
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
      std::cout << fmt::format("{:{}}  {}{}\n", each->id, width, each->summary,
                               each->needs_adapter ? " (needs --adapter)"
                               : each->harmful     ? " (harmful)"
                                                   : "");
    }
    return 0;
  }

  std::vector<reports::Outcome> RunCases(const conformance::Plan& plan,
                                         const conformance::RunOptions& options,
                                         const Invocation& invocation,
                                         reports::Report& report) const {
    conformance::Progress progress;
    const auto run = [&](const conformance::Case& test_case, conformance::Subject& subject) {
      reports::Outcome outcome = conformance::RunCase(test_case, subject, SystemClock(),
                                                      {.timeout_scale = options.timeout_scale});
      std::vector<std::string> words{invocation.arguments.front(), name_, "--filter",
                                     std::string(test_case.id)};
      if (report.policy.strict) words.emplace_back("--strict");
      for (std::string& word : directory_.RepeatArguments(test_case))
        words.push_back(std::move(word));
      for (std::string& word : RepeatArguments(options)) words.push_back(std::move(word));
      outcome.repeat = reports::ShellCommand(words);
      return outcome;
    };
    if (options.attach) {
      return conformance::RunAttached(options, plan.cases(), run, progress, report.notes);
    }
    const conformance::Stage stage(options, plan.cases().size(), progress);
    report.notes = stage.notes();
    const Duration limit =
        std::max(conformance::kCaseLimit, Scaled(conformance::kCaseLimit, options));
    return conformance::RunCases(stage, plan.cases(), run, limit, progress);
  }

  Side side_;
  std::string name_;
  Judging judging_;
  Running running_;
  DirectoryOptions directory_;
  conformance::Selection selection_;
  bool list_ = false;
};

Command AddCertification(CLI::App* parser, Side side) {
  auto certification = std::make_shared<Certification>(*parser, side);
  return {.parser = parser,
          .run = [certification](const Invocation& given) { return certification->Run(given); },
          .runs_program = true,
          .no_program_flags = {"--list", "--attach"}};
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
