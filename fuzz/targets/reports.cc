// A JSON report or a list of known failures is refused with a reason, or reads back as it is
// written. Whatever a report holds stays text in each format.
#include <sstream>

#include <pugixml.hpp>

#include "fuzz/targets/script.h"
#include "fuzz/targets/targets.h"
#include "reference/trace/text.h"
#include "reports/html/html.h"
#include "reports/json.h"
#include "reports/junit.h"
#include "reports/known_failures.h"
#include "reports/terminal.h"
#include "reports/verdict/sample_report.h"

namespace pipecheck::fuzz {
namespace {

template <typename Read>
auto Attempt(Read read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const std::runtime_error& error) {
    Require(*error.what() != '\0', "a refusal has a reason");
    return std::nullopt;
  }
}

void CheckReport(const reports::Report& report) {
  const reports::Verdict verdict = reports::Judge(report);
  Require(reports::ReportFromJson(reports::RenderJson(report, verdict)) == report,
          "a report reads back as it was written");

  std::istringstream lines(reports::RenderTerminal(report, verdict, false));
  for (std::string line; std::getline(lines, line);) {
    Require(trace::Printable(line) == line, "a report is safe to show");
  }

  // The dictionary and the seeds have this tag.
  Require(reports::RenderHtml(report, verdict).find("<fuzz") == std::string::npos,
          "text stays text in HTML");

  const std::string junit = reports::RenderJunit(report, verdict);
  pugi::xml_document document;
  Require(document.load_buffer(junit.data(), junit.size()), "JUnit is XML");
  Require(document.select_nodes("//failure | //error").empty() == (verdict.exit_code() == 0),
          "JUnit fails exactly when the run does");
}

void CheckKnownFailures(std::string_view text) {
  const reports::Ids ids{{"a.must", "a.should", "b.rare"}, {"one", "two"}};
  const auto list = Attempt([&] { return reports::ReadKnownFailures(text, ids); });
  if (!list) return;
  reports::Report report = reports::SampleReport();
  report.outcomes[1].findings = {reports::SampleFinding("a.must")};
  report.policy.known_failures = *list;
  const std::string written = reports::WriteKnownFailures(report, reports::Judge(report));
  report.policy.known_failures = reports::ReadKnownFailures(written, ids);
  Require(reports::Judge(report).exit_code() == 0, "a run passes with the list that it wrote");
}

}  // namespace

void FuzzReports(ByteView input) {
  const std::string_view text = AsText(input);
  if (const auto report = Attempt([&] { return reports::ReportFromJson(text); })) {
    CheckReport(*report);
  }
  CheckKnownFailures(text);
}

}  // namespace pipecheck::fuzz
