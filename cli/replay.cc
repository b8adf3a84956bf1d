#include <algorithm>
#include <memory>
#include <stdexcept>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/command.h"
#include "cli/judging.h"
#include "cli/replay_options.h"
#include "cli/running.h"
#include "conformance/cases/case.h"
#include "conformance/player/diagnoser.h"
#include "conformance/replay/partial_report.h"
#include "conformance/rules/rule.h"
#include "conformance/runner/launcher.h"

namespace pipecheck::cli {
namespace {

// A replay that could not look for the case's failure must not pass the program.
void CompareWithCase(const conformance::ReplayInput& input, const reports::Policy& policy,
                     reports::Outcome& outcome) {
  const bool fails = std::ranges::any_of(outcome.findings, [&](const reports::Finding& finding) {
    return Weigh(finding, conformance::FindRule(finding.rule)->level, outcome.case_id, policy) ==
           reports::Status::kFail;
  });
  if (!outcome.error.empty()) return;
  for (const std::string& rule : input.broken_rules) {
    if (std::ranges::count(outcome.findings, rule, &reports::Finding::rule) > 0) continue;
    const bool judged = outcome.exercised.contains(rule);
    std::string sentence = fmt::format(
        "The case broke {0}, {1}. To see whether it is mended, run `pipecheck {2} --filter {0}`.",
        rule, judged ? "and the replay did not" : "which this replay could not judge",
        input.walk.program == Side::kTarget ? "target" : "host");
    if (judged || fails || !outcome.error.empty()) {
      outcome.notes.push_back(std::move(sentence));
    } else {
      outcome.error = std::move(sentence);
    }
  }
}

class ReplayCommand {
 public:
  explicit ReplayCommand(CLI::App& parser) : judging_(parser), running_(parser), input_(parser) {
    parser.remove_option(parser.get_option("--jobs"));
    running_.AddLogOption(parser);
    parser.get_option("TRACE")->required();
  }

  int Run(const Invocation& invocation) {
    judging_.outputs().AddInput(input_.path());
    reports::Report report = judging_.Begin(invocation);
    const conformance::ReplayInput input = input_.Read();
    process::RunOptions options = running_.Options(input.walk.program, invocation);
    options.adapter =
        std::ranges::any_of(input.walk.steps, &conformance::Step::Is<conformance::RequestStep>);
    judging_.BeforeRunning(invocation);
    process::Progress progress;
    const conformance::Launcher launcher(options, 1, progress);
    const auto play = [&](process::Subject& subject) {
      conformance::Diagnoser diagnoser(input.walk.program, subject, SystemClock(),
                                       {.timeout_scale = options.timeout_scale},
                                       {.adapter = options.adapter,

                                        .keeps_conversation = true});
      conformance::WalkResult result = diagnoser.Run(conformance::ScriptOf(input.walk));
      conformance::SkipTheRest({}, result.abandoned, result.outcome);
      if (result.outcome.findings.empty() && result.abandoned && !result.outcome.unfinished)
        result.outcome.notes.push_back("The replay ended early: " + WordsOf(result.abandoned) +
                                       ".");
      result.outcome.case_id = "trace";
      return result.outcome;
    };
    reports::Outcome outcome =
        launcher.failure() ? *launcher.failure()
                           : conformance::Launcher::OutcomeOf(
                                 RunInWorker(launcher.MakeJob(play, Duration::max(), "trace")));
    outcome.case_id = "trace";
    outcome.repeat = report.command;
    report.notes = input.notes;
    report.notes.insert(report.notes.end(), launcher.notes().begin(), launcher.notes().end());
    CompareWithCase(input, report.policy, outcome);
    conformance::FillPartialReport({input.walk.program}, {std::move(outcome)}, report);
    return judging_.Finish(std::move(report));
  }

 private:
  Judging judging_;
  Running running_;
  ReplayOptions input_;
};

}  // namespace

Command AddReplay(CLI::App& app) {
  CLI::App* parser = app.add_subcommand("replay", "Play one side of a recording against a program");
  auto replay = std::make_shared<ReplayCommand>(*parser);
  return {.parser = parser,
          .run = [replay](const Invocation& invocation) { return replay->Run(invocation); },
          .runs_program = true};
}

}  // namespace pipecheck::cli
