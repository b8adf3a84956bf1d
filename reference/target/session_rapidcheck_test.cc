#include <algorithm>
#include <sstream>

#include <rapidcheck.h>

#include "reference/target/session.h"
#include "reference/target/test_support.h"

namespace pipecheck::target {
namespace {

// What the specification says of a target with counters 0 to 2, written without the session's code.
class SessionModel {
 public:
  SessionModel(ByteOrder order, TimelineForm form, bool starts_on)
      : rig_({.order = order,
              .timeline = starts_on ? TimelineMode::kStartsOn : TimelineMode::kStartsOff,
              .timeline_form = form,
              .metadata_interval = 0s,
              .buffer_size = 512,
              .buffer_count = 1}),
        starts_on_(starts_on) {
    for (const char* name : {"a", "b", "c"}) rig_.AddCounter(name);
  }

  // Takes one random step, and compares all but the timeline's messages with what should come.
  void Step() {
    Types expected;
    const bool was_reporting = reporting_;
    const int choice = Pick(16);
    if (choice == 0) {
      rig_.session.Disconnect();
      state_ = State::kNotConnected;
      reporting_ = false;
      selected_ = {};
    } else if (choice < 3) {
      rig_.session.Connect(rig_.clock.Now());
      if (state_ == State::kNotConnected) {
        state_ = State::kWaitingForAck;
        expected = {kMetadata};
      }
    } else if (choice < 12) {
      expected = Command();
    } else {
      for (int i = Pick(12); i > 0; --i) Work();
    }
    if (!was_reporting) rig_.view = {};
    if (!selected_.Stops()) expected.push_back(kPeriodicCapture);

    Packets packets = rig_.After(1s);
    const auto erased =
        std::erase_if(packets, [](auto& p) { return TypeOf(p) == kTimelineMessages; });
    RC_ASSERT(erased == 0U || was_reporting || reporting_);
    RC_ASSERT(TypesOf(packets) == expected);
    for (const Packet& packet : packets) CheckSelected(packet);
    RC_ASSERT(rig_.session.state() == state_);
    RC_ASSERT(rig_.timeline.enabled() == reporting_);
    RC_ASSERT(rig_.view.faults == 0);
  }

 private:
  static int Pick(std::size_t count) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, static_cast<int>(count)));
  }

  Types Command() {
    const PeriodicSelection selection{
        .period = std::array{0us, 1us, 20000us}[Pick(3)],
        .uids = {static_cast<Uid>(Pick(6)), static_cast<Uid>(Pick(6)), static_cast<Uid>(Pick(6))}};
    const Packet command = Packets{Acknowledgement{},
                                   Acknowledgement{},
                                   DirectoryRequest{},
                                   selection,
                                   PeriodicSelection{.empty = true},
                                   JobSelection{.object_id = 1, .uids = selection.uids},
                                   ActivateTimeline{},
                                   DeactivateTimeline{},
                                   RawPacket{MakePacketType(9, 1), {1, 2, 3}}}[Pick(9)];
    const Bytes bytes = rig_.Encode(command);
    const auto cut = static_cast<std::size_t>(Pick(bytes.size()));
    rig_.session.Receive(ByteView(bytes).first(cut), rig_.clock.Now());
    rig_.session.Receive(ByteView(bytes).subspan(cut), rig_.clock.Now());
    return Obey(command);
  }

  Types Obey(const Packet& command) {
    const PacketType type = TypeOf(command);
    if (state_ == State::kWaitingForAck && type == kAcknowledgement) {
      state_ = State::kActive;
      reporting_ = starts_on_;
      return reporting_ ? Types{kCounterDirectory, kTimelineDirectory} : Types{kCounterDirectory};
    }
    if (state_ != State::kActive) return {};
    if (const auto* selection = std::get_if<PeriodicSelection>(&command)) {
      selected_ = {.period = selection->period == 1us ? 1ms : selection->period};
      for (const Uid uid : selection->uids) {
        auto& uids = selected_.uids;
        if (uid < 3 && std::count(uids.begin(), uids.end(), uid) == 0) uids.push_back(uid);
      }
    }
    if (type == kPeriodicSelection || type == kJobSelection) return {type};
    if (type == kDirectoryRequest) return {kCounterDirectory, kTimelineDirectory};
    if (type == kDeactivateTimeline) reporting_ = false;
    if (type == kActivateTimeline && !std::exchange(reporting_, true)) return {kTimelineDirectory};
    return {};
  }

  void CheckSelected(const Packet& packet) const {
    if (const auto* echo = std::get_if<PeriodicSelection>(&packet)) RC_ASSERT(*echo == selected_);
    if (const auto* capture = std::get_if<PeriodicCapture>(&packet)) {
      std::vector<Uid> uids;
      uids.reserve(capture->values.size());
      for (const CounterValue& value : capture->values) uids.push_back(value.uid);
      RC_ASSERT(uids == selected_.uids);
    }
  }

  // Anything that a program may do, with entities that may be long gone.
  void Work() {
    Timeline& timeline = rig_.timeline;
    const EntityRef a = entities_[Pick(entities_.size())];
    const EntityRef b = entities_[Pick(entities_.size())];
    switch (Pick(7)) {
      case 0:
        entities_.push_back(timeline.AddEntity({.name = std::to_string(Pick(99)), .parent = a}));
        break;
      case 1:
        timeline.Remove(a);
        break;
      case 2:
        timeline.Link(a, b, static_cast<LinkKind>(Pick(4)));
        break;
      case 3:
        timeline.AddProperty(a, "key", std::string(Pick(600), 'v'));
        break;
      case 4:
        scopes_[Pick(scopes_.size())].End();
        break;
      default:
        entities_.push_back(scopes_.emplace_back(timeline.Begin("inference", a, b)).entity());
    }
  }

  Rig rig_;
  bool starts_on_;
  State state_ = State::kNotConnected;
  bool reporting_ = false;
  PeriodicSelection selected_;
  std::vector<EntityRef> entities_{1};
  std::vector<Scope> scopes_{1};
};

TEST(Session, AgreesWithItsModelOnRandomCommandSequences) {
  const auto property = [](bool big_endian, bool old_form, bool starts_on) {
    SessionModel model(big_endian ? ByteOrder::kBig : ByteOrder::kLittle,
                       old_form ? TimelineForm::kOld : TimelineForm::kCurrent, starts_on);
    for (int steps = *rc::gen::inRange(0, 200); steps > 0; --steps) model.Step();
  };
  const auto result = rc::detail::checkTestable(
      property, rc::detail::TestMetadata{}, rc::detail::TestParams{.seed = 1, .maxSuccess = 100});
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

}  // namespace
}  // namespace pipecheck::target
