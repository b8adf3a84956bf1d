// The monitor reads one connection's conversation, in both directions or one, and emits findings.
// It is passive and has no I/O. Live cases, lint, the proxy and the fuzzers all use it.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <set>

#include "conformance/monitor/command_check.h"
#include "conformance/monitor/target_check.h"
#include "pipecheck/wire/framer.h"

namespace pipecheck::conformance {

struct MonitorOptions {
  std::uint32_t connection = 0;  // Goes into each finding's place.
  // The two directions are fed in the order in which they happened.
  bool interleaved = true;
  // Metadata that differs from the last starts a new session, as in a capture file.
  bool sessions = false;
  // Gets each packet after it has been judged. One that could not be decoded is a RawPacket, and
  // timeline messages are left out of theirs unless set_copies_messages asks for them.
  std::function<void(const Packet&, const Place&)> on_packet{};
};

class Monitor {
 public:
  explicit Monitor(Findings& findings, MonitorOptions options = {});

  // Timestamps that follow are judged against this. Without it only their pace is.
  void set_window(const ClockWindow& window) { clock_.set_window(window); }
  void set_copies_messages(bool copies) { copies_messages_ = copies; }
  // The host has sent something that the target may have read in any way.
  void DistrustCommands();

  // Bytes may be cut anywhere.
  void Feed(Side sender, ByteView bytes);
  // In a file of joined runs: the target's next bytes start a session, whatever its metadata is.
  // A packet that it has begun is dropped.
  void EndRun();
  // Judges what only the end of the conversation shows. It lets off a packet that is cut off.
  void Finish();

  // After a wrong length nothing more of that direction is judged.
  bool lost(Side sender) const { return Of(sender).lost; }
  // The packet that `sender` has begun and not finished.
  std::optional<Breach> Unfinished(Side sender) const;
  // Reports that, or anything else that shows a wrong length.
  void LoseFraming(Side sender, Breach breach);
  std::uint64_t packets(Side sender) const { return Of(sender).packets; }

  std::optional<ByteOrder> order() const { return Of(Side::kTarget).framer.order(); }
  const DeclaredCounters& declared() const { return declared_; }
  const std::optional<Metadata>& metadata() const { return target_->metadata(); }
  const ClockCheck& clock() const { return clock_; }
  bool trusts_commands() const { return echoes_.reliable(); }
  const CaptureCheck& captures() { return target_->captures(); }
  TimelineCheck& timeline() { return target_->timeline(); }

 private:
  struct Direction {
    Framer framer{};
    std::uint64_t packets = 0;
    std::uint64_t offset = 0;  // Of the next packet.
    std::uint64_t fed = 0;
    std::uint64_t run_start = 0;  // The framer's offsets count from here.
    Place last{};
    std::uint64_t sound_until =
        0;  // The start of the last packet that was decoded without a defect.
    std::array<std::uint8_t, kHeaderSize> tail{};  // The end of the last packet's body.
    std::set<PacketType> decoded{};
    bool overran = false;  // The last packet was a directory that could not be read in its length.
    bool lost = false;
  };

  Direction& Of(Side sender) { return directions_[static_cast<std::size_t>(sender)]; }
  const Direction& Of(Side sender) const { return directions_[static_cast<std::size_t>(sender)]; }
  Place Next(Side sender, std::uint64_t offset, std::uint64_t length) const;

  void CheckRest(Side sender);
  bool CheckFraming(Side sender, ByteView header);
  bool SwallowedAHeader(Side sender);
  void OnFrame(Side sender, const Frame& frame);
  Packet OnTargetFrame(const Frame& frame, const Place& place);
  Packet OnHostFrame(const Frame& frame, const Place& place);
  void StartSessionIfNew(const Frame& frame);
  void StartSession();
  bool SkipsIdleMark(const Frame& frame);
  void Report(Side sender, PacketType type, const Defect& defect);

  Findings& findings_;
  MonitorOptions options_;
  std::array<Direction, 2> directions_;
  ClockCheck clock_{findings_};
  bool copies_messages_ = false;
  DeclaredCounters declared_;
  EchoCheck echoes_{findings_, declared_};
  JobCheck jobs_{findings_, declared_};
  std::optional<TargetCheck> target_;
  CommandCheck commands_{findings_};
  Decoder host_decoder_{Side::kHost};
  Bytes session_metadata_;
  bool only_acknowledged_ = true;  // The host has sent no other command.
  Defects defects_;
};

}  // namespace pipecheck::conformance
