
#include "reference/wire/test_support.h"

namespace pipecheck::wire {
namespace {

TEST(Encoder, WritesCommandsInEitherOrder) {
  const std::vector<Packet> commands = {Acknowledgement{}, DirectoryRequest{}, ActivateTimeline{},
                                        DeactivateTimeline{}};
  EXPECT_EQ(EncodeAll({commands[1]}, ByteOrder::kBig), (Bytes{0, 3, 0, 0, 0, 0, 0, 0}));
  for (const ByteOrder order : {ByteOrder::kLittle, ByteOrder::kBig}) {
    EXPECT_EQ(DecodeAll(EncodeAll(commands, order), Side::kHost).packets, commands);
  }
}

TEST(Encoder, RefusesWhatTheFormatCannotHoldAndLeavesTheOutputAlone) {
  for (const Packet& packet : std::vector<Packet>{
           PeriodicSelection{std::chrono::hours(2)},
           CounterDirectory{.sets = std::vector<SetRecord>(65536)},
           TimelineMessages{{Event{.thread = 1ULL << 32}}}, TimelineMessages{{CustomMessage{9}}},
           TimelineMessages{{CustomMessage{1, {"text"}}}},
           RawPacket{.body = Bytes(kMaxBodySize + 1)}}) {
    Bytes out{42};
    EXPECT_THROW(Encoder().Append(packet, out), std::invalid_argument);
    EXPECT_EQ(out, Bytes{42});
  }
}

}  // namespace
}  // namespace pipecheck::wire
