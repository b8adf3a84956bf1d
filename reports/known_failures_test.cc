#include "reports/known_failures.h"

#include <gmock/gmock.h>

#include "reports/verdict/sample_report.h"

namespace pipecheck::reports {
namespace {

using List = std::vector<KnownFailure>;

const Ids kSampleIds{{"a.must", "a.should", "b.rare"}, {"one", "two"}};

TEST(KnownFailures, AreReadAsPeopleSaveThem) {
  EXPECT_EQ(
      ReadKnownFailures("\xef\xbb\xbf A.Must # why\r\n\r\n#b.rare\ra.should\ttwo ", kSampleIds),
      (List{{"a.must"}, {"a.should", "two"}}));
}

TEST(KnownFailures, MayNameSymptoms) {
  EXPECT_EQ(ReadKnownFailures("a.must one Intermittent Symptom=Hang-Up,crash", kSampleIds),
            (List{{"a.must", "one", true, {Symptom::kHangUp, Symptom::kCrash}}}));
}

TEST(KnownFailures, AWrittenListGainsANewSymptom) {
  Report report = SampleReport();
  report.policy.known_failures = {{"a.must", "", true, {Symptom::kHangUp}}};
  report.outcomes[0].findings = {SampleFinding("a.must")};
  EXPECT_THAT(WriteKnownFailures(report, Judge(report)),
              testing::EndsWith("\na.must symptom=bytes,hang-up intermittent\n"));
}

TEST(KnownFailures, AnUnknownIdIsRefusedWithItsLine) {
  for (const auto& entry : {std::pair("\r\na.mist", "line 2: there is no rule \"a.mist\""),
                            std::pair("a.must three", "line 1: there is no case \"three\""),
                            std::pair("a.must b.rare", "its own line"),
                            std::pair("a.must symptom=sad", "there is no symptom \"sad\""),
                            std::pair("a.must symptom=crash, exit", "no spaces"),
                            std::pair("a.must one two", "at most one case")}) {
    EXPECT_THAT([&] { ReadKnownFailures(entry.first, kSampleIds); },
                testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(entry.second)));
  }
}

TEST(KnownFailures, AWrittenListMakesTheRunPassAndKeepsWhatWasNotJudged) {
  Report report = SampleReport();
  report.subject = "two\nlines";
  report.policy = {.strict = true, .known_failures = {{"a.must"}, {"b.rare", "one"}}};
  report.outcomes[1].findings = {SampleFinding("a.should")};
  report.policy.known_failures =
      ReadKnownFailures(WriteKnownFailures(report, Judge(report)), kSampleIds);
  EXPECT_EQ(report.policy.known_failures,
            (List{{"a.should", "", false, {Symptom::kBytes}}, {"b.rare", "one"}}));
  EXPECT_EQ(Judge(report).exit_code(), 0);
}

}  // namespace
}  // namespace pipecheck::reports
