#include <cstdio>
#include <limits>

#include <gmock/gmock.h>
#include <pugixml.hpp>

#include "reports/json.h"
#include "reports/junit.h"
#include "reports/shell.h"
#include "reports/terminal.h"
#include "reports/verdict/sample_report.h"

namespace pipecheck::reports {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

const std::string kHostile = std::string("<script>]]>&\x1b[2J\xff\n\uf7ff") + '\0';

Report HostileReport() {
  Report report = SampleReport();
  report.shard = Shard{2, 3};
  report.filters = report.notes = {kHostile};
  report.general_rules = {"a.must"};
  report.policy = {true, {"a.*"}, {{"b.rare", "one"}}};
  constexpr auto kMax = std::numeric_limits<std::uint64_t>::max();
  report.outcomes[0] = {
      .case_id = "one",
      .exercised = {"a.must"},
      .findings = {{"a.must", kHostile, kHostile, kHostile, kHostile,
                    Place{Side::kHost, 1, 2, kMax, 1}, 7}},
      .skipped = {{"b.rare", {Cause::kRefused, kHostile}}},
      .measurements = {{kHostile, 0.1, kHostile}},
      .notes = {kHostile},
      .implementation = Implementation{kHostile, "hardware", kHostile, "process"},
      .conversation = {{Side::kHost, std::chrono::nanoseconds(5), {0, 0xff}, 1}, {}},
      .conversation_cut = true,
      .stderr_tail = kHostile,
      .repeat = kHostile,
      .seconds = 0.25};
  return report;
}

TEST(Terminal, OneDefectIsOneEntry) {
  Report report = SampleReport();
  for (Outcome& outcome : report.outcomes) {
    outcome.findings = {{"a.must", "Sent a selection.", "an echo", "None came.", "It sleeps.",
                         Place{Side::kTarget, 0, 2, 100, 4}, 3}};
    outcome.implementation = Implementation{.info = "ArmNN", .software_version = "Armnn 22.0"};
    outcome.stderr_tail = "terminate called\r\n\n";
    outcome.repeat = "pipecheck target --filter " + outcome.case_id;
  }
  EXPECT_EQ(RenderTerminal(report, Judge(report), false),
            R"(SKIP  1 rule: the target has no timeline
      b.rare

FAIL  a.must (MUST)   It must.
      Sent a selection.
      Expected an echo. None came.
      At: the target's packet 2, bytes 100 to 103 of its stream.
      Likely cause: It sleeps.
      Seen 6 times, in 2 cases: one, two.
      Specification: docs/specification.md#what-a-target-does
      stderr: terminate called
      Repeat: pipecheck target --filter one

ArmNN "Armnn 22.0": not conforming. 1 rule passed, 1 failed, 0 warnings, 1 skipped (6.1 s)
)");
}

TEST(Terminal, ShowsKnownFailuresMendedOnesAndErrors) {
  Report report = SampleReport();
  report.outcomes[0].findings = {SampleFinding("a.must")};
  report.policy.known_failures = {{"a.must"}, {"a.should"}};
  const std::string text = RenderTerminal(report, Judge(report), false);
  EXPECT_THAT(text, HasSubstr("KNOWN a.must (MUST)"));
  EXPECT_THAT(text, HasSubstr("FIXED a.should\n"));
  report.outcomes[1].error = "It never connected.";
  report.outcomes[1].stderr_tail = "no such file";
  EXPECT_THAT(
      RenderTerminal(report, Judge(report), false),
      HasSubstr("ERROR It never connected.\n      stderr: no such file\n\n./app: no verdict."));
}

TEST(Terminal, APeersTextStaysText) {
  const Report report = HostileReport();
  const std::string text = RenderTerminal(report, Judge(report), false);
  EXPECT_EQ(text.find_first_of(std::string("\x1b\xff\0", 3)), std::string::npos);
  EXPECT_THAT(RenderTerminal(report, Judge(report), true), HasSubstr("\x1b[31m"));
  EXPECT_THAT(RenderTerminal(report, Judge(report), true), Not(HasSubstr("\x1b[2J")));
}

TEST(Json, ComesBackWhole) {
  Report report = HostileReport();
  report.outcomes[1].error = kHostile;
  const std::string json = RenderJson(report, Judge(report));
  EXPECT_EQ(ReportFromJson(json), report);
  EXPECT_EQ(OutcomeFromJson(OutcomeToJson(report.outcomes[0])), report.outcomes[0]);
  for (const char* field : {R"("format_version": 1)", R"("offset": "18446744073709551615")",
                            R"("status": "fail")", R"("level": "SHOULD")"}) {
    EXPECT_THAT(json, HasSubstr(field));
  }
}

TEST(Json, AnErrorNamesTheField) {
  const auto refuses = [](const char* what) {
    return ThrowsMessage<std::runtime_error>(HasSubstr(what));
  };
  EXPECT_THAT([] { ReportFromJson("{"); }, refuses("not JSON"));
  EXPECT_THAT([] { ReportFromJson("{}"); }, refuses("no pipecheck report"));
  EXPECT_THAT([] { ReportFromJson(R"({"format_version":2})"); },
              refuses("format_version: expected 1"));
  EXPECT_THAT([] { OutcomeFromJson(R"({"case":"a","seconds":1,"exercised":["a",3]})"); },
              refuses("exercised[1]: expected a string, found 3"));
  const Report report = SampleReport();
  std::string json = RenderJson(report, Judge(report));
  json.replace(json.find(R"("id": "b.rare")"), 14, R"("id": "a.must")");
  EXPECT_THAT([&] { ReportFromJson(json); }, refuses(R"(rules: "a.must" is listed twice)"));
}

TEST(Junit, HasATestForEachRule) {
  const Report report = HostileReport();
  const std::string xml = RenderJunit(report, Judge(report));
  EXPECT_EQ(xml.find_first_of(std::string("\x1b\xff\0", 3)), std::string::npos);
  pugi::xml_document document;
  ASSERT_TRUE(document.load_string(xml.c_str()));
  const pugi::xml_node suite = document.child("testsuites").child("testsuite");
  EXPECT_EQ(suite.attribute("tests").as_int(), 3);
  EXPECT_EQ(suite.attribute("failures").as_int(), 1);
  EXPECT_EQ(suite.attribute("skipped").as_int(), 1);
  EXPECT_THAT(suite.find_child_by_attribute("name", "a.must").child("failure").text().get(),
              HasSubstr("<script>]]>&\\x1b"));
}

TEST(Junit, FailsWheneverTheRunDoes) {
  Report report = SampleReport();
  EXPECT_THAT(RenderJunit(report, Judge(report)), HasSubstr(R"(failures="0" errors="0")"));
  report.policy.known_failures = {{"a.must"}};
  EXPECT_THAT(RenderJunit(report, Judge(report)), HasSubstr(R"(failures="1" errors="0")"));
  report.outcomes[0].error = "It never connected.";
  EXPECT_THAT(RenderJunit(report, Judge(report)), HasSubstr(R"(failures="0" errors="1")"));
}

TEST(Shell, AQuotedWordReachesTheProgramUnchanged) {
  EXPECT_EQ(ShellCommand(std::vector<std::string>{"./app", "--n=1", "a b"}), "./app --n=1 'a b'");
  for (const std::string word : {"", "it's $(id) `id` * ~ \\", "\x1b[0m'\\\n1\xff"}) {
    const std::string command = "bash -c " + ShellQuote("printf '[%s]' " + ShellQuote(word));
    FILE* const pipe = popen(command.c_str(), "r");
    std::string output(100, '\0');
    output.resize(std::fread(output.data(), 1, output.size(), pipe));
    pclose(pipe);
    EXPECT_EQ(output, "[" + word + "]");
  }
}

}  // namespace
}  // namespace pipecheck::reports
