#include "conformance/decoder/compare.h"

#include <gmock/gmock.h>

namespace pipecheck::conformance {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kEcho = R"({"type":"periodic_selection","empty":true})"
                          "\n";
const std::string kSample = R"({"type":"periodic_capture","timestamp":"9007199254740993",)"
                            R"("values":[{"uid":1,"value":2},{"uid":3,"value":4}]})"
                            "\n";

std::vector<std::string> Differences(const std::string& printed) {
  std::vector<std::string> lines;
  for (const Difference& each : CompareDecoding(kEcho + kSample, printed)) {
    lines.push_back(each.type + ": " + each.expected + ". " + each.actual);
  }
  return lines;
}

TEST(CompareDecoding, SpellingMakesNoDifference) {
  EXPECT_THAT(
      Differences(R"({"uids":[],"period_us":0,"type":"periodic_selection","layout":7})"
                  "\r\n\r\n"
                  R"({"values":[{"value":"4","uid":3.0},{"uid":"0x1","value":2,"name":""}],)"
                  R"("timestamp":9007199254740993,"type":"periodic_capture"})"),
      IsEmpty());
}

TEST(CompareDecoding, NamesTheFirstFieldThatDiffers) {
  const auto with = [](const std::string& from, const std::string& to) {
    return Differences(kEcho + std::string(kSample).replace(kSample.find(from), from.size(), to));
  };
  EXPECT_THAT(
      with("4}", "5}"),
      ElementsAre(
          "periodic_capture: values[1].value to be 4 in line 2 (periodic_capture). It is 5."));
  EXPECT_THAT(with("993", "992"), ElementsAre(HasSubstr("timestamp to be")));
  EXPECT_THAT(with("\"timestamp\"", "\"time\""),
              ElementsAre(HasSubstr("timestamp: this field is missing")));
  EXPECT_THAT(with("]", R"(,{"uid":3,"value":4}])"),
              ElementsAre(HasSubstr("values[2] to be absent")));
  EXPECT_THAT(with(R"(,{"uid":3,"value":4})", ""), ElementsAre(HasSubstr("It is absent")));
}

TEST(CompareDecoding, AMissingLineCountsAgainstItsTypeAlone) {
  EXPECT_THAT(Differences(kSample), ElementsAre(HasSubstr("periodic_selection: a line of type")));
}

TEST(CompareDecoding, OneLineThatIsLeftOutAmongItsKindIsNoWrongField) {
  const std::string other = std::string(kSample).replace(kSample.find("4}"), 2, "5}");
  const std::vector<Difference> differences = CompareDecoding(other + kSample, kSample);
  ASSERT_EQ(differences.size(), 1);
  EXPECT_EQ(differences[0].type, "");
  EXPECT_EQ(differences[0].packet, 0);
  EXPECT_EQ(differences[0].expected, "2 lines of type periodic_capture");
}

TEST(CompareDecoding, LinesMayNotBeAddedMovedOrOtherThanJson) {
  EXPECT_THAT(Differences(kEcho + kSample + kSample), ElementsAre(HasSubstr(": no more lines")));
  EXPECT_THAT(Differences(kSample + kEcho), ElementsAre(HasSubstr("Line 1 has the type")));
  EXPECT_THAT(Differences(kEcho + "Done\n"), ElementsAre(HasSubstr("Line 2 is `Done`")));
}

}  // namespace
}  // namespace pipecheck::conformance
