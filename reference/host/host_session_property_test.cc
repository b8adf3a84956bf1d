// Random packet sequences against the session. A failure names its seed.

#include <algorithm>
#include <memory>
#include <string>
#include <tuple>

#include <gmock/gmock.h>

#include "pipecheck/host/host_session.h"
#include "pipecheck/host/packet_log.h"
#include "pipecheck/host/timeline_collector.h"
#include "reference/dice/dice.h"
#include "reference/host/testing/helpers.h"

namespace pipecheck::hosting {
namespace {

constexpr std::uint64_t kSeeds = 300;

CounterDirectory RandomDirectory(Dice& dice) {
  CategoryRecord category{"C"};
  for (auto uid = static_cast<Uid>(dice.Below(3)); !dice.OneIn(5); uid += dice.UpTo(9)) {
    category.counters.push_back({.first_uid = uid, .last_uid = uid, .name = std::to_string(uid)});
  }
  dice.Shuffle(category.counters);
  return {.categories = {category}};
}

Packet RandomPacket(Dice& dice) {
  const auto guid = [&] { return dice.Below(8); };
  const auto uid = static_cast<Uid>(dice.Below(20));
  const Packets choices{
      SomeMetadata(),
      RandomDirectory(dice),
      PeriodicSelection{std::chrono::microseconds(dice.Below(9)), {uid}},
      PeriodicCapture{dice.Any(), {{uid, 1}}},
      JobCapture{JobPhase::kAfter, dice.Any(), dice.Any(), {{uid, 2}}},
      StandardTimelineDirectory(dice.OneOf({4, 8})),
      TimelineMessages{{Label{guid(), "inference"}, Entity{guid()}, Event{1, 2, guid()},
                        Relationship{static_cast<RelationshipType>(dice.Below(4)), guid(), guid(),
                                     guid(), guid()}}},
      RawPacket{MakePacketType(9, dice.Below(9)), Bytes(dice.Below(30))},
      Acknowledgement{}};
  return dice.Pick(choices);
}

Packets RandomSequence(Dice& dice) {
  Packets packets(dice.UpTo(25));
  std::ranges::generate(packets, [&] { return RandomPacket(dice); });
  if (!dice.OneIn(5)) packets.front() = SomeMetadata();
  return packets;
}

// All that can be seen of a session that is given `bytes` in pieces of up to `most`.
auto Observe(ByteView bytes, std::size_t most, Dice& dice) {
  HostSession session({}, {});
  std::string log;
  std::size_t packets = 0;
  session.AddHandler(MakePacketLog([&](auto line) { log += line; }, LogDetail::kMessages));
  session.AddHandler(std::make_shared<TimelineCollector>());
  session.AddHandler(Handler([&](auto&&...) { ++packets; }));
  while (!bytes.empty()) {
    const std::size_t size = std::min<std::size_t>(dice.UpTo(most), bytes.size());
    session.Receive(bytes.first(size), {});
    bytes = bytes.subspan(size);
  }
  return std::tuple(session.TakeOutput(), session.state(), packets, log);
}

TEST(HostSessionProperty, AnswersAnySequenceAsItsTableSays) {
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const ByteOrder order = seed % 2 == 0 ? ByteOrder::kLittle : ByteOrder::kBig;
    const Packets packets = RandomSequence(dice);
    const auto [output, state, delivered, log] = Observe(Encoded(packets, order), 50, dice);
    if (TypeOf(packets.front()) != PacketType::kMetadata) {
      EXPECT_EQ(state, HostSession::State::kEnded);
      EXPECT_EQ(output.size() + delivered, 0);
      continue;
    }
    Packets expected{Acknowledgement{}, ActivateTimeline{}};
    bool selected = false;
    for (const Packet& packet : packets) {
      const auto* directory = std::get_if<CounterDirectory>(&packet);
      if (directory == nullptr) continue;
      const std::vector<Uid> uids = directory->Uids();
      if (!uids.empty()) expected.push_back(PeriodicSelection{CaptureSettings{}.period, uids});
      if (uids.empty() && selected) expected.push_back(PeriodicSelection{.empty = true});
      selected = !uids.empty();
    }
    EXPECT_EQ(Decoded(output, order), expected);
    EXPECT_EQ(state, HostSession::State::kActive);
    EXPECT_EQ(delivered, packets.size());
  }
}

TEST(HostSessionProperty, ADamagedStreamGivesTheSameResultInAnyPieces) {
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Bytes bytes = Encoded(RandomSequence(dice));
    for (int i = 0; i < 3; ++i) bytes[dice.Below(bytes.size())] = dice.Below(256);
    const auto whole = Observe(bytes, SIZE_MAX, dice);
    EXPECT_EQ(Observe(bytes, 1, dice), whole);
    EXPECT_EQ(Observe(bytes, 40, dice), whole);
  }
}

}  // namespace
}  // namespace pipecheck::hosting
