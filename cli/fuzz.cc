#include <filesystem>
#include <memory>
#include <ostream>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/command.h"
#include "cli/findings_folder.h"
#include "cli/judging.h"
#include "cli/recording.h"
#include "conformance/replay/partial_report.h"
#include "fuzz/blackbox/fuzzer.h"
#include "reference/trace/writer.h"
#include "reports/shell.h"

namespace pipecheck::cli {
namespace {

class FuzzCommand {
 public:
  explicit FuzzCommand(CLI::App& parser) : judging_(parser), running_(parser) {
    parser.add_option("SIDE", side_, "What COMMAND is")
        ->required()
        ->check(CLI::IsMember({"target", "host"}));
    parser.add_option("--seconds", seconds_, "Start sessions for this long (default: 60)")
        ->type_name("N");
    const CLI::Validator whole = CLI::Range(std::int64_t{0}, INT64_MAX).description("");
    parser.add_option("--sessions", options_.sessions, "Start at most this many")
        ->type_name("N")
        ->check(whole);
    parser.add_option("--seed", options_.seed, "Chooses the sessions (default: 1)")
        ->type_name("N")
        ->check(whole);
    parser
        .add_option("-o,--output", folder_.path,
                    "Where the shrunk traces go (default: " + folder_.path + ")")
        ->type_name("FOLDER");
  }

  int Run(const Invocation& invocation) {
    reports::Report report = judging_.Begin(invocation);
    const process::RunOptions run =
        running_.Options(side_ == "host" ? Side::kHost : Side::kTarget, invocation);
    options_.length = SecondsOf("--seconds", seconds_);
    folder_.Check();
    judging_.BeforeRunning(invocation);
    // The fuzzer has no cases, so a rule that is known to fail in one is set aside altogether.
    for (reports::KnownFailure& known : report.policy.known_failures) {
      options_.known.insert(conformance::FindRule(known.rule));
      known.case_id.clear();
    }
    options_.save = [&](const std::string& rule, const trace::Conversation& script) {
      std::vector<std::string> words{invocation.arguments.front(), "replay", Save(rule, script)};
      if (report.policy.strict) words.emplace_back("--strict");
      for (std::string& word : RepeatArguments(run)) words.push_back(std::move(word));
      return reports::ShellCommand(words);
    };
    process::Progress progress;
    const conformance::Launcher launcher(run, SIZE_MAX, progress);
    report.notes = launcher.notes();
    conformance::FillPartialReport({run.side}, blackbox::Fuzz(launcher, run, options_, progress),
                                   report);
    return judging_.Finish(std::move(report));
  }

 private:
  std::string Save(const std::string& rule, const trace::Conversation& script) const {
    return folder_.Save(rule, ".jsonl", [&](std::ostream& out) {
      trace::JsonLinesWriter writer(out);
      for (const trace::Chunk& chunk : script) writer.Write(chunk);
      writer.Finish();
    });
  }

  Judging judging_;
  Running running_;
  std::string side_;
  FindingsFolder folder_;
  double seconds_ = 60;
  blackbox::FuzzOptions options_;
};

}  // namespace

Command AddFuzz(CLI::App& app) {
  CLI::App* parser = app.add_subcommand("fuzz", "Fuzz a target or a host through its socket");
  auto fuzz = std::make_shared<FuzzCommand>(*parser);
  return {.parser = parser,
          .run = [fuzz](const Invocation& invocation) { return fuzz->Run(invocation); },
          .runs_program = true};
}

}  // namespace pipecheck::cli
