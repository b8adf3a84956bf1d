// examples/consumer/conformance_test.cc runs every case through the kit. This shows its failures.
#include <sys/socket.h>
#include <unistd.h>

#include <thread>

#include <gmock/gmock.h>

#include "conformance/gtest/case_result.h"
#include "conformance/gtest/object_subject.h"
#include "conformance/scenario/scenario.h"
#include "pipecheck/target/profiler.h"
#include "reference/transport/stream_socket.h"
#include "reference/wire/encoder.h"

namespace pipecheck::gtest {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

CaseResult RunOne(std::string_view id, Factory factory, const Options& options = {}) {
  const Side side = factory.index() == 0 ? Side::kTarget : Side::kHost;
  const auto& test_case =
      *std::ranges::find(conformance::CasesFor(side), id, &conformance::Case::id);
  ObjectSubject subject(std::move(factory), options.adapter, id == "session" ? 0s : 60s);
  return ResultOf(test_case, RunCase(test_case, subject, SystemClock()).outcome, options);
}

// Sends its metadata and a directory of this one counter, without waiting for anything.
TargetFactory Declaring(const CounterRecord& counter) {
  return [=](const TargetSetup& setup) {
    std::shared_ptr<Connection> connection = setup.connect();
    Encoder encoder;
    Metadata metadata{.versions = FullVersionTable()};
    metadata.versions.resize(3);  // It obeys no command but the acknowledgement.
    WriteAll(*connection, encoder.Encode(metadata), 0s);
    WriteAll(*connection, encoder.Encode(CounterDirectory{.categories = {{"C", {counter}}}}), 0s);
    return connection;
  };
}

TEST(Kit, ABrokenMustFailsWithItsPlace) {
  EXPECT_THAT(RunOne("handshake", Declaring({.device = 9, .name = "N"})).failures,
              ElementsAre(AllOf(HasSubstr("directory.owners-declared (MUST)"),
                                HasSubstr("of the target's stream, in its packet 1"))));
}

TEST(Kit, ABrokenShouldWarnsUnlessStrict) {
  const TargetFactory target = Declaring({.name = "\xff\x1b[2J"});
  const CaseResult lenient = RunOne("handshake", target);
  EXPECT_THAT(lenient.failures, IsEmpty());
  EXPECT_THAT(lenient.warnings,
              ElementsAre(AllOf(HasSubstr("text.character-set"), Not(HasSubstr("\x1b"))),
                          HasSubstr("handshake.silent-until-acknowledged")));
  EXPECT_EQ(RunOne("handshake", target, {.strict = true}).failures, lenient.warnings);
}

TEST(Kit, AKnownFailureSkipsAndAnUnknownIdFails) {
  const TargetFactory target = Declaring({.device = 9, .name = "N"});
  const CaseResult known =
      RunOne("handshake", target, {.known_failures = {"directory.owners-declared"}});
  EXPECT_THAT(known.failures, IsEmpty());
  EXPECT_THAT(known.skip_reason, HasSubstr("Known failure: directory.owners-declared"));
  EXPECT_THAT(RunOne("handshake", Declaring({.name = "N"}), {.known_failures = {"nope"}}).failures,
              ElementsAre(HasSubstr("\"nope\" is no rule id")));
}

TEST(Kit, ACaseThatTheTargetLacksTheFeatureForIsSkipped) {
  const CaseResult result =
      RunOne("select-repeated-uid", TargetFactory([](const TargetSetup& setup) {
               return std::make_shared<Profiler>(ProfilerOptions{.connect = setup.connect});
             }));
  EXPECT_THAT(result.failures, IsEmpty());
  EXPECT_THAT(result.skip_reason, HasSubstr("no counters"));
}

TEST(Kit, AClaimFailsForAFeatureThatIsMissingOrKnownToFail) {
  const auto check = [](const std::string& feature, const Options& options) {
    return CheckClaim(Side::kTarget, feature, options, [](const conformance::Case& test_case) {
      ObjectSubject subject(
          TargetFactory([](const TargetSetup& setup) {
            return std::make_shared<Profiler>(ProfilerOptions{.connect = setup.connect});
          }),
          false, 60s);
      return RunCase(test_case, subject, SystemClock()).outcome;
    });
  };
  EXPECT_THAT(check("jobs", {}), ElementsAre(HasSubstr("values.per-job was not tested")));
  EXPECT_THAT(check("jobs", {.known_failures = {"job.echo-matches"}}),
              ElementsAre(HasSubstr("known failure")));
  EXPECT_THAT(check("counters", {}), ElementsAre(HasSubstr("the target has no counters")));
  EXPECT_THAT(check("values", {}), ElementsAre(HasSubstr("Options::adapter")));
  EXPECT_THAT(check("speed", {}), ElementsAre(HasSubstr("no feature")));
}

TEST(Kit, AnUnfinishedCaseFailsAndSoDoesADoubtAboutAClaim) {
  const auto& session =
      *std::ranges::find(conformance::CasesFor(Side::kTarget), "session", &conformance::Case::id);
  reports::Outcome outcome{.case_id = "session",
                           .exercised = {"session.stays-up"},
                           .skipped = {{"timeline.events-flow", reports::Cause::kEventsStopped}}};
  EXPECT_THAT(ResultOf(session, outcome, {}).failures, IsEmpty());
  EXPECT_THAT(ResultOf(session, outcome, {.claims = {"timeline"}}).failures,
              ElementsAre(HasSubstr("timeline.events-flow was not tested")));
  outcome.unfinished = {reports::Cause::kRefused, "count"};
  EXPECT_THAT(ResultOf(session, outcome, {}).failures, ElementsAre(HasSubstr("No verdict")));
}

TEST(Kit, ADriverOrAHostMayHaveOnlyADescriptor) {
  const auto adopt = [](int fd) {
    return transport::AdoptSocket(transport::Descriptor(fd), AF_UNIX);
  };
  const CaseResult target = RunOne("split-header", TargetFactory([&](const TargetSetup& setup) {
                                     return std::make_shared<Profiler>(ProfilerOptions{
                                         .connect = [=]() -> std::unique_ptr<Connection> {
                                           const int fd = setup.connect_socket();
                                           return fd >= 0 ? adopt(fd) : nullptr;
                                         }});
                                   }));
  EXPECT_THAT(target.failures, IsEmpty());
  EXPECT_EQ(target.skip_reason, "");
  const auto rude = [](const HostSetup&) { return ServeSockets([](int fd) { close(fd); }); };
  EXPECT_THAT(RunOne("host-session", HostFactory(rude)).failures,
              ElementsAre(HasSubstr("It closed the connection.")));
}

TEST(Kit, AScenarioPassesOnlyIfItWasTestedAndHeld) {
  const auto run = [](const std::string& expectation) {
    const conformance::Case test_case = conformance::CaseOf(conformance::scenario::ReadScenario(
        "a.yaml", "steps:\n- acknowledge\n- select: Depth\n- expect: " + expectation));
    ObjectSubject subject(
        TargetFactory([](const TargetSetup& setup) {
          auto profiler = std::make_shared<Profiler>(
              target::ProfilerOptions{.connect = setup.connect, .start = false});
          profiler
              ->AddCounter(
                  {.category = "NPU", .name = "Depth", .counter_class = CounterClass::kAbsolute})
              .Set(7);
          profiler->Start();
          return profiler;
        }),
        false, 60s);
    return ResultOf(test_case, RunCase(test_case, subject, SystemClock()).outcome, {}).failures;
  };
  EXPECT_THAT(run("{counter: Depth, level: 7}"), IsEmpty());
  EXPECT_THAT(run("{counter: Depth, level: 8, within: 1s}"), ElementsAre(HasSubstr("a.yaml:4")));
  EXPECT_THAT(run("{counter: Width, level: 7}"), ElementsAre(HasSubstr("No verdict")));
}

TEST(Kit, AnImplementationThatIsNotThereFails) {
  EXPECT_THAT(RunOne("session", TargetFactory([](const auto&) { return nullptr; })).failures,
              ElementsAre(HasSubstr("never called TargetSetup::connect")));
  EXPECT_THAT(RunOne("host-session", HostFactory([](const auto&) { return nullptr; })).failures,
              ElementsAre(HasSubstr("gave no function")));
}

TEST(Kit, TheAdapterIsSpokenToAndADestructorMayWaitForTheHangUp) {
  bool hung_up = false;
  const TargetFactory target = [&](const TargetSetup& setup) {
    const std::string_view hello = "{\"adapter\": 1, \"supports\": []}\n";
    WriteAll(*setup.adapter, Bytes(hello.begin(), hello.end()), 0s);
    return std::make_shared<std::jthread>([&, setup, connection = setup.connect()] {
      WriteAll(*connection, Encoder().Encode(Metadata{.versions = FullVersionTable()}), 0s);
      Bytes buffer(64);
      while (connection->Read(buffer, Duration::max()).status == IoStatus::kOk) {
      }
      hung_up = setup.connect() == nullptr;
    });
  };
  EXPECT_THAT(RunOne("values-delta", target, {.adapter = true}).skip_reason,
              HasSubstr("the adapter does not support"));
  EXPECT_TRUE(hung_up);
}

}  // namespace
}  // namespace pipecheck::gtest
