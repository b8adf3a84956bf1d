#include <rapidcheck.h>

#include "reference/wire/test_support.h"

namespace pipecheck::wire {
namespace {

template <class T>
T Any() {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<T>());
}

std::string AnyName() { return *rc::gen::container<std::string>(rc::gen::inRange('a', 'z')); }

template <class T, class Make>
std::vector<T> Some(Make make) {
  std::vector<T> items(*rc::gen::inRange<std::size_t>(0, 5));
  for (T& item : items) item = make();
  return items;
}

CounterDirectory AnyDirectory() {
  Uid next = 0;
  const auto counter = [&] {
    const Uid first = next;
    next += 3;
    return CounterRecord{first,
                         static_cast<Uid>(first + 2),
                         7,
                         8,
                         CounterClass{Any<bool>()},
                         Interpolation{Any<bool>()},
                         Any<Uid>() + 0.5,
                         AnyName() + std::to_string(first),
                         AnyName(),
                         AnyName()};
  };
  return {{{7, 3, AnyName()}}, {{8, Any<Uid>(), AnyName()}}, Some<CategoryRecord>([&] {
            return CategoryRecord{AnyName(), Some<CounterRecord>(counter)};
          })};
}

std::vector<Packet> AnyTargetStream() {
  const auto u64 = Any<std::uint64_t>;
  const auto u32 = Any<std::uint32_t>;
  const auto values = [&] {
    return Some<CounterValue>([&] { return CounterValue{Any<Uid>(), u32()}; });
  };
  return {Metadata{kMagic, kVersion1, u32(), u32(), AnyName(), AnyName(), AnyName(), AnyName(),
                   FullVersionTable()},
          AnyDirectory(),
          PeriodicSelection{std::chrono::microseconds(u32()), Some<Uid>(Any<Uid>)},
          PeriodicSelection{.empty = true},
          JobSelection{u64(), Some<Uid>(Any<Uid>)},
          JobSelection{.empty = true},
          PeriodicCapture{u64(), values()},
          JobCapture{JobPhase::kBefore, u64(), u64(), values()},
          JobCapture{JobPhase::kAfter, u64(), u64(), values()},
          StandardTimelineDirectory(Any<bool>() ? 4 : 8),
          TimelineMessages{{Label{u64(), AnyName()}, Entity{u64()}, EventClass{u64(), u64()},
                            Relationship{RelationshipType{u32() % 4}, u64(), u64(), u64(), u64()},
                            Event{u64(), u32(), u64()}}}};
}

ByteOrder AnyOrder() { return Any<bool>() ? ByteOrder::kBig : ByteOrder::kLittle; }

template <class Property>
void CheckWithFixedSeed(Property property) {
  const auto result = rc::detail::checkTestable(
      property, rc::detail::TestMetadata{}, rc::detail::TestParams{.seed = 1, .maxSuccess = 200});
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << message.str();
}

TEST(Encoder, DecodingGivesThePacketsBack) {
  CheckWithFixedSeed([] {
    const std::vector<Packet> packets = AnyTargetStream();
    const bool same = DecodeAll(EncodeAll(packets, AnyOrder())) ==
                      Decoded{packets, std::vector<Layout>(packets.size())};
    RC_ASSERT(same);
  });
}

TEST(Encoder, AnySplitOfEvenADamagedStreamDecodesAlike) {
  CheckWithFixedSeed([] {
    Bytes bytes = EncodeAll(AnyTargetStream(), AnyOrder());
    bytes[Any<std::uint32_t>() % bytes.size()] ^= Any<std::uint8_t>();
    const auto pieces = *rc::gen::nonEmpty(
        rc::gen::container<std::vector<std::size_t>>(rc::gen::inRange<std::size_t>(1, 200)));
    const bool same = DecodeAll(bytes, Side::kTarget, pieces) == DecodeAll(bytes) &&
                      DecodeAll(bytes, Side::kTarget, {1}) == DecodeAll(bytes);
    RC_ASSERT(same);
  });
}

}  // namespace
}  // namespace pipecheck::wire
