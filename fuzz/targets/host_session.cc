// The reference host under any target, owner, clock and socket. It keeps every rule and its limits,
// and acts the same however the stream is cut.
#include "pipecheck/host/host_session.h"

#include <memory>

#include "fuzz/targets/script.h"
#include "fuzz/targets/self_check.h"
#include "pipecheck/host/timeline_collector.h"

namespace pipecheck::fuzz {
namespace {

// Checks what the session tells its handlers, and writes it down.
class Witness : public PacketHandler {
 public:
  explicit Witness(std::string& log) : log_(log) {}

  void OnPacket(const Delivery& delivery, HostSession& session) override {
    Require(!ended, "no packet follows the end");
    log_ += std::to_string(delivery.frame().offset) + ' ';
    const auto* capture = std::get_if<PeriodicCapture>(&delivery.packet());
    if (capture == nullptr) return;
    for (const CounterValue& value : capture->values) {
      const auto counter = session.FindCounter(value.uid);
      Require((counter ? counter->record : nullptr) == session.directory().Find(value.uid),
              "a uid is looked up in the latest directory");
      Require(!counter || counter->record->first_uid + counter->core == value.uid,
              "a core counts from the first uid");
    }
  }
  void OnDefect(const Defect& defect, HostSession& /*session*/) override { log_ += defect.actual; }
  void OnEnd(HostSession& session) override {
    Require(!std::exchange(ended, true), "a session ends once");
    log_ += session.error();
  }

  bool ended = false;

 private:
  std::string& log_;
};

// Stands in for the host's thread and its socket. The log holds all that can be observed.
class HostRig {
 public:
  HostRig(std::size_t read_size, bool judged) : read_size_(read_size), judged_(judged) { Accept(); }

  void Receive(ByteView bytes) {
    if (session_->state() == HostSession::State::kEnded) return;
    if (self_check_) self_check_->monitor.Feed(Side::kTarget, bytes);
    InPieces(bytes, read_size_, [&](ByteView piece) { session_->Receive(piece, now_); });
    if (!stalled_) Write();
  }

  void Step(Steps& steps) {
    switch (steps.Below(5)) {
      case 0:
        now_ += 4 * steps.Delay();
        session_->Tick(now_);
        return Require(session_->deadline() > now_, "a deadline that has passed is acted on");
      case 1:
        stalled_ = !stalled_;
        return;
      case 2:
        return Write();
      case 3:
        return session_->SetCapture(
            {.counters = steps.Flag(),
             .period = std::chrono::microseconds(1LL << steps.Below(32)),
             .wanted = [mask = steps.Byte()](const CounterInfo& c) { return (c.uid & mask) == 0; },
             .timeline = steps.Flag()});
      default:
        Finish();
        options_.max_body_size = kMaxBodySize >> steps.Below(20);
        options_.max_backlog = kBacklog >> steps.Below(16);
        return Accept();
    }
  }

  const std::string& Finish() {
    session_->OnHangUp();
    Require(witness_->ended && !session_->has_output(), "a hang-up ends the session");
    if (self_check_) self_check_->Finish();
    return log_;
  }

 private:
  static constexpr std::size_t kBacklog = std::size_t{1} << 16;
  static constexpr std::size_t kLongestCommand = kHeaderSize + 4 + 2 * 0x10000;

  void Accept() {
    session_.emplace(options_, now_);
    session_->AddHandler(std::make_shared<TimelineCollector>());
    session_->AddHandler(witness_ = std::make_shared<Witness>(log_));
    if (judged_) self_check_.emplace(Side::kHost);
  }

  void Write() {
    const Bytes output = session_->TakeOutput();
    Require(output.size() <= options_.max_backlog + kLongestCommand, "the backlog is bounded");
    if (self_check_) self_check_->monitor.Feed(Side::kHost, output);
    log_ += std::to_string(std::hash<std::string_view>()(AsText(output)));
  }

  std::size_t read_size_;
  bool judged_;
  SessionOptions options_{.max_backlog = kBacklog};
  TimePoint now_{};
  std::string log_;
  std::shared_ptr<Witness> witness_;
  std::optional<HostSession> session_;
  std::optional<SelfCheck> self_check_;
  bool stalled_ = false;
};

std::string Serve(ByteView input, std::size_t read_size, bool judged) {
  HostRig rig(read_size, judged);
  Play(
      input, [&](PacketType /*type*/, ByteView bytes) { rig.Receive(bytes); },
      [&](Steps& steps) { rig.Step(steps); });
  return rig.Finish();
}

}  // namespace

void FuzzHostSession(ByteView input) {
  Require(Serve(input, 0, true) == Serve(input, PieceSizeFor(input), false),
          "any split of a stream gives the same session");
}

}  // namespace pipecheck::fuzz
