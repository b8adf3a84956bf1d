// Stands between an Arm NN runtime and its hosts, inside the program. It takes bytes and gives
// bytes, and has no thread or I/O of its own.
//
//   Arm NN ◀── one session, for the runtime's life ──▶ Relay ◀── a session for each ──▶ hosts
//
// Arm NN gets a host that acknowledges at once, reads everything and never hangs up. A host gets a
// target that waits for it, reports what it had to drop, and can be connected to again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "pipecheck/wire/framer.h"
#include "recording/relay/backlog.h"
#include "recording/relay/timeline_memory.h"
#include "reference/wire/decoder.h"
#include "reference/wire/loss_report.h"

namespace pipecheck::relay {

class Relay {
 public:
  // With `max_backlog` bytes waiting, it drops inferences and captures until half of them are gone.
  // It keeps a quarter as much of structure.
  explicit Relay(std::size_t max_backlog) : max_backlog_(max_backlog), memory_(max_backlog / 4) {}

  void FromArmnn(ByteView bytes);
  // Whole commands for Arm NN, which can't take one in pieces.
  Bytes TakeCommands() { return std::exchange(commands_, {}); }

  // A host that is there before Arm NN's metadata misses nothing, however late it acknowledges.
  void Connect();
  void Disconnect();
  // It disconnects by itself from a host whose stream can't be followed.
  bool connected() const { return host_.has_value(); }

  void FromHost(ByteView bytes);
  // What can be written to the host now, and how much of that was.
  ByteView output() const;
  void Consume(std::size_t size);

  // The bytes that the host is owed.
  std::size_t backlog() const { return host_ ? host_->backlog.size() : 0; }
  // Whether something was dropped and no report of it is in the backlog yet.
  bool dropping() const { return host_ && !host_->dropped.empty(); }
  std::uint64_t timeline_packets() const { return timeline_packets_; }

 private:
  struct Host {
    Framer framer{kNativeOrder};
    std::size_t metadata_written = 0;
    bool acknowledged = false;
    bool joined = false;  // Packets are queued for it.
    bool timeline_on = true;
    bool selected = false;
    bool skips_capture = false;
    Backlog backlog{};
    wire::LossReport dropped{};
  };

  void OnArmnnPacket(const Frame& frame);
  void OnTimelineMessages(const Frame& frame);
  void OnCapture(const Frame& frame);
  void HastenShutdown();
  void OnCommand(const Frame& frame);
  void OnAcknowledgement();
  void JoinTimeline();

  bool IsJoined() const { return host_ && host_->joined; }
  bool IsFull() const { return dropping() || backlog() >= max_backlog_; }
  void Drop(std::uint64_t wire::LossReport::*amount);
  void Report(const wire::LossReport& report);
  void Command(const Packet& command);

  std::size_t max_backlog_;
  Framer framer_{kNativeOrder};
  Decoder decoder_{Side::kTarget};
  Bytes commands_;
  Bytes metadata_;
  Bytes counter_directory_;
  Bytes timeline_directory_;
  TimelineMemory memory_;
  std::uint64_t timeline_packets_ = 0;
  std::optional<unsigned> captures_since_unload_;  // While that is the last in the timeline.
  // Arm NN counts its GUIDs up from 0, or sets their top bit.
  Guid next_guid_ = Guid{1} << 62;
  std::optional<Host> host_;
};

}  // namespace pipecheck::relay
