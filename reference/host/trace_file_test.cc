#include "pipecheck/host/trace_file.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <stdexcept>

#include <gmock/gmock.h>

#include "reference/host/testing/helpers.h"
#include "reference/wire/loss_report.h"

namespace pipecheck::hosting {
namespace {

class TraceFile : public testing::Test {
 protected:
  ~TraceFile() override { std::filesystem::remove(path_); }

  std::vector<TraceRun> Open(const std::vector<Bytes>& parts, const SessionAction& action = {}) {
    std::ofstream file(path_, std::ios::binary);
    for (const Bytes& part : parts)
      file.write(reinterpret_cast<const char*>(part.data()), std::ssize(part));
    file.close();
    return OpenTrace(path_, action);
  }

  const Bytes armnn_ = Recording("armnn-20.08-file-only");

 private:
  std::string path_ = testing::TempDir() + "trace-file-" + std::to_string(getpid());
};

TEST_F(TraceFile, GivesTheTimelineAndTheCountersOfRealArmNN) {
  const std::vector<TraceRun> runs = Open({armnn_});
  ASSERT_EQ(runs.size(), 1);
  EXPECT_EQ(runs[0].metadata.info, "ArmNN");
  EXPECT_EQ(runs[0].directory.categories.at(0).name, "ArmNN_Runtime");
  EXPECT_EQ(runs[0].timeline.completed_inferences(), 5);
  EXPECT_EQ(runs[0].problem, "");
}

TEST_F(TraceFile, FeedsHandlers) {
  int captures = 0;
  Open({Recording("armnn-20.08-gator-9.7.2")}, [&](HostSession& session) {
    session.AddHandler(Handler([&](const Delivery&, HostSession&) { ++captures; }),
                       {PacketType::kPeriodicCapture});
  });
  EXPECT_EQ(captures, 30);
}

TEST_F(TraceFile, JoinedRunsStayApartAndRepeatedMetadataBeginsNone) {
  const Bytes other =
      Encoded({SomeMetadata(), SomeMetadata(), SomeDirectory(), SomeMetadata()}, ByteOrder::kBig);
  std::vector<std::size_t> inferences;
  for (const TraceRun& run : Open({armnn_, armnn_, other, armnn_}))
    inferences.push_back(run.timeline.completed_inferences());
  EXPECT_THAT(inferences, testing::ElementsAre(5, 5, 0, 5));
}

TEST_F(TraceFile, ACutOrALossIsAProblemAndKeepsTheRest) {
  const std::vector<TraceRun> cut = Open({Bytes(armnn_.begin(), armnn_.end() - 200)});
  EXPECT_EQ(cut.at(0).timeline.completed_inferences(), 4);
  EXPECT_NE(cut.at(0).problem, "");
  const Bytes lossy =
      Encoded({SomeMetadata(), StandardTimelineDirectory(), wire::ToMessages({.records = 12}, 1)});
  EXPECT_THAT(Open({lossy}).at(0).problem, testing::HasSubstr("records=12"));
}

TEST_F(TraceFile, WhatIsNoTraceIsRefusedByName) {
  const std::string text = R"({"type": "metadata", "pid": 7})";
  for (const Bytes& bytes :
       {Bytes{}, Bytes(text.begin(), text.end()), Bytes(64), Encoded({Acknowledgement{}})}) {
    EXPECT_THAT([&] { Open({bytes}); },
                testing::ThrowsMessage<std::runtime_error>(
                    testing::ContainsRegex("trace-file-.* does not start")));
  }
  for (const char* path : {"/no/such/file", "/"}) {
    EXPECT_THAT([&] { OpenTrace(path); },
                testing::ThrowsMessage<std::runtime_error>(
                    testing::HasSubstr(std::string("can't read ") + path)));
  }
}

}  // namespace
}  // namespace pipecheck::hosting
