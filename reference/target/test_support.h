// For this folder's tests: a session with no threads, and a strict reader of its timeline.
#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

#include "pipecheck/mocks/fake_clock.h"
#include "pipecheck/mocks/matchers.h"
#include "reference/target/session.h"
#include "reference/wire/decoder.h"
#include "reference/wire/encoder.h"

namespace pipecheck::target {

// Like gator, it forgets everything when told to. Unlike any host, it allows no forward reference.
struct TimelineView {
  void Add(const std::vector<Packet>& packets) {
    for (const Packet& packet : packets) {
      const auto* body = std::get_if<TimelineMessages>(&packet);
      if (body == nullptr) continue;
      for (const TimelineMessage& message : body->messages) Add(message);
    }
  }

  void Add(const TimelineMessage& message) {
    if (const auto* label = std::get_if<Label>(&message)) {
      Declare(label->guid);
      labels[label->guid] = label->text;
    } else if (const auto* entity = std::get_if<Entity>(&message)) {
      if (entities.insert(entity->guid).second) Declare(entity->guid);
    } else if (const auto* event_class = std::get_if<EventClass>(&message)) {
      Declare(event_class->guid);
      Need(event_class->name.value_or(0));
    } else if (const auto* link = std::get_if<Relationship>(&message)) {
      Declare(link->guid);
      for (const Guid guid : {link->head, link->tail, link->attribute}) Need(guid);
      links.push_back(*link);
    } else {
      Declare(events.emplace_back(std::get<Event>(message)).guid);
    }
  }

  // "attribute=value" for each property of `head`, and "attribute>guid" for each retention link.
  std::vector<std::string> LinksFrom(const EntityRef& head) const {
    std::vector<std::string> found;
    for (const Relationship& link : links) {
      if (link.head != head.guid()) continue;
      if (link.type == RelationshipType::kLabel) {
        found.push_back(labels.at(link.attribute) + "=" + labels.at(link.tail));
      } else if (link.type == RelationshipType::kRetention) {
        found.push_back(labels.at(link.attribute) + ">" + std::to_string(link.tail));
      }
    }
    return found;
  }

  void Declare(Guid guid) { faults += declared.insert(guid).second ? 0 : 1; }
  void Need(Guid guid) { faults += guid == 0 || declared.contains(guid) ? 0 : 1; }

  int faults = 0;  // GUIDs that were reused, or referred to before their declaration.
  std::set<Guid> declared;
  std::set<Guid> entities;
  std::map<Guid, std::string> labels;
  std::vector<Relationship> links;
  std::vector<Event> events;
};

class Rig {
 public:
  explicit Rig(ProfilerOptions options = {})
      : session(WithClock(std::move(options), clock)), out_(session.options()) {
    session.Start();
  }

  CounterRegistry& registry() { return session.counters().registry(); }

  Counter AddCounter(const std::string& name, CounterClass counter_class = CounterClass::kDelta) {
    return registry().AddCounter(
        {.category = "Test", .name = name, .counter_class = counter_class});
  }

  Bytes Encode(const Packet& command) const {
    return Encoder(session.options().order).Encode(command);
  }

  void Send(const Packet& command) { session.Receive(Encode(command), clock.Now()); }

  // All that the session sends now. It must be whole, sound, and within the declared length.
  std::vector<Packet> Take() {
    session.counters().CaptureIfDue(clock.Now());
    Framer framer(session.options().order);
    Bytes bytes;
    for (bool whole = false; !whole;) {
      whole = session.TakeOutput(out_, clock.Now());
      bytes.insert(bytes.end(), out_.bytes().begin(), out_.bytes().end());
    }
    framer.Feed(bytes);
    std::vector<Packet> packets;
    Defects defects;
    while (const auto frame = framer.Next()) {
      EXPECT_LE(frame->bytes.size(), session.options().max_data_length);
      packets.push_back(decoder_.Decode(*frame, defects));
    }
    std::erase_if(defects, [&](const Defect& defect) {
      return defect.kind == DefectKind::kOldForm &&
             session.options().timeline_form == TimelineForm::kOld;
    });
    EXPECT_THAT(defects, testing::IsEmpty());
    EXPECT_FALSE(framer.Unfinished());
    view.Add(packets);
    return packets;
  }

  std::vector<Packet> Ask(const Packet& command) {
    Send(command);
    return Take();
  }

  std::vector<Packet> After(Duration duration) {
    clock.Advance(duration);
    return Take();
  }

  // Gives what follows the acknowledgement.
  std::vector<Packet> Handshake() {
    view = {};
    session.Connect(clock.Now());
    Take();
    return Ask(Acknowledgement{});
  }

  mocks::FakeClock clock;
  Session session;
  Timeline timeline{session.recorder()};
  TimelineView view;

 private:
  static ProfilerOptions WithClock(ProfilerOptions options, Clock& clock) {
    options.clock = &clock;
    return options;
  }

  Outbox out_;
  Decoder decoder_{Side::kTarget};
};

inline std::vector<PacketType> TypesOf(const std::vector<Packet>& packets) {
  std::vector<PacketType> types;
  types.reserve(packets.size());
  for (const Packet& packet : packets) types.push_back(TypeOf(packet));
  return types;
}

using namespace std::chrono_literals;
using enum PacketType;
using mocks::HasValue;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Packets = std::vector<Packet>;
using Types = std::vector<PacketType>;

}  // namespace pipecheck::target
