// The target that pipecheck plays on one connection of a host's walk. The walk says what it
// declares and when; this adds what depends on the host's commands. It keeps every rule, and has
// no I/O.
#pragma once

#include <deque>
#include <optional>
#include <set>
#include <vector>

#include "conformance/walk/walk.h"
#include "reference/wire/decoder.h"
#include "reference/wire/encoder.h"

namespace pipecheck::conformance {

class FakeTarget {
 public:
  // `now` is in nanoseconds of CLOCK_MONOTONIC_RAW.
  FakeTarget(const Manner& manner, std::uint64_t now);

  // The bytes to send for one valid packet of the walk. None for a timeline that is switched off:
  // those follow when it is switched on.
  Bytes Prepare(const Bytes& packet);
  // A directory whose only uid is new in this session, if one is left.
  Bytes Probe(Uid& uid);

  // Throws std::length_error if too many wait for an answer.
  void OnCommand(const Packet& command, std::size_t size);
  // Answers wait for a directory whose echo would not be longer than the target has announced.
  bool HasCommands() const {
    return !commands_.empty() && !directory_bytes_.empty() &&
           8 + 2 * uids_.size() <= metadata_.max_data_length;
  }
  // These give whole packets.
  std::vector<Bytes> Answer();
  std::vector<Bytes> Sample(const ServeStep& step, std::uint64_t now);

  // Whether a sample with this time trailed the echo that ended its selection.
  bool IsStray(std::uint64_t time) const { return stray_times_.contains(time); }
  bool Lists(PacketType type) const { return metadata_.Lists(type); }
  const std::vector<Uid>& uids() const { return uids_; }
  const Bytes& Directory() const { return directory_bytes_; }

 private:
  void Declare(const CounterDirectory& directory, const Bytes& bytes);
  void Answer(const Packet& command, std::vector<Bytes>& out);
  std::vector<Uid> Echoed(std::vector<Uid> asked);
  std::vector<std::vector<CounterValue>> Values(const std::vector<Uid>& uids,
                                                const ServeStep& step);
  std::uint32_t Next();
  void AddStray(const std::vector<Uid>& uids, bool asked_for, std::vector<Bytes>& out);

  Manner manner_;
  std::uint64_t began_;
  std::uint64_t time_ = began_;
  std::uint32_t state_ = manner_.seed;
  Framer framer_;
  Decoder decoder_{Side::kTarget};
  Encoder encoder_;
  Metadata metadata_;
  CounterDirectory directory_;
  Bytes directory_bytes_;
  std::vector<Uid> uids_;
  std::vector<bool> ever_declared_ = std::vector<bool>(65536);
  std::vector<Bytes> timeline_;  // Its directory, and all messages so far.
  bool timeline_on_ = !manner_.timeline_off;
  std::deque<Packet> commands_;
  std::size_t waiting_bytes_ = 0;
  PeriodicSelection selection_;
  JobSelection job_;
  std::vector<Uid> echoed_;  // With those that a directory has withdrawn since.
  std::set<std::uint64_t> stray_times_;
};

}  // namespace pipecheck::conformance
