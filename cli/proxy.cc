#include "conformance/proxy/proxy.h"

#include <iostream>
#include <memory>
#include <stdexcept>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/command.h"
#include "cli/judging.h"
#include "cli/recording.h"
#include "conformance/cases/case.h"
#include "conformance/replay/partial_report.h"
#include "conformance/rules/rule.h"
#include "conformance/rules/tolerances.h"
#include "conformance/runner/launcher.h"
#include "reports/wording.h"

namespace pipecheck::cli {
namespace {

void SayLive(const reports::Finding& finding) {
  const conformance::Rule& rule = *conformance::FindRule(finding.rule);
  std::cerr << fmt::format("The {} broke {} ({}). {}\n",
                           rule.side == Side::kTarget ? "target" : "host", rule.id,
                           NameOf(rule.level), Sentence(finding));
}

int ProxyTo(const Endpoint& host, const Recording& recording, Judging& judging,
            const Invocation& invocation) {
  recording::RecordingOptions wanted = recording.files();
  wanted.json_lines = true;
  for (const std::string& path : recording::RecordingFiles::FirstPaths(wanted))
    judging.outputs().Add("--output", path, FileKind::kTrace);
  reports::Report report = judging.Begin(invocation);
  const process::RunOptions options = recording.Options(invocation);
  recording::RecordingFiles files(wanted);

  recording::SourceOptions source_options = recording.Source(options);
  source_options.endpoint_is_hosts = options.endpoint.value_or(Endpoint{}) == host;
  if (source_options.endpoint_is_hosts) {
    const std::string obstacle = options.command.empty()
                                     ? "there is no COMMAND to start in a network of its own"
                                     : TryIsolation(options).obstacle;
    if (!obstacle.empty()) {
      throw std::runtime_error(fmt::format(
          "The proxy and the host can't both listen at {}, because {}. Give the target another "
          "address with --endpoint, or the host with --host.",
          host.ToString(), obstacle));
    }
  }
  judging.BeforeRunning(invocation);
  // While this process is still on the machine's network.
  conformance::HostDialer dialer(host, source_options.peer_user);
  process::Progress progress;
  recording::TargetSource source(options, source_options, progress);
  const Duration host_timeout =
      Scaled(std::chrono::duration<double>(options.startup_seconds), options);
  conformance::FillPartialReport(
      {Side::kTarget, Side::kHost},
      {RunProxy(source, dialer, files,
                {host_timeout, Scaled(conformance::tolerance::kAnswer.usual, options),
                 recording.duration(), SayLive})},
      report);
  if (const std::string names = files.Describe(); !names.empty())
    report.notes.push_back("Recorded in " + names);
  return judging.Finish(std::move(report));
}

}  // namespace

Command AddProxy(CLI::App& app) {
  CLI::App* parser =
      app.add_subcommand("proxy", "Stand between a target and a host, and judge both");
  auto host = std::make_shared<std::string>(Endpoint{}.ToString());
  parser->add_option("--host", *host, "Where the host listens (default: @gatord_namespace)")
      ->type_name("WHERE");
  auto recording = std::make_shared<Recording>(*parser);
  auto judging = std::make_shared<Judging>(*parser);
  parser->footer("COMMAND is the target. Without one, the proxy waits for a target at --endpoint.");
  const auto run = [=](const Invocation& invocation) {
    return ProxyTo(Endpoint::Parse(*host), *recording, *judging, invocation);
  };
  return {.parser = parser, .run = run, .runs_program = true, .program_optional = true};
}

}  // namespace pipecheck::cli
