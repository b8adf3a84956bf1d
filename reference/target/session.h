// The target's protocol logic. It takes bytes and time, gives bytes and its next deadline, and has
// no thread or I/O of its own.
//
//   session.Start();
//   session.Connect(now);
//   session.Receive(bytes, now);
//   session.counters().CaptureIfDue(now);
//   session.TakeOutput(out, now);  // and write out.bytes()
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "pipecheck/target/options.h"
#include "pipecheck/wire/framer.h"
#include "pipecheck/wire/packet.h"
#include "reference/target/counter_sender.h"
#include "reference/target/outbox.h"
#include "reference/target/recorder.h"
#include "reference/target/state_machine.h"

namespace pipecheck::target {

// With this much waiting in the outbox, commands wait their turn, as they do behind the last
// records of a timeline that is switched off. None is lost.
inline constexpr std::size_t kReplyBacklog = 4 * kCaptureBacklog;

// One call at a time, except for the program's side of recorder().
class Session {
 public:
  explicit Session(
      ProfilerOptions options, std::function<void()> wake_sender = [] {});

  const ProfilerOptions& options() const { return options_; }
  State state() const { return machine_.state(); }
  bool connected() const { return state() == State::kWaitingForAck || state() == State::kActive; }
  CounterSender& counters() { return counters_; }
  Recorder& recorder() { return recorder_; }

  void Start() { machine_.Fire(Trigger::kStart); }
  void Connect(TimePoint now);
  // Forgets the host, its selections and all that was not sent. Receive and TakeOutput do this
  // themselves if the stream can't go on; the caller should then hang up.
  void Disconnect();

  // Any piece of the host's stream. Hold it back while wants_input is false, to bound memory.
  void Receive(ByteView bytes, TimePoint now);
  bool wants_input() const { return commands_.empty(); }

  // Whether the host has answered the latest directory with a selection, if there are counters,
  // and has switched the timeline on, if that starts off.
  bool IsWatched() const;

  // Replaces `out` with what is ready to send. Call it again once all that is written: the longer
  // that takes, the fuller the buffers get. A changed directory waits one flush interval for more
  // changes, unless `flush` is set.
  // False if some of what there was is left for the next calls: many records, or what has to wait
  // for memory.
  // This and the calls above throw std::bad_alloc if the session can't go on without it.
  bool TakeOutput(Outbox& out, TimePoint now, bool flush = false);
  // When TakeOutput should be called, if nothing else happens first.
  TimePoint NextDeadline(TimePoint now) const;

  // Those since the last call.
  std::vector<Error> TakeErrors();

 private:
  void Queue(const Frame& frame);
  void RunCommands(TimePoint now);
  void Run(const Packet& command, TimePoint now);
  void SendMetadata(TimePoint now);
  void SendTimelineDirectory();
  void ActivateReporting(TimePoint now);
  void SendRecords(TimePoint now);
  void SendChangedDirectory(TimePoint now, bool flush);
  // Tells the host what was dropped since the last call.
  void ReportLosses(TimePoint now);
  void ReportSetbacks();
  void Fail(std::string reason);

  const ProfilerOptions options_;
  StateMachine machine_;
  Outbox outbox_;
  CounterSender counters_;
  Recorder recorder_;

  Framer framer_;
  std::deque<Packet> commands_;
  TimePoint next_metadata_;
  std::optional<TimePoint> next_directory_;
  // The drops that this host was told of or has no use for, and when they were last counted.
  std::uint64_t told_records_ = 0;
  std::uint64_t told_captures_ = 0;
  TimePoint drops_counted_;
  std::uint64_t reported_setbacks_ = 0;
  std::vector<Error> errors_;
  bool reported_malformed_ = false;
};

}  // namespace pipecheck::target
