#include "reference/wire/test_support.h"

namespace pipecheck::wire {
namespace {

const Metadata kSampleMetadata{.pid = 7,
                               .info = "a",
                               .software_version = "bc",
                               .process_name = "def",
                               .versions = FullVersionTable()};

TEST(Metadata, PartsMayComeInAnyOrder) {
  const Layout layout{.parts = {{"versions"},
                                {"process_name", 3},
                                {"info"},
                                {"software_version"},
                                {"hardware_version", 1}},
                      .trailing = 2};
  const Decoded decoded = DecodeAll(EncodeAll({kSampleMetadata}, ByteOrder::kBig, layout));
  EXPECT_EQ(decoded, (Decoded{{kSampleMetadata}, {layout}, {}}));
}

TEST(Metadata, ReadsTheOldOffsetOfAnEmptyString) {
  const Bytes bytes = EncodeAll({kSampleMetadata}, ByteOrder::kLittle, {.empty_at_zero = true});
  ExpectOnlyDefect(bytes, DefectKind::kNullOffset, 28);
  EXPECT_EQ(DecodeAll(bytes).packets.at(0), Packet{kSampleMetadata});
}

TEST(Metadata, PlacesEachDefect) {
  const Bytes good = EncodeAll({kSampleMetadata});
  ExpectOnlyDefect(WithWord(good, 8, 1), DefectKind::kBadMagic, 8);
  ExpectOnlyDefect(WithWord(good, 12, 1), DefectKind::kMajorVersion, 12, "bits 31 to 22");
  ExpectOnlyDefect(WithWord(good, 24, 36), DefectKind::kOffsetOutside, 24, "after the magic");
  ExpectOnlyDefect(WithWord(good, 36, 5000), DefectKind::kOffsetOutside, 36);
  ExpectOnlyDefect(WithWord(good, 40, 0xffffffff), DefectKind::kOffsetOutside, 40);
  ExpectOnlyDefect(WithWord(good, 58, 14 << 16), DefectKind::kOffsetOutside, 40);
  ExpectOnlyDefect(EncodeAll({RawPacket{PacketType::kMetadata, Bytes(39)}}),
                   DefectKind::kBodyLength, 4);
}

}  // namespace
}  // namespace pipecheck::wire
