#include "reference/wire/loss_report.h"

#include <gtest/gtest.h>

#include "reference/wire/encoder.h"

namespace pipecheck::wire {
namespace {

TEST(LossReport, IsOneLabelInTheDocumentedForm) {
  const LossReport report{.records = 12, .captures = 3, .from = 500, .to = 600};
  const Label label{7, "pipecheck.loss records=12 packets=0 captures=3 from=500 to=600"};
  EXPECT_EQ(ToMessages(report, 7), TimelineMessages{{label}});
  EXPECT_EQ(ReadLossReport(label.text), report);
  EXPECT_EQ(ReadLossReport(label.text + " later=1"), report);
}

TEST(LossReport, TheLongestFitsItsLimit) {
  constexpr std::uint64_t kMost = UINT64_MAX;
  const LossReport report{kMost, kMost, kMost, kMost, kMost};
  EXPECT_LE(Encoder().Encode(ToMessages(report, 1)).size(), kMaxLossReportSize);
}

TEST(LossReport, OtherLabelsAreNone) {
  for (const char* const text : {"", "loss", "pipecheck.loss", "pipecheck.loss records=1",
                                 "pipecheck.loss records=-1 packets=0 captures=0 from=0 to=0"})
    EXPECT_EQ(ReadLossReport(text), std::nullopt) << text;
}

}  // namespace
}  // namespace pipecheck::wire
