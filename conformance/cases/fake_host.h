// The host that a target case plays.
#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <vector>

#include "conformance/cases/trial.h"
#include "conformance/rules/rules.h"
#include "pipecheck/wire/encoder.h"

namespace pipecheck::conformance {

// The period of a selection whose period does not matter.
inline constexpr std::chrono::microseconds kUsualPeriod = 20ms;

// What has been captured of one uid since the last echo.
struct Samples {
  struct Sample {
    std::uint64_t time;
    std::uint32_t value;
    Place place;
  };
  static constexpr std::size_t kKept = 32;

  std::uint64_t count = 0;
  std::uint64_t sum = 0;
  std::vector<Sample> latest;
};

class FakeHost {
 public:
  explicit FakeHost(Trial& trial) : FakeHost(trial, trial.Start()) {}
  FakeHost(Trial& trial, Link& link);
  ~FakeHost() { link_.on_packet = nullptr; }
  FakeHost(const FakeHost&) = delete;
  FakeHost& operator=(const FakeHost&) = delete;

  Trial* operator->() { return &trial_; }
  Trial& trial() { return trial_; }
  Link& link() { return link_; }

  void AwaitMetadata();
  void AwaitDirectory(const Rule& rule = rules::kDirectoryAfterAck);
  void Handshake();

  Bytes Encode(const Packet& packet);
  // Waits for the target to read the command before, so that the two do not join by chance.
  void Send(const Packet& packet);

  // Packets other than periodic captures and timeline messages wait here until they are taken.
  bool Holds(PacketType type) const;
  void Forget(PacketType type);
  // Takes the oldest of a type, which `rule` demands. One that can't be decoded ends the case.
  Packet Take(PacketType type, const Rule& rule);
  template <class T>
  T Await(const Rule& rule) {
    return std::get<T>(Take(TypeOf(T{}), rule));
  }
  const Place& taken_at() const { return taken_at_; }

  // Sends a selection, and gives its echo.
  PeriodicSelection Select(const PeriodicSelection& selection,
                           const Rule& rule = rules::kSelectionIsEchoed);
  // Waits for this many samples of each uid in the last echo, counted from that echo.
  void AwaitSamples(std::uint64_t count, const Rule& rule = rules::kCapturesFollow);
  // Returns once the commands so far have been handled. It stops the captures.
  void Sync();
  // Sends a command that must be answered. Without a rule, that command's own rule is at stake.
  void Ping(const Rule* rule = nullptr);
  // That command, and its answer's type. Ends the case if the target lists no such command.
  std::pair<Packet, PacketType> PingCommand();

  bool Lists(PacketType type) const { return metadata_ && metadata_->Lists(type); }
  bool CanCapture() const { return Lists(PacketType::kPeriodicSelection) && !Uids(1).empty(); }
  // Up to `most` uids that can be active at once. Those outside a set come first.
  std::vector<Uid> Uids(std::size_t most = 500) const;
  // The same, but ends the case if there are none or they can't be selected.
  std::vector<Uid> RequireUids(std::size_t most = 500);
  // Uids that are not declared, in ascending order.
  std::vector<Uid> UnusedUids() const;

  const CounterDirectory& directory() const { return directory_; }
  const PeriodicSelection& echo() const { return echo_; }
  const Samples& samples(Uid uid) { return samples_[uid]; }
  std::uint64_t captures() const { return captures_; }
  // The first packet that was not metadata.
  const std::optional<std::pair<PacketType, Place>>& first_data() const { return first_data_; }

  // Gets every packet of family 1.
  std::function<void(const Packet&, const Place&)> on_timeline;

 private:
  static constexpr std::size_t kMaxWaiting = 64;  // Of one type. Later ones are judged, not kept.
  static constexpr std::size_t kMaxWaitingBytes = kMaxBodySize;

  struct Waiting {
    std::list<std::pair<Packet, Place>> packets;
    std::size_t bytes = 0;
  };

  void OnPacket(const Packet& packet, const Place& place);
  void OnCapture(const PeriodicCapture& capture, const Place& place);

  Trial& trial_;
  Link& link_;
  std::optional<Metadata> metadata_;
  CounterDirectory directory_;
  std::map<PacketType, Waiting> waiting_;
  Place taken_at_;
  std::optional<std::pair<PacketType, Place>> first_data_;
  PeriodicSelection echo_;
  std::map<Uid, Samples> samples_;
  std::uint64_t captures_ = 0;
  bool captures_damaged_ = false;
};

// The handshake, and nothing more.
inline void PlayHandshake(Trial& trial) { FakeHost(trial).Handshake(); }

// Makes a case's function of one that takes the host.
template <void (*Body)(FakeHost&)>
void AsHost(Trial& trial) {
  FakeHost host(trial);
  Body(host);
}

}  // namespace pipecheck::conformance
