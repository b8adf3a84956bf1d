// Every decoder rule can fail, for its own defect and no other.
#include <gmock/gmock.h>

#include "conformance/decoder/certify_decoder.h"
#include "conformance/decoder/generated_traces.h"
#include "reports/terminal.h"

namespace pipecheck::conformance {
namespace {

struct DecoderMutant {
  const char* name;
  std::vector<std::string> rules;  // The first is its own. The others must follow from it.
  std::vector<std::string> filters{"valid-*", "unusual-*"};
  double timeout_scale = 6;
};

void PrintTo(const DecoderMutant& mutant, std::ostream* out) { *out << mutant.name; }

const std::vector<DecoderMutant> kDecoderMutants = {
    {"PrintsABanner", {"one-line-per-packet"}},
    {"RefusesAnEmptyDirectory", {"accepts-valid"}},
    {"CrashesOnALongString", {"survives-invalid"}, {"valid-session", "invalid-*-string*"}},
    {"CrashesOnLengthZero", {"survives-invalid"}, {"valid-session", "invalid-*-zero"}},
    {"WaitsForTheRestOfAPacket", {"finishes"}, {"invalid-framing-whole-recording"}, 0.1},
    {"RepeatsItsErrorForEver", {"finishes"}, {"valid-session", "invalid-framing-length"}},
    {"SwapsVersionTexts", {"metadata"}},
    {"SwapsClassAndInterpolation", {"counter-directory"}},
    {"SwapsDeviceAndSet", {"counter-directory"}},
    {"ReadsUidsAsSigned", {"echoes"}},
    {"KeepsTimesInADouble", {"periodic-captures"}},
    {"SwapsJobPhases", {"job-captures"}},
    {"SwapsSizes", {"timeline-directory"}},
    {"SwapsHeadAndTail", {"timeline-messages"}},
    {"KnowsNoCommands", {"commands"}},
    {"NeverSwapsADouble", {"big-endian", "several-sessions"}},
    {"ExpectsTheInfoFirst", {"follows-offsets"}},
    {"AssumesTheThreadIdSize", {"thread-id-size", "older-forms"}},
    {"AssumesMessageIds", {"follows-declarations"}},
    {"DemandsTheLastNul", {"short-directory"}, {"valid-session", "unusual-*", "real-armnn-23-08"}},
    {"LearnsTheOrderOnce", {"several-sessions"}},
    {"KnowsOneDirectoryForm", {"older-forms"}},
    {"IgnoresTheSequenceFlag", {"timeline-header"}},
};

std::vector<std::string> MutantCommand(const char* name) {
  return {PIPECHECK_PYTHON, "-SB", PIPECHECK_SOURCE_DIR "/conformance/mutants/decoders/mutants.py",
          name};
}

reports::Report Certified(const DecoderOptions& options) {
  reports::Report report{.policy = {.strict = true}};
  CertifyDecoder(LoadGolden(FindGoldenFolder().value()), options, report);
  return report;
}

class DecoderMutants : public testing::TestWithParam<DecoderMutant> {};

TEST_P(DecoderMutants, BreaksItsRuleAlone) {
  const DecoderMutant& mutant = GetParam();
  const reports::Report report = Certified({.command = MutantCommand(mutant.name),
                                            .selection = {mutant.filters},
                                            .timeout_scale = mutant.timeout_scale});
  const reports::Verdict verdict = reports::Judge(report);
  std::vector<std::string> failed;
  for (const reports::RuleVerdict& rule : verdict.rules) {
    if (rule.status == reports::Status::kFail)
      failed.push_back(rule.rule->id.substr(sizeof "decoder"));
  }
  EXPECT_EQ(failed, mutant.rules) << RenderTerminal(report, verdict, false);
  EXPECT_EQ(verdict.exit_code(), 1);
}

INSTANTIATE_TEST_SUITE_P(All, DecoderMutants, testing::ValuesIn(kDecoderMutants),
                         testing::PrintToStringParamName());

TEST(Decoders, EveryRuleHasAMutant) {
  std::set<std::string> covered;
  for (const DecoderMutant& mutant : kDecoderMutants) covered.insert("decoder." + mutant.rules[0]);
  for (const Rule* rule : Catalogue()) {
    EXPECT_EQ(covered.contains(std::string(rule->id)), rule->needs == Needs::kDecoder) << rule->id;
  }
}

TEST(Decoders, CorrectOnesPassEveryRule) {
  const std::string pipecheck = PIPECHECK_BIN_DIR "/pipecheck";
  for (const std::vector<std::string>& command :
       {{pipecheck, "dump", "--format", "jsonl", "-"}, MutantCommand("Unusual")}) {
    const reports::Report report = Certified({.command = command, .timeout_scale = 6});
    const reports::Verdict verdict = reports::Judge(report);
    EXPECT_EQ(verdict.Count(reports::Status::kPass), verdict.rules.size())
        << RenderTerminal(report, verdict, false);
    EXPECT_EQ(verdict.exit_code(), 0);
  }
}

TEST(Decoders, FlawedSessionsFindACrash) {
  reports::Report report;
  CertifyDecoder(
      GeneratedTraces(),
      {.command = MutantCommand("CrashesOnLengthZero"), .selection = {{"flawed-directory"}}},
      report);
  const reports::Verdict verdict = reports::Judge(report);
  EXPECT_EQ(verdict.exit_code(), 1);
  EXPECT_THAT(RenderTerminal(report, verdict, false), testing::HasSubstr("name is 0."));
}

TEST(Decoders, GeneratedSessionsFindWhatGoldenOnesDoNot) {
  for (const auto& [name, rule] : std::vector<std::pair<const char*, std::string>>{
           {"Unusual", ""},
           {"RemembersStringsByOffset", "decoder.counter-directory"},
           {"PairsAnAfterWithTheLastBefore", "decoder.job-captures"},
           {"ReadsOnce", "decoder.accepts-valid"},
           {"TakesAShortReadForTheEnd", "decoder.accepts-valid"},
           {"KeepsEarlierDeclarations", "decoder.follows-declarations"}}) {
    reports::Report report;
    CertifyDecoder(GeneratedTraces(),
                   {.command = MutantCommand(name),
                    .selection = {{rule.empty() ? "generated-*" : "generated-1"}},
                    .timeout_scale = 6},
                   report);
    const std::vector<reports::Finding>& findings = report.outcomes.front().findings;
    const std::string said = RenderTerminal(report, reports::Judge(report), false);
    EXPECT_EQ(findings.empty() ? "" : findings.front().rule, rule) << said;
    EXPECT_EQ(reports::Judge(report).exit_code(),
              rule.empty() || FindRule(rule)->level == reports::Level::kShould ? 0 : 1)
        << said;
  }
}

TEST(Decoders, OneThatNeverEndsIsGivenUpOn) {
  const reports::Report report = Certified({.command = {"sleep", "1000"}, .timeout_scale = 0.01});
  EXPECT_EQ(reports::Judge(report).Count(reports::Status::kFail), 1);
  EXPECT_THAT(report.notes, testing::ElementsAre(testing::HasSubstr("finished no plain trace")));
}

TEST(Decoders, OneThatCannotStartGetsNoVerdict) {
  const reports::Report report = Certified({.command = {"/no/such/decoder"}});
  EXPECT_THAT(reports::Judge(report).obstacles.at(0).outcome->error,
              testing::HasSubstr("/no/such/decoder"));
}

}  // namespace
}  // namespace pipecheck::conformance
