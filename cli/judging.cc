#include "cli/judging.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <iostream>
#include <stdexcept>

#include <CLI/CLI.hpp>
#include <fmt/chrono.h>

#include "cli/files.h"
#include "reports/html/html.h"
#include "reports/json.h"
#include "reports/junit.h"
#include "reports/shell.h"
#include "reports/terminal.h"

namespace pipecheck::cli {
namespace {

constexpr std::size_t kMaxKnownFailuresSize = std::size_t{1} << 20;

bool WantsColour(int descriptor) {
  const char* const no_colour = std::getenv("NO_COLOR");
  const char* const term = std::getenv("TERM");
  return isatty(descriptor) == 1 && (no_colour == nullptr || *no_colour == '\0') &&
         (term == nullptr || std::string_view(term) != "dumb");
}

}  // namespace

Judging::Judging(CLI::App& parser) {
  const auto file = [&](const char* name, std::string& path, const char* help) {
    parser.add_option(name, path, help)->type_name("FILE");
  };
  file("--json", json_, "Write the whole report as JSON");
  file("--junit", junit_, "Write the verdicts as JUnit XML");
  file("--html", html_, "Write the report as one web page");
  file("--known-failures", known_failures_, "Accept the failures that this file lists");
  file("--write-known-failures", write_known_failures_, "List this run's failures in that form");
  parser.add_flag("--strict", policy_.strict, "Fail on a broken SHOULD too");
  parser.add_option("--require", policy_.required, "Fail if one of these rules is skipped")
      ->type_name("GLOB")
      ->allow_extra_args(false);
}

reports::Report Judging::Begin(const Invocation& invocation) {
  start_ = std::chrono::steady_clock::now();
  const reports::Ids ids = AllIds();
  for (const std::string& glob : policy_.required) {
    const auto matches = [&](const std::string& id) { return reports::MatchesGlob(glob, id); };
    if (std::none_of(ids.rules.begin(), ids.rules.end(), matches)) {
      throw std::runtime_error("--require " + glob +
                               " matches no rule. `pipecheck rules` lists them.");
    }
  }
  if (!known_failures_.empty()) {
    const std::string text = ReadWholeFile(known_failures_, kMaxKnownFailuresSize);
    try {
      policy_.known_failures = reports::ReadKnownFailures(text, ids);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(InputName(known_failures_) + ": " + error.what());
    }
  }
  if (!html_.empty()) reports::DemandHtml();
  for (const std::string& path : {json_, junit_, html_, write_known_failures_}) {
    if (!path.empty()) CheckWritable(path);
  }
  return {.suite_version = PIPECHECK_VERSION,
          .command = reports::ShellCommand(invocation.arguments),
          .date = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
          .subject = reports::ShellCommand(invocation.program),
          .policy = policy_};
}

int Judging::Finish(reports::Report report) const {
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  return Publish(report);
}

int Judging::Publish(const reports::Report& report, bool stdout_taken) const {
  const reports::Verdict verdict = reports::Judge(report);

  stdout_taken =
      stdout_taken || json_ == "-" || html_ == "-" || junit_ == "-" || write_known_failures_ == "-";
  const bool colour = WantsColour(stdout_taken ? STDERR_FILENO : STDOUT_FILENO);
  (stdout_taken ? std::cerr : std::cout) << RenderTerminal(report, verdict, colour) << std::flush;

  if (!json_.empty()) SaveFile(json_, RenderJson(report, verdict));
  if (!junit_.empty()) SaveFile(junit_, RenderJunit(report, verdict));
  if (!html_.empty()) SaveFile(html_, RenderHtml(report, verdict));
  if (!write_known_failures_.empty() && verdict.conclusion != reports::Conclusion::kNoVerdict) {
    SaveFile(write_known_failures_, WriteKnownFailures(report, verdict));
  }
  return verdict.exit_code();
}

}  // namespace pipecheck::cli
