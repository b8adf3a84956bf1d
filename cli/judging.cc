#include "cli/judging.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <iostream>
#include <set>
#include <stdexcept>

#include <CLI/CLI.hpp>
#include <fmt/chrono.h>

#include "cli/files.h"
#include "conformance/rules/rule.h"
#include "process/process.h"
#include "process/program_files.h"
#include "reference/trace/text.h"
#include "reports/badge.h"
#include "reports/html/html.h"
#include "reports/json.h"
#include "reports/junit.h"
#include "reports/secrets.h"
#include "reports/shell.h"
#include "reports/terminal.h"
#include "reports/verdict/scenarios.h"

namespace pipecheck::cli {
namespace {

constexpr std::size_t kMaxKnownFailuresSize = std::size_t{1} << 20;

}  // namespace

bool WantsColour(int descriptor) {
  const char* const no_colour = std::getenv("NO_COLOR");
  const char* const term = std::getenv("TERM");
  return isatty(descriptor) == 1 && (no_colour == nullptr || *no_colour == '\0') &&
         (term == nullptr || std::string_view(term) != "dumb");
}

void AddClaimOption(CLI::App& parser, std::vector<std::string>& claims) {
  const auto to_feature = [](std::string& text) -> std::string {
    text = CLI::detail::to_lower(std::string(trace::Trim(text)));
    if (std::ranges::count(reports::AllFeatures(), text, &reports::Feature::name) != 0) return "";
    return "there is no feature \"" + text +
           "\". The features are core, counters, timeline, jobs and values";
  };
  parser.add_option("--claim", claims, "Fail unless this feature was tested and conforms")
      ->type_name("FEATURE")
      ->transform(CLI::Validator(to_feature, ""))
      ->allow_extra_args(false);
}

Judging::Judging(CLI::App& parser) : parser_(parser) {
  const auto file = [&](const char* name, std::string& path, const char* help) {
    parser.add_option(name, path, help)->type_name("FILE");
  };
  file("--json", json_, "Write the whole report as JSON");
  file("--junit", junit_, "Write the verdicts as JUnit XML");
  file("--html", html_, "Write the report as one web page");
  file("--badge", badge_, "Write an SVG badge with the features that conform");
  file("--known-failures", known_failures_, "Accept the failures that this file lists");
  file("--write-known-failures", write_known_failures_,
       "Write this run's failures, for --known-failures");
  parser.add_flag("--strict", policy_.strict, "Fail on a broken SHOULD too");
  parser.add_option("--require", policy_.required, "Fail if one of these rules is skipped")
      ->type_name("GLOB")
      ->allow_extra_args(false);
  AddClaimOption(parser, policy_.claims);
}

// All but those that only say where to write.
std::vector<reports::GivenOption> Judging::GivenOptions() const {
  const std::set<std::string> outputs{
      "--json",    "--junit",  "--html", "--badge", "--write-known-failures", "--write-directory",
      "--log-dir", "--output", "--force"};
  std::vector<reports::GivenOption> given;
  for (const CLI::Option* option : parser_.get_options()) {
    if (!option->nonpositional() || outputs.contains(option->get_name())) continue;
    for (const std::string& value : option->results())
      given.push_back(
          {option->get_name(), option->get_expected_min() == 0 && value == "true" ? "" : value});
  }
  return given;
}

reports::Report Judging::Begin(const Invocation& invocation) {
  start_ = std::chrono::steady_clock::now();
  outputs_.Add("--json", json_, FileKind::kReport);
  outputs_.Add("--junit", junit_, FileKind::kJunit);
  outputs_.Add("--html", html_, FileKind::kReportPage);
  outputs_.Add("--badge", badge_, FileKind::kBadge);
  outputs_.Add("--write-known-failures", write_known_failures_, FileKind::kKnownFailures);
  outputs_.AddInput(known_failures_, "--write-known-failures");
  for (const std::string& word : invocation.program) {
    if (word != "-") outputs_.AddInput(word);
  }
  outputs_.Open();

  // They take longer to list than a small trace takes to lint.
  const reports::Ids ids =
      policy_.required.empty() && known_failures_.empty() ? reports::Ids() : AllIds();
  for (const std::string& glob : policy_.required) {
    const auto matches = [&](const std::string& id) { return reports::MatchesGlob(glob, id); };
    if (!reports::IsScenarioRule(glob) &&
        std::none_of(ids.rules.begin(), ids.rules.end(), matches)) {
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
  return {.suite_version = PIPECHECK_VERSION,
          .specification_version = conformance::kSpecificationVersion,
          .options = GivenOptions(),
          .command = reports::ShellCommand(invocation.arguments),
          .date = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
          .subject = reports::ShellCommand(invocation.program),
          .policy = policy_};
}

void Judging::BeforeRunning(const Invocation& invocation) {
  if (!invocation.program.empty()) process::DemandStartable(invocation.program.front());
  outputs_.RemoveEarlierReports();
}

int Judging::Finish(reports::Report report) const {
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  process::IdentifyProgram(report);
  for (reports::Outcome& outcome : report.outcomes) {
    if (outcome.findings.empty() && outcome.error.empty()) outcome.stderr_tail.clear();
  }
  return Publish(report);
}

void Judging::SaveFiles(const reports::Report& report) const {
  const reports::Verdict verdict = reports::Judge(report);
  if (!json_.empty()) outputs_.Save(json_, RenderJson(report, verdict));
  if (!junit_.empty()) outputs_.Save(junit_, RenderJunit(report, verdict));
  if (!html_.empty()) outputs_.Save(html_, RenderHtml(report, verdict));
  if (!badge_.empty()) outputs_.Save(badge_, RenderBadge(verdict));
  if (!write_known_failures_.empty() && verdict.conclusion() != reports::Conclusion::kNoVerdict)
    outputs_.Save(write_known_failures_, WriteKnownFailures(report, verdict));
}

int Judging::Publish(const reports::Report& report) const {
  const reports::Verdict verdict = reports::Judge(report);

  const bool stdout_taken = outputs_.TakesStandardOutput();
  const bool colour = WantsColour(stdout_taken ? STDERR_FILENO : STDOUT_FILENO);
  (stdout_taken ? std::cerr : std::cout) << RenderTerminal(report, verdict, colour) << std::flush;

  SaveFiles(reports::WithoutSecrets(report, environ));
  return verdict.exit_code();
}

}  // namespace pipecheck::cli
