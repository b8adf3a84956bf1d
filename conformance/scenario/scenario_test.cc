// What the reader takes, and what it says about the rest.
#include "conformance/scenario/scenario.h"

#include <fstream>
#include <sstream>

#include <gmock/gmock.h>

#include "conformance/scenario/schema.h"
#include "conformance/walk/sample_target.h"

namespace pipecheck::conformance::scenario {
namespace {

using testing::HasSubstr;

std::string RefusalOf(const std::string& text, const CounterDirectory* counters = nullptr) {
  try {
    ReadScenario("a.yaml", text, counters);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "none";
}

Walk WalkOfText(const std::string& text) {
  TargetFacts facts{kNativeOrder, {kAllPacketTypes.begin(), kAllPacketTypes.end()}, true};
  facts.directory = PlainDirectory();
  const auto scenario = ReadScenario("a.yaml", text);
  return ScriptOf(*scenario, /*built_in=*/true)(facts);
}

TEST(Reader, NamesTheLineAndTheNearestWord) {
  const std::string head = "title: T\nsteps:\n  - acknowledge\n  - ";
  for (const auto& [step, refusal] : std::vector<std::pair<std::string, std::string>>{
           {"selct: [A/B]", R"(There is no step "selct". Did you mean "select"?)"},
           {"Hang_Up", R"(There is no step "Hang_Up". Did you mean "hang_up"?)"},
           {"pause:10ms", R"(There is no step "pause:10ms". Put a space after the colon.)"},
           {"serve", R"(serve is a step for testing a host. For that, write "side: host")"},
           {"select: {counters: [A/B], peroid: 1ms}",
            R"(select has no key "peroid". Did you mean "period"?)"},
           {"select: {counters: [A/B], period: 10}", "Expected a time with its unit"},
           {"select: {counters: [A/B], period: 72min}", "Expected a time of at most"},
           {"select: {period: 1ms}", R"(select needs "counters".)"},
           {"select: {counters: [{name: B, cor: 1}]}",
            R"(A counter has no key "cor". Did you mean "core"?)"},
           {"stop: {cuts: [8]}", "The packet has only 8 bytes."},
           {"stop: {wait: replys}", R"(wait can't be "replys". Did you mean "replies"?)"},
           {"expect: {packet: job_captures}",
            R"(packet can't be "job_captures". Did you mean "job_capture"?)"},
           {"expect: {packet: job_capture, fields: {objectid: 7}}",
            R"(job_capture has no field "objectid". Did you mean "object_id"?)"},
           {"expect: {packet: job_capture, fields: {values: [{valeu: 7}]}}",
            R"(values has no field "valeu". Did you mean "value"?)"},
           {"expect: {counter: A/B}", "Say what to expect of the counter"},
           {"expect: {counter: A/B, total: 1, level: 2}", "level does not go with total"},
           {"expect: {counter: A/B, total: {min: 2, max: 1}}", "min is greater than max."},
           {"expect: {counter: A/B, total: {}}", "Expected one value, or a range"},
           {"expect: {counter: A/B, total: '1,000'}", "Expected a number"},
           {"expect: {counter: A/B, total: 1, total: 2}", R"("total" is given twice.)"},
           {"send: {type: job_selection, uids: []}",
            "In this packet, object_id: this field is missing."},
           {"request: {count: 1}", "Expected a request with an op"},
           {"repeat: {times: 0, steps: [stop]}", "Expected at least 1"},
           {"{stop: , hang_up: }", "hang_up is a step of its own"}}) {
    EXPECT_THAT(RefusalOf(head + step + "\n"), HasSubstr("a.yaml:4: " + refusal));
  }
}

TEST(Reader, RefusesStepsInAnOrderThatCannotWork) {
  EXPECT_THAT(RefusalOf("steps: [select: A/B]"), HasSubstr("Put acknowledge before"));
  EXPECT_THAT(RefusalOf("steps: [hang_up, stop]"), HasSubstr("Put connect before"));
  EXPECT_THAT(RefusalOf("steps: [stall, expect: {silence: 1s}]"), HasSubstr("Put resume before"));
  EXPECT_THAT(RefusalOf("side: host\nsteps: [serve]"), HasSubstr("Put metadata before"));
  EXPECT_THAT(RefusalOf("rules: capture.rat\nsteps: [stop]"), HasSubstr(R"("capture.rate"?)"));
}

TEST(Reader, RefusesAnUnknownCounterWhereItKnowsThem) {
  EXPECT_EQ(RefusalOf("side: host\nsteps:\n- metadata\n- declare: [NPU/Cycles]\n"
                      "- serve: {values: {NPU/Cycels: 1}}"),
            R"(a.yaml:5: There is no counter "NPU/Cycels". Did you mean "NPU/Cycles"?)");
  const CounterDirectory listed = PlainDirectory();
  EXPECT_EQ(RefusalOf("steps:\n- acknowledge\n- select: work/jobs", &listed),
            R"(a.yaml:3: There is no counter "work/jobs". Did you mean "Work/Jobs"?)");
  EXPECT_EQ(RefusalOf("steps:\n- acknowledge\n- select: [Jobs, Work/Queue]", &listed), "none");
}

TEST(Reader, RefusesWhatIsTooMuch) {
  std::string aliases = "a0: &a0 [x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 30; ++i) {
    const std::string last = "*a" + std::to_string(i - 1);
    aliases += "a" + std::to_string(i) + ": &a" + std::to_string(i) + " [" + last + ", " + last +
               ", " + last + "]\n";
  }
  EXPECT_THAT(RefusalOf(aliases), HasSubstr("With its aliases written out"));
  EXPECT_THAT(RefusalOf("steps: &a [*a]"), HasSubstr("inside itself"));
  EXPECT_THAT(RefusalOf("steps: " + std::string(5000, '[')), HasSubstr("nested over 32 deep"));
  EXPECT_THAT(RefusalOf(std::string(kMaxFileSize + 1, '\n')), HasSubstr("at most 1 MiB"));
  EXPECT_THAT(
      RefusalOf("steps: [repeat: {times: 9999, steps: [repeat: {times: 9999, steps: [stop]}]}]"),
      HasSubstr("over 20000 steps"));
  EXPECT_THAT(RefusalOf("steps: [repeat: {times: 11, steps: [pause: 1min]}]"),
              HasSubstr("add up to over 10min"));
}

TEST(Reader, TakesAFileHoweverItWasSavedOrLaidOut) {
  const Walk plain =
      WalkOfText("steps:\n  - acknowledge\n  - select: {counters: [11], period: 10ms}\n");
  ASSERT_EQ(plain.steps.size(), 2U);
  for (const char* text :
       {"\xef\xbb\xbf# A comment\r\n\r\nsteps:\r\n- acknowledge  \r\n\r\n- select: {counters: 11, "
        "period: 10 MS}",
        "---\nsteps:\n- acknowledge:\n- select:\n    period: 0.01s\n    counters:\n      - uid: "
        "0xb\n...\n",
        "steps:\n- acknowledge\n- period: 10000us\n  select: [11]\n---\n",
        R"({"steps": ["acknowledge", {"select": {"counters": [11], "period": "10ms"}}]})"}) {
    EXPECT_TRUE(WalkOfText(text) == plain) << text;
  }
  EXPECT_THAT(RefusalOf("steps:\n\t- stop\n"),
              HasSubstr("a.yaml:2: This line is indented with a tab"));
  EXPECT_THAT(RefusalOf("title:\u00a0T\nsteps:\n- stop"), HasSubstr("no-break space"));
  EXPECT_THAT(RefusalOf("steps:\r- stop\r"), HasSubstr("CR alone"));
  EXPECT_THAT(RefusalOf(std::string("\xff\xfes\0t\0", 6)), HasSubstr("UTF-16"));
  EXPECT_THAT(RefusalOf("steps: [stop]\n---\nsteps: [stop]"), HasSubstr("one scenario"));
  EXPECT_THAT(RefusalOf(""), HasSubstr("Expected a scenario"));
}

TEST(Reader, WritesRepeatsOut) {
  EXPECT_TRUE(WalkOfText("steps: [acknowledge, {repeat: 2, steps: [stop, pause: 1ms]}]") ==
              WalkOfText("steps: [acknowledge, stop, pause: 1ms, stop, pause: 1ms]"));
}

TEST(Reader, TakesTheIdsFromTheFilesName) {
  const auto scenario = ReadScenario("bugs/Stuck_v1.2.YAML", "steps: [stop]");
  EXPECT_EQ(scenario->case_id, "scenario-stuck-v1-2");
  EXPECT_EQ(scenario->rule.id, "scenario.stuck-v1-2");
}

TEST(Schema, IsUpToDate) {
  std::ostringstream file;
  file << std::ifstream(PIPECHECK_SOURCE_DIR "/conformance/scenario/scenario.schema.json").rdbuf();
  EXPECT_TRUE(file.str() == SchemaText())
      << "Run: pipecheck scenario --schema -o conformance/scenario/scenario.schema.json";
}

}  // namespace
}  // namespace pipecheck::conformance::scenario
