// The reference target under any host, program, clock and socket. It keeps every rule, keeps to its
// packet size, and echoes each selection.
#include <memory>
#include <vector>

#include "conformance/rules/rules.h"
#include "fuzz/targets/script.h"
#include "fuzz/targets/self_check.h"
#include "pipecheck/mocks/fake_clock.h"
#include "reference/target/session.h"

namespace pipecheck::fuzz {
namespace {

// Makes calls on the library, as a profiled program would.
class Program {
 public:
  Program(target::Session& session, const Clock& clock)
      : session_(session), clock_(clock), timeline_(session.recorder()) {
    const target::Device device = registry().AddDevice({"npu", 2});
    counters_ = {registry().AddCounter({.category = "Core", .name = "Jobs"}),
                 registry().AddCounter({.category = "Core", .name = "Load", .device = device})};
  }

  void Step(Steps& steps) {
    const target::EntityRef first = entities_[steps.Below(entities_.size())];
    const target::EntityRef second = entities_[steps.Below(entities_.size())];
    switch (steps.Below(10)) {
      case 0:
        return Register(steps);
      case 1: {
        const target::Counter& counter = counters_[steps.Below(counters_.size())];
        const std::uint64_t value = std::uint64_t{1} << steps.Below(64);
        return steps.Flag() ? counter.Add(value, steps.Byte()) : counter.Set(value);
      }
      case 2: {
        const auto phase = static_cast<JobPhase>(steps.Below(2));
        return session_.counters().CaptureJob(phase, steps.Byte(), clock_.Now());
      }
      case 3:
        return entities_.push_back(timeline_.AddEntity({steps.Text(), "layer", first}));
      case 4:
        return timeline_.Remove(first);
      case 5: {
        std::string value = steps.Text();
        if (steps.Flag()) value.resize(std::size_t{32} * steps.Byte(), 'x');
        return timeline_.AddProperty(first, "name", value);
      }
      case 6:
        return timeline_.Link(first, second, static_cast<target::LinkKind>(steps.Below(4)));
      case 7:
        scopes_.push_back(timeline_.Begin(steps.Text(), first, second));
        return entities_.push_back(scopes_.back().entity());
      case 8:
        if (!scopes_.empty()) scopes_[steps.Below(scopes_.size())].End();
        return;
      default: {
        const target::EventClassRef event_class = timeline_.AddEventClass(steps.Text());
        for (auto burst = steps.Below(32); burst > 0; --burst) timeline_.Record(first, event_class);
      }
    }
  }

 private:
  target::CounterRegistry& registry() { return session_.counters().registry(); }

  void Register(Steps& steps) {
    target::CounterSpec spec{steps.Text(), steps.Text(), steps.Text(), steps.Text(),
                             CounterClass{steps.Flag()}};
    if (steps.Flag()) spec.device = registry().AddDevice({steps.Text(), steps.Byte()});
    if (steps.Flag()) spec.set = registry().AddSet({steps.Text(), steps.Byte()});
    counters_.push_back(registry().AddCounter(spec));
  }

  target::Session& session_;
  const Clock& clock_;
  target::Timeline timeline_;
  std::vector<target::Counter> counters_;
  std::vector<target::EntityRef> entities_{1};
  std::vector<target::Scope> scopes_;
};

// Stands in for the profiler's threads and its socket.
class TargetRig {
 public:
  TargetRig(ByteOrder order, Steps& steps)
      : session_({.order = order,
                  .timeline = static_cast<target::TimelineMode>(steps.Below(3)),
                  .timeline_form = static_cast<TimelineForm>(steps.Below(2)),
                  .max_data_length = 4096,
                  .buffer_size = std::size_t{512} << steps.Below(4),
                  .buffer_count = steps.Below(4),
                  .clock = &clock_}) {
    session_.Start();
    Connect();
  }

  void Receive(ByteView bytes) {
    self_check_->monitor.Feed(Side::kHost, bytes);
    InPieces(bytes, read_size_, [&](ByteView piece) { session_.Receive(piece, clock_.Now()); });
    if (!stalled_) Write(kAll);
  }

  void Step(Steps& steps) {
    switch (steps.Below(12)) {
      case 0:
        clock_.Advance(steps.Delay());
        session_.counters().CaptureIfDue(clock_.Now());
        return;
      case 1:
        return Write(steps.Byte());
      case 2:
        return Write(kAll);
      case 3:
        stalled_ = !stalled_;
        return;
      case 4:
        read_size_ = steps.Below(16);
        return;
      case 5:
        self_check_->Finish();
        session_.Disconnect();
        return Connect();
      default:
        return program_.Step(steps);
    }
  }

  void Finish() {
    Write(kAll);
    self_check_->Finish();
    if (!session_.connected() || self_check_->monitor.lost(Side::kHost)) return;
    Require(!self_check_->monitor.Unfinished(Side::kTarget), "the target sends whole packets");
    Require(unanswered_ == 0, "each selection has one echo");
  }

 private:
  static constexpr std::size_t kAll = ~std::size_t{0};

  void Connect() {
    acknowledged_ = false;
    unanswered_ = 0;
    unwritten_ = {};
    self_check_.emplace(Side::kTarget, conformance::MonitorOptions{
                                           .on_packet = std::bind_front(&TargetRig::Count, this)});
    using namespace conformance::rules;
    // The library sends the graph and the names that its program gives it, and this one is random.
    self_check_->findings.Excuse({&kProperties, &kLinkDirection, &kContainment, &kEntityType,
                                  &kLives, &kRunsEnd, &kRunsNest, &kDistinctNames});
    if (session_.options().timeline_form == TimelineForm::kOld)
      self_check_->findings.Excuse({&kTimelineForm});
    connected_at_ = clock_.Now();
    session_.Connect(clock_.Now());
    Write(kAll);
  }

  void Count(const Packet& packet, const reports::Place& place) {
    const bool selection = std::holds_alternative<PeriodicSelection>(packet) ||
                           std::holds_alternative<JobSelection>(packet);
    if (place.sender == Side::kTarget) {
      Require(place.length <= session_.options().max_data_length, "no packet is over the limit");
      unanswered_ -= selection ? 1 : 0;
    } else {
      unanswered_ += selection && acknowledged_ ? 1 : 0;
      acknowledged_ = acknowledged_ || std::holds_alternative<Acknowledgement>(packet);
    }
  }

  // The socket takes at most `room` bytes.
  void Write(std::size_t room) {
    const auto ns = [](TimePoint t) {
      return static_cast<std::uint64_t>(t.time_since_epoch().count());
    };
    self_check_->monitor.set_window({ns(connected_at_), ns(clock_.Now())});
    while (room > 0) {
      if (unwritten_.empty()) {
        session_.TakeOutput(out_, clock_.Now());
        unwritten_ = out_.bytes();
        if (unwritten_.empty()) break;
      }
      const ByteView written = unwritten_.first(std::min(room, unwritten_.size()));
      self_check_->monitor.Feed(Side::kTarget, written);
      unwritten_ = unwritten_.subspan(written.size());
      room -= written.size();
    }
    Require(session_.NextDeadline(clock_.Now()) >= clock_.Now() || !unwritten_.empty() || room == 0,
            "a session with nothing to send can sleep");
  }

  mocks::FakeClock clock_;
  target::Session session_;
  Program program_{session_, clock_};
  target::Outbox out_{session_.options()};
  ByteView unwritten_;
  std::optional<SelfCheck> self_check_;
  TimePoint connected_at_;
  std::size_t read_size_ = 0;
  bool stalled_ = false;
  bool acknowledged_ = false;
  int unanswered_ = 0;
};

}  // namespace

// If the input starts with steps, their first bytes choose the profiler's options.
void FuzzTargetSession(ByteView input) {
  Framer sniffer;
  sniffer.Feed(input);
  sniffer.Next();
  const ByteOrder order = sniffer.order().value_or(kNativeOrder);
  std::optional<TargetRig> rig;
  const auto send = [&](PacketType /*type*/, ByteView bytes) {
    Steps defaults({});
    (rig ? *rig : rig.emplace(order, defaults)).Receive(bytes);
  };
  Play(input, send,
       [&](Steps& steps) { rig ? rig->Step(steps) : void(rig.emplace(order, steps)); });
  if (rig) rig->Finish();
}

}  // namespace pipecheck::fuzz
