#include "reports/secrets.h"

#include <array>

#include <gmock/gmock.h>

#include "reports/json.h"
#include "reports/shell.h"
#include "reports/verdict/sample_report.h"

namespace pipecheck::reports {
namespace {

std::string MaskedCommand(const std::vector<std::string>& words) {
  const std::array<const char*, 1> environment{};
  return WithoutSecrets({.command = ShellCommand(words)}, environment.data()).command;
}

TEST(Secrets, AreKnownByTheirNames) {
  using Row = std::pair<std::vector<std::string>, std::string>;
  for (const auto& [words, masked] : {
           Row{{"env", "API_TOKEN=abc123", "PGPASSWORD=x"}, "env API_TOKEN=*** PGPASSWORD=***"},
           Row{{"app", "--api-key", "abc123", "--authToken=7"},
               "app --api-key *** --authToken=***"},
           Row{{"app", "--password", "it's a secret"}, "app --password '***'"},
           Row{{"sh", "-c", "cd x; MY_KEY='a b c' app"}, R"(sh -c 'cd x; MY_KEY='\''***'\'' app')"},
           Row{{"run", "--env=DB_PASS=abc123"}, "run --env=DB_PASS=***"},
           Row{{"app", "https://me:abc123@example.org/"}, "app https://me:***@example.org/"},
           Row{{"app", "-H", "Authorization: Bearer abc123"}, "app -H 'Authorization: ***'"},
       }) {
    EXPECT_EQ(MaskedCommand(words), masked);
  }
}

TEST(Secrets, OtherArgumentsStay) {
  for (const std::vector<std::string>& words :
       {std::vector<std::string>{"env", "KEYBOARD=dvorak", "AUTHOR=someone", "app",
                                 "--monkey=capuchin"},
        {"sh", "-c", "app --token $TOKEN tcp://host:4500/a@b"},
        {"app", "--no-auth", "--verbose"}}) {
    EXPECT_EQ(MaskedCommand(words), ShellCommand(words));
  }
}

TEST(Secrets, AreMaskedWhereverTheirValuesStand) {
  const std::string text = "a hunter22 b";
  Report report = SampleReport();
  report.subject = report.command = text;
  report.notes = {text};
  report.options = {{"--restart", text}};
  report.outcomes[0] = {.findings = {{"a.must", text, text, text, text, {}, 1, {}, text}},
                        .skipped = {{"b.rare", {Cause::kRefused, text}}},
                        .unfinished = {Cause::kRefused, text},
                        .notes = {text},
                        .implementation = Implementation{text, text, text, text},
                        .conversation = {{Side::kTarget, {}, {text.begin(), text.end()}}},
                        .error = text,
                        .stderr_tail = text,
                        .repeat = text};
  const std::array<const char*, 3> environment{"HOME=a.must", "SIGNING_KEY=first line\nhunter22"};
  const Report masked = WithoutSecrets(report, environment.data());
  EXPECT_THAT(RenderJson(masked, Judge(masked)), testing::Not(testing::HasSubstr("hunter22")));
  EXPECT_EQ(masked.outcomes[0].stderr_tail, "a *** b");
  const Bytes& bytes = masked.outcomes[0].conversation[0].bytes;
  EXPECT_EQ(std::string(bytes.begin(), bytes.end()), "a xxxxxxxx b");
}

}  // namespace
}  // namespace pipecheck::reports
