#include "reference/wire/test_support.h"

namespace pipecheck::wire {
namespace {

// In the stream, the device is at byte 44, the category at 76, and its counters at 104 and 156.
CounterDirectory SampleDirectory() {
  return {.devices = {{1, 2, "npu"}},
          .sets = {{3, 4, "set"}},
          .categories = {{"cat",
                          {{.first_uid = 5,
                            .last_uid = 6,
                            .device = 1,
                            .set = 3,
                            .name = "one",
                            .description = "first"},
                           {.first_uid = 0, .last_uid = 0, .name = "two", .units = "s"}}}}};
}

TEST(CounterDirectory, ListsAndFindsUids) {
  const CounterDirectory directory = SampleDirectory();
  EXPECT_THAT(directory.Uids(), testing::ElementsAre(0, 5, 6));
  EXPECT_EQ(directory.Find(6)->name, "one");
  EXPECT_EQ(directory.Find(4), nullptr);
}

TEST(CounterDirectory, ReadsTheOldFormAndFoldsRepeatedCores) {
  const Bytes bytes = EncodeAll({SampleDirectory()}, ByteOrder::kLittle, {.old_form = true});
  ExpectOnlyDefect(bytes, DefectKind::kOldForm, 8);
  EXPECT_EQ(DecodeAll(bytes).packets.at(0), Packet{SampleDirectory()});
}

TEST(CounterDirectory, IgnoresTheOffsetOfAnEmptyTable) {
  EXPECT_THAT(DecodeAll(WithWord(EncodeAll({CounterDirectory{}}), 12, 0xfffffff0)).defects,
              testing::IsEmpty());
}

TEST(CounterDirectory, NamesTheWrongBaseOfAnOffset) {
  const Bytes bytes = EncodeAll({CounterDirectory{.devices = {{1, 2, "npu"}}}});
  ExpectOnlyDefect(WithWord(bytes, 40, 36), DefectKind::kOffsetOutside, 40,
                   "counted from the body; count a record's");
  ExpectOnlyDefect(WithWord(bytes, 32, 28), DefectKind::kOffsetOutside, 32,
                   "from the start of its table");
}

TEST(CounterDirectory, PlacesEachContradiction) {
  const Bytes good = EncodeAll({SampleDirectory()});
  EXPECT_THAT(DecodeAll(good).defects, testing::IsEmpty());
  ExpectOnlyDefect(WithWord(good, 104, 5 << 16 | 5), DefectKind::kCoreSpan, 104, "included");
  ExpectOnlyDefect(WithWord(good, 156, 9), DefectKind::kCoreSpan, 156);
  ExpectOnlyDefect(WithWord(good, 156, 6 << 16 | 6), DefectKind::kUidRepeated, 156);
  ExpectOnlyDefect(WithWord(good, 160, 1), DefectKind::kUndeclaredOwner, 160);
  ExpectOnlyDefect(WithWord(good, 164, 2), DefectKind::kCounterClass, 164);
  ExpectOnlyDefect(WithWord(good, 172, 0), DefectKind::kZeroMultiplier, 168);
  ExpectOnlyDefect(WithWord(good, 52, 0), DefectKind::kBadString, 52, "length 1");
  ExpectOnlyDefect(WithWord(good, 52, 3), DefectKind::kBadString, 52, "one NUL");
  ExpectOnlyDefect(WithWord(good, 100, 0x00202f42), DefectKind::kCharacterSet, 101);
}

TEST(CounterDirectory, RefusesOffsetsThatAllLeadToOneBigRecord) {
  constexpr std::uint32_t kDevices = 2000;
  CounterDirectory directory{.devices = std::vector<DeviceRecord>(kDevices)};
  directory.devices[0].name.assign(100000, 'x');
  Bytes bytes = EncodeAll({directory});
  for (std::uint32_t i = 0; i < kDevices; ++i)
    Store(&bytes[32 + 4 * i], 4 * kDevices, ByteOrder::kLittle);
  EXPECT_THAT(DecodeAll(bytes).defects,
              testing::ElementsAre(testing::Field(&Defect::kind, DefectKind::kExpansion)));
}

}  // namespace
}  // namespace pipecheck::wire
