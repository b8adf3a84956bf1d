// Each kind of expectation passes a test peer that keeps it, and fails one that does not.

#include <gmock/gmock.h>

#include "conformance/cases/case.h"
#include "conformance/mutants/simulation.h"
#include "conformance/scenario/scenario.h"

namespace pipecheck::conformance::scenario {
namespace {

using mutants::TestHost;
using mutants::TestTarget;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;
using Quirk = decltype(mutants::TestPeer::quirk);

// It counts what a request of its own says, and a job for each millisecond.
void Works(TestTarget& t) {
  t.reconnects = true;
  t.on_step = [&t, last = t.Now()]() mutable {
    for (; last + 1ms <= t.Now(); last += 1ms) t.values[0] += t.selection.Stops() ? 0 : 1;
  };
  t.on_request = [&t](nlohmann::json& request) {
    if (request["op"] == "work") t.values[request["uid"]] += request["amount"].get<int>();
    if (request["op"] == "hang") request.clear();
  };
}

void Serves(TestHost& /*host*/) {}

// "pass", or what the scenario's rule got instead. Other findings follow.
std::string Result(const std::string& steps, Quirk quirk = Works, const CaseOptions& options = {}) {
  const std::string head = quirk.index() == 0 ? "steps:\n- acknowledge\n" : "side: host\nsteps:\n";
  const Case test_case = CaseOf(ReadScenario("s.yaml", head + steps));
  const mutants::TestPeer peer{"", {}, quirk};
  mutants::Simulation simulation(peer, test_case.needs_adapter);
  const reports::Outcome outcome = RunCase(test_case, simulation, simulation, options).outcome;
  std::string own = outcome.skipped.contains("scenario.s")
                        ? "untested: " + WordsOf(outcome.skipped.at("scenario.s"))
                    : outcome.exercised.contains("scenario.s") ? "pass"
                                                               : "nothing";
  std::string others = outcome.error;
  for (const reports::Finding& each : outcome.findings) {
    const std::string text =
        each.context + " Expected " + each.expected + ". " + each.actual + " " + each.hint;
    if (each.rule == "scenario.s") own = "fail: " + text;
    if (each.rule != "scenario.s") others += " | " + each.rule + " " + text;
  }
  return own + others;
}

constexpr const char* kCountsSeven =
    "- select: {counters: Work/Cycles, period: 10ms}\n"
    "- request: {op: work, uid: 5, amount: 3}\n"
    "- request: {op: work, uid: 6, amount: 4}\n";

std::string AfterSeven(const std::string& steps, Quirk quirk = Works) {
  return Result(kCountsSeven + steps, quirk);
}

TEST(Total, AddsUpAllCoresOrOne) {
  EXPECT_EQ(AfterSeven("- expect: {counter: Cycles, total: 7}\n"
                       "- expect: {counter: {name: Cycles, device: npu, core: 1}, total: 4}\n"
                       "- expect: {counter: Cycles, total: 4, since: step}"),
            "pass");
  EXPECT_THAT(AfterSeven("- expect: {counter: Cycles, total: 8, within: 1s}"),
              StartsWith("fail: s.yaml:6 Expected the values of Cycles to add up to exactly 8 "
                         "within 1 s. They add up to 7, in "));
  EXPECT_THAT(AfterSeven("- expect: {counter: Cycles, total: {max: 6}}"), HasSubstr("add up to 7"));
}

TEST(Total, DoesNotPassOnItsWayToTooMuch) {
  EXPECT_THAT(Result("- select: Work/Jobs\n- expect: {counter: Jobs, total: {min: 200, max: 300}}"),
              StartsWith("fail: s.yaml:4"));
}

TEST(Total, KeepsItsUpperEndForAllTheTimeThatItIsGiven) {
  const std::string steps = "- select: Work/Jobs\n- expect: {counter: Jobs, total: {max: 2000}";
  EXPECT_EQ(Result(steps + ", within: 1s}"), "pass");
  EXPECT_THAT(Result(steps + ", within: 3s}"), StartsWith("fail: s.yaml:4"));
}

TEST(Total, CountsFromTheLastSelectionUnlessTold) {
  EXPECT_EQ(AfterSeven("- stop\n- expect: {counter: Cycles, total: 7}\n"
                       "- select: Cycles\n- expect: {counter: Cycles, total: 0}\n"
                       "- expect: {counter: Cycles, total: 7, since: connection}\n"
                       "- hang_up\n- connect\n- acknowledge\n- select: Cycles\n"
                       "- expect: {counter: Cycles, total: 0, since: connection}\n"
                       "- expect: {counter: Cycles, total: 7, since: start}"),
            "pass");
}

TEST(Names, AreLookedUpInEachSessionsOwnDirectory) {
  const Quirk renumbers = +[](TestTarget& t) {
    Works(t);
    t.on_hang_up = [&t](bool) { t.counter(4).first_uid = t.counter(4).last_uid = 13; };
  };
  EXPECT_EQ(Result("- hang_up\n- connect\n- acknowledge\n- select: Faults\n"
                   "- expect: {packet: periodic_selection, fields: {uids: [13]}}",
                   renumbers),
            "pass");
}

TEST(Level, GoesByFreshSamples) {
  const std::string raise = "- select: Queue\n- request: {op: work, uid: 3, amount: 5}\n";
  EXPECT_EQ(Result(raise + "- expect: {counter: Queue, level: 700005, for: 1s}"), "pass");
  EXPECT_THAT(Result(raise + "- expect: {counter: Queue, level: 700000}"),
              AllOf(StartsWith("fail: s.yaml:5"), HasSubstr("It is 700005.")));
}

TEST(Level, MustStayForItsTime) {
  const Quirk grows =
      +[](TestTarget& t) { t.Edit<PeriodicCapture>([&t](PeriodicCapture&) { ++t.values[3]; }); };
  EXPECT_EQ(Result("- select: Queue\n- expect: {counter: Queue, level: {max: 700030}}", grows),
            "pass");
  EXPECT_THAT(
      Result("- select: Queue\n- expect: {counter: Queue, level: {max: 700030}, for: 2s}", grows),
      HasSubstr("for 2 s. It was, and then became 700031."));
}

TEST(Rate, IsPerSecond) {
  EXPECT_EQ(Result("- select: Jobs\n- expect: {counter: Jobs, rate: {min: 950, max: 1050}}"),
            "pass");
  EXPECT_THAT(
      Result("- select: Jobs\n- expect: {counter: Jobs, rate: {min: 2000}}"),
      StartsWith("fail: s.yaml:4 Expected Jobs to count at least 2000 a second. It counted "));
}

TEST(Rate, CountsOnlyIfASecondRunShowsItToo) {
  static int starts = 0;
  starts = 0;
  const Quirk slow_at_first = +[](TestTarget& t) {
    ++starts;
    if (starts > 1) Works(t);
  };
  EXPECT_EQ(Result("- select: Jobs\n- expect: {counter: Jobs, rate: {min: 900}}", slow_at_first),
            "pass");
  EXPECT_EQ(starts, 2);
}

TEST(Packets, AreMatchedByFieldsAndCounters) {
  const std::string job =
      "- select_job: {counters: [Cycles], object_id: 7}\n"
      "- request: {op: job, phase: after, object_id: 7}\n";
  EXPECT_EQ(Result(job + "- expect: {packet: job_capture, counters: Cycles, count: 1,\n"
                         "    fields: {object_id: 7, phase: after, values: [{value: {max: 0}}]}}"),
            "pass");
  EXPECT_THAT(Result(job + "- expect: {packet: job_capture, fields: {phase: before}}"),
              HasSubstr(R"(None came. The last that did not fit was {"type":"job_capture")"));
  EXPECT_THAT(Result(job + "- expect: {packet: job_capture, counters: Jobs}"), StartsWith("fail"));
  EXPECT_THAT(Result(job + "- expect: {packet: job_selection}"), HasSubstr("since: connection"));
  EXPECT_EQ(Result(job + "- expect: {packet: job_selection, since: connection}"), "pass");
  // It came while the request was still being waited for.
  EXPECT_THAT(Result(job + "- expect: {silence: 100ms, packet: job_capture}"),
              StartsWith("fail: s.yaml:5 Expected no job_capture packet for 100 ms. 1 came."));
}

TEST(Silence, BeginsOnceACommandHasHadItsEffect) {
  EXPECT_EQ(
      Result("- select: [Jobs, Queue]\n- select: Queue\n- expect: {silence: 1s, counter: Jobs}\n"
             "- stop\n- deactivate_timeline\n- expect: {silence: 1s}"),
      "pass");
  EXPECT_THAT(Result("- stop\n- expect: {silence: 1s}"), HasSubstr("timeline_messages"));
}

TEST(Timeline, HasEntitiesAndRunsWithTheirDurations) {
  EXPECT_EQ(Result("- expect: {entity: {type: layer, name: Pool, parent: Net}, count: 1}\n"
                   "- expect: {entity: Conv, count: 0}\n"
                   "- expect: {run: {type: inference, of: Net}, count: {min: 3}, duration: 500us}"),
            "pass");
  EXPECT_THAT(Result("- expect: {entity: {type: layer, name: Conv}}"),
              HasSubstr("There was none. Others are {name: Pool, type: layer}."));
  EXPECT_THAT(Result("- expect: {entity: {name: Pool, parent: Other}}"), StartsWith("fail"));
  EXPECT_THAT(Result("- expect: {run: inference, duration: {min: 1ms}}"),
              HasSubstr("to take at least 1 ms. One of "));
  EXPECT_THAT(Result("- pause: 1s\n- deactivate_timeline\n- stop\n- expect: {run: inference}"),
              HasSubstr("since: connection"));
}

TEST(Life, FailsWhereverTheDeathShows) {
  EXPECT_EQ(Result("- stop\n- expect: alive"), "pass");
  const Quirk dies = +[](TestTarget& t) { t.CrashOn<PeriodicSelection>(); };
  EXPECT_THAT(Result("- stop\n- expect: {alive: 1s}", dies),
              AllOf(StartsWith("fail: s.yaml:4 Expected the program to stay alive. It crashed"),
                    HasSubstr("| session.stays-up s.yaml:3: ")));
  EXPECT_THAT(Result("- stop", dies), StartsWith("untested: the case could not go on"));
}

TEST(Requests, OfTheUsersOwnMustBeAnswered) {
  EXPECT_THAT(Result("- request: hang\n  within: 1s"),
              StartsWith("fail: s.yaml:3 Expected the adapter"));
}

TEST(WhatCannotBeTested, IsNoPass) {
  for (const auto& [steps, why] : std::vector<std::pair<std::string, std::string>>{
           {"- select: Cycels",
            R"(s.yaml:3: There is no counter "Cycels". Did you mean "Work/Cycles"?)"},
           {"- select: [{name: Cycles, core: 2}]", "has no core 2"},
           {"- expect: {counter: Cycles, total: 0}", "has not been selected"},
           {"- expect: {silence: 1s, counter: Nothing}", "There is no counter"},
           {"- select: Queue\n- expect: {counter: Queue, total: 0}", "is an absolute counter"},
           {"- select_job: {counters: Cycles, object_id: 1}\n- expect: {counter: Cycles, total: 0}",
            "Too little came"},
           {"- hang_up\n- expect: {silence: 1s, packet: job_capture}",
            "The connection was closed"}}) {
    EXPECT_THAT(Result(steps), AllOf(StartsWith("untested"), HasSubstr(why)));
  }
  const Quirk plain = +[](TestTarget& t) {
    t.Unlist({PacketType::kTimelineDirectory, PacketType::kTimelineMessages});
  };
  EXPECT_THAT(Result("- hang_up\n- connect\n- acknowledge", plain),
              HasSubstr("s.yaml:4: The target did not connect again"));
  EXPECT_THAT(Result("- expect: {entity: Conv, count: 0}", plain), StartsWith("untested"));
  EXPECT_THAT(Result("- expect: {entity: Conv}", plain),
              AllOf(StartsWith("untested"), HasSubstr("activate_timeline")));
  EXPECT_EQ(Result("- require: timeline", plain), "untested: the target has no timeline");
  EXPECT_THAT(Result("- expect: {entity: Conv}\n- stop", Works, {.steps = "2-3"}),
              StartsWith("untested"));
  EXPECT_THAT(Result("- stop\nrules: framing.split-header"), HasSubstr("its steps did not test"));
}

TEST(ListedRules, BindTheScenarioEvenIfTheyAreShoulds) {
  const std::string steps = "- request_directory\nrules: text.character-set";
  EXPECT_EQ(Result(steps), "pass");
  EXPECT_THAT(Result(
                  steps, +[](TestTarget& t) { t.counter(0).name = "\xff"; }),
              StartsWith("fail"));
}

TEST(Hosts, AreSentTheGivenValuesAndMustReportThem) {
  const std::string steps =
      "- metadata\n- declare: [NPU/Jobs, {name: NPU/Cycles, cores: 2}]\n"
      "- expect: {packet: periodic_selection, counters: [Cycles, Jobs]}\n"
      "- serve: {samples: 3, values: [{name: Cycles, core: 1, value: 4000000000}]}\n"
      "- expect: {counter: Jobs, level: 0}\n"
      "- expect: {line: {event: value, name: Cycles, core: 1}, count: 3}\n";
  EXPECT_EQ(Result(steps + "- expect: {counter: NPU/Cycles, total: 12000000000}", Serves), "pass");
  EXPECT_THAT(Result(steps + "- expect: {counter: NPU/Cycles, total: 1}", Serves),
              HasSubstr("They add up to 12000000000"));
}

TEST(Hosts, HaveEachTargetsCommandsApart) {
  const std::string steps =
      "- metadata: {connection: a}\n- declare: A/One\n- serve\n"
      "- metadata: {connection: b}\n- expect: {packet: acknowledgement, count: 1}\n";
  EXPECT_EQ(
      Result(steps + "- expect: {connection: a, packet: periodic_selection, since: connection}",
             Serves),
      "pass");
  EXPECT_THAT(Result(steps + "- expect: {packet: periodic_selection, since: connection}", Serves),
              StartsWith("fail"));
}

}  // namespace
}  // namespace pipecheck::conformance::scenario
