#include "pipecheck/wire/framer.h"

#include "reference/wire/test_support.h"

namespace pipecheck::wire {
namespace {

TEST(Framer, DoesNotCopyAWholePacket) {
  const Bytes bytes = EncodeAll({PeriodicCapture{7, {{1, 2}}}});
  Framer framer;
  framer.Feed(bytes);
  EXPECT_EQ(framer.Next().value().body.data(), bytes.data() + kHeaderSize);
  EXPECT_FALSE(framer.Next());
}

TEST(Framer, RefusesAHugeLengthFromTheHeaderAlone) {
  const Bytes header =
      WithWord(EncodeAll({RawPacket{PacketType::kPeriodicCapture}}), 4, kMaxBodySize + 1);
  ExpectOnlyDefect(header, DefectKind::kTooLong, 4);
  ExpectOnlyDefect(WithWord(header, 4, kMaxBodySize), DefectKind::kCutOff, 0);
}

TEST(Framer, NamesALengthThatIncludesTheHeader) {
  ExpectOnlyDefect(WithWord(EncodeAll({PeriodicCapture{}}), 4, 16), DefectKind::kCutOff, 0,
                   "8 too long");
}

TEST(Framer, FollowsTheByteOrderOfEachSession) {
  Bytes bytes;
  std::vector<Packet> packets;
  for (const ByteOrder order : {ByteOrder::kBig, ByteOrder::kLittle, ByteOrder::kBig}) {
    for (const Packet& packet :
         {Packet{Metadata{.pid = 5}}, Packet{PeriodicCapture{1, {{2, 3}}}}}) {
      Encoder(order).Append(packets.emplace_back(packet), bytes);
    }
  }
  EXPECT_EQ(DecodeAll(bytes, Side::kTarget, {1}).packets, packets);
}

TEST(Framer, ReadsStreamIdsAndSequenceNumbers) {
  const Layout layout{.header_bits = 3, .sequence = 99};
  const Decoded decoded =
      DecodeAll(EncodeAll({StandardTimelineDirectory()}, ByteOrder::kLittle, layout));
  EXPECT_EQ(decoded.packets.at(0), Packet{StandardTimelineDirectory()});
  EXPECT_EQ(decoded.layouts.at(0), layout);
  EXPECT_THAT(decoded.defects, testing::ElementsAre(IsDefect(DefectKind::kStreamId, 0),
                                                    IsDefect(DefectKind::kSequenceNumber, 4)));
}

TEST(Framer, GoesOnAfterPacketsThatCannotBeDecoded) {
  const Decoded decoded = DecodeAll(
      EncodeAll({RawPacket{MakePacketType(9, 1), {1, 2, 3}}, Acknowledgement{},
                 RawPacket{PacketType::kPeriodicCapture, Bytes(16)}, PeriodicCapture{5}}));
  EXPECT_THAT(decoded.defects,
              testing::ElementsAre(IsDefect(DefectKind::kUnknownType, 0),
                                   IsDefect(DefectKind::kWrongSender, 11),
                                   IsDefect(DefectKind::kBodyLength, 23, "padded")));
  EXPECT_EQ(decoded.packets.back(), Packet{PeriodicCapture{5}});
}

}  // namespace
}  // namespace pipecheck::wire
