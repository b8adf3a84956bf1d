#include "conformance/generator/flaw_generator.h"

#include <functional>
#include <limits>
#include <set>

#include <fmt/format.h>

#include "conformance/generator/packet_fields.h"
#include "conformance/monitor/describe.h"
#include "conformance/walk/sample_target.h"
#include "reference/wire/encoder.h"

namespace pipecheck::conformance {
namespace {

using namespace std::chrono_literals;

// The packets of the session that gets the flaws.
enum Index : std::uint8_t {
  kAtMetadata,
  kAtDirectory,
  kAtTimelineDirectory,
  kAtMessages,
  kAtEcho,
  kAtCapture,
  kAtJobEcho,
  kAtJobCapture
};

std::vector<Packet> WholeSession() {
  const CounterRecord counter{
      20, 21, 1, 2, CounterClass::kDelta, Interpolation::kStep, 0.5, "Cycles", "Busy", "cycles"};
  const std::vector<CounterValue> values{{20, 7}, {21, 9}};
  constexpr std::uint64_t kTime = 5'000'000'000;
  return {SampleMetadata(),
          CounterDirectory{{{1, 2, "npu"}}, {{2, 4, "pmu"}}, {{"Core", {counter}}}},
          StandardTimelineDirectory(),
          TimelineMessages{{Label{1, "type"}, Entity{2}, EventClass{3, 1}, Event{kTime, 9, 4},
                            Relationship{RelationshipType::kExecution, 5, 2, 4, 3}}},
          PeriodicSelection{10ms, {20, 21}},
          PeriodicCapture{kTime, values},
          JobSelection{77, {20, 21}},
          JobCapture{JobPhase::kBefore, kTime, 77, values}};
}

class FlawMaker {
 public:
  FlawMaker() {
    for (const ByteOrder order : {ByteOrder::kLittle, ByteOrder::kBig}) {
      for (const Packet& packet : packets_) Of(order).push_back(Encoder(order).Encode(packet));
    }
  }

  // Each field at its edges, and the body at each length that matters.
  void Damage(Index index) {
    const std::string name = NameOf(TypeOf(packets_[index]));
    const Bytes& sample = Of(ByteOrder::kLittle)[index];
    const auto size = static_cast<std::uint32_t>(sample.size() - kHeaderSize);
    std::set<std::string> seen;
    for (const Field& field : FieldsOf(sample, ByteOrder::kLittle)) {
      if (!seen.insert(field.name).second) continue;
      const std::uint32_t was = field.Get(sample, ByteOrder::kLittle);
      const std::uint32_t top = field.Largest();
      std::set<std::uint32_t> values{0,           (was - 1) & top, was + 1, size & top,
                                     top / 2 + 1, top - 3,         top};
      values.erase(was);
      for (const std::uint32_t value : values) {
        Add(index, fmt::format("{} in which {} is {}", name, field.name, value),
            value == 0 || value == top,
            [&](Bytes& packet, ByteOrder order) { field.Set(packet, order, value); });
      }
    }
    for (std::uint32_t length = 0; length <= size + 1; ++length) {
      if (length == size || (length > 41 && length + 4 < size && length % 13 != 0)) continue;
      Add(index, fmt::format("{} of {} bytes that should have {}", name, length, size),
          length == 0 || length == size - 1, [&](Bytes& packet, ByteOrder order) {
            packet.resize(kHeaderSize + length);
            Store(&packet[4], length, order);
          });
    }
    Add(index, name + " with a reserved bit in its header", true,
        [](Bytes& packet, ByteOrder order) {
          Store(packet.data(), Load<std::uint32_t>(packet.data(), order) | 0x100, order);
        });
    Add(index, name + " whose body is all ones", true, [](Bytes& packet, ByteOrder) {
      std::fill(packet.begin() + kHeaderSize, packet.end(), 0xff);
    });
  }

  void Replace(Index index, const std::string& flaw, const Packet& packet) {
    Add(index, flaw, true,
        [&](Bytes& bytes, ByteOrder order) { bytes = Encoder(order).Encode(packet); });
  }

  template <typename T>
  void Edit(Index index, const std::string& flaw, const std::function<void(T&)>& edit) {
    T packet = std::get<T>(packets_[index]);
    edit(packet);
    Replace(index, flaw, packet);
  }

  void LeaveOut(Index index) {
    Add(index, "a session without its " + NameOf(TypeOf(packets_[index])), true,
        [](Bytes& packet, ByteOrder) { packet.clear(); });
  }

  std::vector<FlawedSession> sessions;

 private:
  std::vector<Bytes>& Of(ByteOrder order) { return encoded_[order == ByteOrder::kBig ? 1 : 0]; }

  void Add(std::size_t index, std::string flaw, bool extreme,
           const std::function<void(Bytes&, ByteOrder)>& change) {
    const ByteOrder order =
        !extreme && sessions.size() % 3 == 0 ? ByteOrder::kBig : ByteOrder::kLittle;
    std::vector<Bytes> packets = Of(order);
    change(packets[index], order);
    FlawedSession session{order, std::move(flaw), {}, {}, extreme};
    for (std::size_t i = 0; i < packets.size(); ++i) {
      if (i < std::min<std::size_t>(index, kAtMessages)) {
        session.valid.push_back(std::move(packets[i]));
      } else {
        session.rest.insert(session.rest.end(), packets[i].begin(), packets[i].end());
      }
    }
    sessions.push_back(std::move(session));
  }

  std::vector<Packet> packets_ = WholeSession();
  std::array<std::vector<Bytes>, 2> encoded_;
};

void FlawDirectories(FlawMaker& maker) {
  maker.Damage(kAtDirectory);
  maker.LeaveOut(kAtDirectory);
  const auto edit = [&](const char* flaw,
                        const std::function<void(std::vector<CounterRecord>&)>& change) {
    maker.Edit<CounterDirectory>(kAtDirectory, flaw,
                                 [&](auto& all) { change(all.categories[0].counters); });
  };
  edit("a counter that is declared twice", [](auto& all) { all.push_back(CounterRecord(all[0])); });
  edit("a name that is not text", [](auto& all) { all[0].name = std::string("\xff\xc3\0x", 4); });
  edit("a multiplier of 0", [](auto& all) { all[0].multiplier = 0; });
  edit("a multiplier that is no number",
       [](auto& all) { all[0].multiplier = std::numeric_limits<double>::quiet_NaN(); });
}

void FlawTimelines(FlawMaker& maker) {
  using enum RelationshipType;
  maker.Damage(kAtTimelineDirectory);
  maker.Damage(kAtMessages);
  maker.LeaveOut(kAtTimelineDirectory);
  for (const char* types : {"", "?", "s", "pppppppp"}) {
    for (const std::size_t which : {0, 3, 4}) {
      maker.Edit<TimelineDirectory>(
          kAtTimelineDirectory, fmt::format("declaration {} with the types \"{}\"", which, types),
          [&](auto& directory) { directory.declarations[which].types = types; });
    }
  }
  const auto send = [&](const char* flaw, std::vector<TimelineMessage> messages) {
    maker.Replace(kAtMessages, flaw, TimelineMessages{std::move(messages)});
  };
  send("a label that is not text", {Label{1, "\xff\xc3"}});
  send("a GUID with three meanings", {Label{1, "a"}, Entity{1}, EventClass{1, 1}});
  send("links between undeclared GUIDs",
       {Relationship{kLabel, 1, 7, 8, 9}, Relationship{kExecution, 2, 7, 8, 9}});
  send("a link of an unknown type", {Entity{1}, Relationship{RelationshipType{~0U}, 2, 1, 1, 0}});
  send("entities that contain each other",
       {Entity{1}, Entity{2}, Relationship{kRetention, 3, 1, 2, 0},
        Relationship{kRetention, 4, 2, 1, 0}});
}

void FlawTraffic(FlawMaker& maker) {
  for (const Index index : {kAtEcho, kAtCapture, kAtJobEcho, kAtJobCapture}) maker.Damage(index);
  for (const Uid uid : {0, 22, 0xffff}) {
    maker.Replace(kAtCapture, fmt::format("a capture of the undeclared uid {}", uid),
                  PeriodicCapture{1, {{uid, 1}}});
    maker.Replace(kAtEcho, fmt::format("an echo of the undeclared uid {}", uid),
                  PeriodicSelection{0us, {uid}});
  }
  for (const std::uint64_t time : {std::uint64_t{0}, UINT64_MAX})
    maker.Replace(kAtCapture, fmt::format("a capture dated {}", time),
                  PeriodicCapture{time, {{20, 1}}});
  for (const std::uint32_t family : {0, 1, 2, 3, 63}) {
    for (const std::uint32_t id : {3, 1023}) {
      maker.Replace(kAtCapture, fmt::format("a packet of the type {}/{}", family, id),
                    RawPacket{MakePacketType(family, id), Bytes(13)});
    }
  }
  maker.Replace(kAtCapture, "an acknowledgement, which only hosts send", Acknowledgement{});
  maker.Replace(kAtCapture, "metadata of 0 bytes in a running session",
                RawPacket{PacketType::kMetadata});
}

}  // namespace

std::vector<FlawedSession> FlawedSessions(FlawIn where) {
  FlawMaker maker;
  switch (where) {
    case FlawIn::kMetadata:
      maker.Damage(kAtMetadata);
      maker.LeaveOut(kAtMetadata);
      break;
    case FlawIn::kDirectory:
      FlawDirectories(maker);
      break;
    case FlawIn::kTimeline:
      FlawTimelines(maker);
      break;
    case FlawIn::kTraffic:
      FlawTraffic(maker);
      break;
  }
  return std::move(maker.sessions);
}

}  // namespace pipecheck::conformance
