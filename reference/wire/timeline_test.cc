#include "reference/wire/test_support.h"

namespace pipecheck::wire {
namespace {

TEST(Timeline, AcceptsADirectoryWhoseLastStringIsShort) {
  const Bytes bytes =
      EncodeAll({StandardTimelineDirectory()}, ByteOrder::kLittle, {.short_end = true});
  EXPECT_EQ(bytes.size(), kHeaderSize + 443);
  ExpectOnlyDefect(bytes, DefectKind::kShortDirectory, 419);
  EXPECT_EQ(DecodeAll(bytes).packets.at(0), Packet{StandardTimelineDirectory()});
}

TEST(Timeline, ChecksAShortLastStringLikeAnyOther) {
  const auto first_defect = [](auto spoil) {
    Bytes bytes = EncodeAll({StandardTimelineDirectory()}, ByteOrder::kLittle, {.short_end = true});
    spoil(bytes);
    return DecodeAll(bytes).defects.at(0).kind;
  };
  EXPECT_EQ(first_defect([](Bytes& bytes) { bytes.back() = 0; }), DefectKind::kBadString);
  EXPECT_EQ(first_defect([](Bytes& bytes) { bytes.back() = 0xe9; }), DefectKind::kCharacterSet);
  EXPECT_EQ(first_defect([](Bytes& bytes) {
              bytes.push_back('x');  // In the place of the NUL.
              ++bytes[4];
            }),
            DefectKind::kBadString);
}

TEST(Timeline, ReadsMessagesAsTheyAreDeclared) {
  const TimelineDirectory directory{
      .thread_id_size = 8,
      .declarations = {{70, "declareEvent", "", "pIt@", "eventGuid,core,threadId,timestamp"},
                       {3, "note", "", "sL", "text,size"}}};
  const TimelineMessages messages{{Event{1, 2, 3}, CustomMessage{3, {"hello", std::uint64_t{9}}}}};
  const Bytes bytes = EncodeAll({directory, messages});
  const std::size_t body = EncodeAll({directory}).size() + kHeaderSize;
  EXPECT_EQ(Load<std::uint32_t>(&bytes[body], ByteOrder::kLittle), 70);
  EXPECT_EQ(Load<std::uint64_t>(&bytes[body + 4], ByteOrder::kLittle), 3);
  EXPECT_EQ(Load<std::uint64_t>(&bytes[body + 24], ByteOrder::kLittle), 1);
  EXPECT_EQ(DecodeAll(bytes), (Decoded{{directory, messages}, {{}, {}}, {}}));
}

TEST(Timeline, ReadsTheOldForm) {
  const TimelineMessages messages{{EventClass{4}, Relationship{RelationshipType::kData, 1, 2, 3}}};
  const Bytes bytes = EncodeAll({StandardTimelineDirectory(8, TimelineForm::kOld), messages});
  ExpectOnlyDefect(bytes, DefectKind::kOldForm, 8);
  EXPECT_EQ(DecodeAll(bytes).packets.at(1), Packet{messages});
}

TEST(Timeline, PlacesEachDefectOfAMessage) {
  constexpr std::size_t kBody = 463;
  const Bytes good =
      EncodeAll({StandardTimelineDirectory(), TimelineMessages{{Label{1, "abc"}, Relationship{}}}});
  ExpectOnlyDefect(WithWord(good, kBody, 9), DefectKind::kUndeclaredMessage, kBody);
  ExpectOnlyDefect(WithWord(good, kBody + 12, 0), DefectKind::kBadString, kBody + 12);
  ExpectOnlyDefect(WithWord(good, kBody + 12, 0xffffffff), DefectKind::kBadString, kBody + 12);
  ExpectOnlyDefect(WithWord(good, kBody + 24, 4), DefectKind::kRelationshipType, kBody + 20);
  ExpectOnlyDefect(EncodeAll({StandardTimelineDirectory(),
                              RawPacket{PacketType::kTimelineMessages, {1, 0, 0, 0, 5}}}),
                   DefectKind::kCutMessage, kBody);
  ExpectOnlyDefect(EncodeAll({TimelineMessages{}}), DefectKind::kNoTimelineDirectory, 0);
}

TEST(Timeline, ReportsBadDeclarations) {
  for (const Declaration& bad :
       {Declaration{0, "again", "", "", ""}, Declaration{9, "x", "", "q", "a"},
        Declaration{9, "x", "", "pp", "a"}, Declaration{9, "declareLabel", "", "p", "guid"}}) {
    TimelineDirectory directory = StandardTimelineDirectory();
    directory.declarations.push_back(bad);
    ExpectOnlyDefect(EncodeAll({directory}), DefectKind::kBadDeclaration, 455);
  }
  ExpectOnlyDefect(EncodeAll({StandardTimelineDirectory(2)}), DefectKind::kStreamHeader, 10);
}

}  // namespace
}  // namespace pipecheck::wire
