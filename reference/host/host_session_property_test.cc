// Random packet sequences against the session. A failure names its seed.

#include <algorithm>
#include <memory>
#include <random>
#include <string>
#include <tuple>

#include <gmock/gmock.h>

#include "pipecheck/host/host_session.h"
#include "pipecheck/host/packet_log.h"
#include "pipecheck/host/timeline_collector.h"
#include "reference/host/testing/helpers.h"

namespace pipecheck::hosting {
namespace {

using Random = std::mt19937_64;
constexpr std::uint64_t kSeeds = 300;

CounterDirectory RandomDirectory(Random& random) {
  CategoryRecord category{"C"};
  for (auto uid = static_cast<Uid>(random() % 3); random() % 5 != 0; uid += 1 + random() % 9) {
    category.counters.push_back({.first_uid = uid, .last_uid = uid, .name = std::to_string(uid)});
  }
  std::shuffle(category.counters.begin(), category.counters.end(), random);
  return {.categories = {category}};
}

Packet RandomPacket(Random& random) {
  const auto guid = [&] { return random() % 8; };
  const auto uid = static_cast<Uid>(random() % 20);
  const Packets choices{
      SomeMetadata(),
      RandomDirectory(random),
      PeriodicSelection{std::chrono::microseconds(random() % 9), {uid}},
      PeriodicCapture{random(), {{uid, 1}}},
      JobCapture{JobPhase::kAfter, random(), random(), {{uid, 2}}},
      StandardTimelineDirectory(random() % 2 == 0 ? 4 : 8),
      TimelineMessages{{Label{guid(), "inference"}, Entity{guid()}, Event{1, 2, guid()},
                        Relationship{static_cast<RelationshipType>(random() % 4), guid(), guid(),
                                     guid(), guid()}}},
      RawPacket{MakePacketType(9, random() % 9), Bytes(random() % 30)},
      Acknowledgement{}};
  return choices[random() % choices.size()];
}

Packets RandomSequence(Random& random) {
  Packets packets(1 + random() % 25);
  std::ranges::generate(packets, [&] { return RandomPacket(random); });
  if (random() % 5 != 0) packets.front() = SomeMetadata();
  return packets;
}

// All that can be seen of a session that is given `bytes` in pieces of up to `most`.
auto Observe(ByteView bytes, std::size_t most, Random& random) {
  HostSession session({}, {});
  std::string log;
  std::size_t packets = 0;
  session.AddHandler(MakePacketLog([&](auto line) { log += line; }, LogDetail::kMessages));
  session.AddHandler(std::make_shared<TimelineCollector>());
  session.AddHandler(Handler([&](auto&&...) { ++packets; }));
  while (!bytes.empty()) {
    const std::size_t size = std::min<std::size_t>(1 + random() % most, bytes.size());
    session.Receive(bytes.first(size), {});
    bytes = bytes.subspan(size);
  }
  return std::tuple(session.TakeOutput(), session.state(), packets, log);
}

TEST(HostSessionProperty, AnswersAnySequenceAsItsTableSays) {
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const ByteOrder order = seed % 2 == 0 ? ByteOrder::kLittle : ByteOrder::kBig;
    const Packets packets = RandomSequence(random);
    const auto [output, state, delivered, log] = Observe(Encoded(packets, order), 50, random);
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
    Random random(seed);
    Bytes bytes = Encoded(RandomSequence(random));
    for (int i = 0; i < 3; ++i) bytes[random() % bytes.size()] = random() % 256;
    const auto whole = Observe(bytes, SIZE_MAX, random);
    EXPECT_EQ(Observe(bytes, 1, random), whole);
    EXPECT_EQ(Observe(bytes, 40, random), whole);
  }
}

}  // namespace
}  // namespace pipecheck::hosting
