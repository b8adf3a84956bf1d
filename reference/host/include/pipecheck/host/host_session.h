// The host's side of one connection. It takes bytes and time as arguments, and has no I/O, clock or
// thread of its own.
//
//   state              event                             does                      next state
//   kAwaitingMetadata  valid metadata                    acknowledges, captures    kActive
//   kAwaitingMetadata  any other packet, or the deadline                           kEnded
//   kActive            a valid counter directory         selects from it           kActive
//   kActive            an ambiguous counter directory                              kEnded
//   kActive            any other packet, valid or not    tells the handlers        kActive
//   either             a limit is passed, or a hang-up                             kEnded
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pipecheck/host/packet_handler.h"
#include "pipecheck/transport/clock.h"
#include "pipecheck/wire/packet.h"

namespace pipecheck {

// What a uid stands for. The pointers are valid until the next counter directory.
struct CounterInfo {
  const CategoryRecord* category = nullptr;
  const CounterRecord* record = nullptr;
  Uid uid = 0;
  std::uint16_t core = 0;
};

// What the host asks of a target. By default, everything.
struct CaptureSettings {
  bool counters = true;
  std::chrono::microseconds period = std::chrono::milliseconds(10);
  std::function<bool(const CounterInfo&)> wanted{};  // Empty for all.
  bool timeline = true;
  // The object id of a job. The counters are then sampled before and after it, and not
  // periodically.
  std::optional<std::uint64_t> job{};

  // Throws std::invalid_argument unless the period is from 1 µs to 2^32 - 1 µs.
  void Validate() const;
};

struct SessionOptions {
  CaptureSettings capture{};
  Duration handshake_timeout = std::chrono::seconds(60);
  std::size_t max_body_size = kMaxBodySize;
  // Commands that may wait for a target that does not read.
  std::size_t max_backlog = std::size_t{1} << 20;
};

using SessionId = std::uint64_t;

class HostSession {
 public:
  enum class State : std::uint8_t { kAwaitingMetadata, kActive, kEnded };

  // Throws like CaptureSettings::Validate. Nothing that a target sends makes any call throw, but
  // what a handler throws passes through, and the session must then be ended.
  HostSession(SessionOptions options, TimePoint now, SessionId id = 0);
  ~HostSession();
  HostSession(const HostSession&) = delete;
  HostSession& operator=(const HostSession&) = delete;

  // With no types, it gets all packets. Handlers are called in the order of their adding.
  void AddHandler(std::shared_ptr<PacketHandler> handler, std::vector<PacketType> types = {});

  // For whoever drives the session. Handlers may not call these.
  void Receive(ByteView bytes, TimePoint now);
  void Tick(TimePoint now);
  void OnHangUp();
  // When Tick is next due.
  TimePoint deadline() const;
  // The commands to write, in the target's byte order.
  Bytes TakeOutput();
  bool has_output() const;

  // Takes effect now, or at the acknowledgement. Throws like CaptureSettings::Validate.
  void SetCapture(CaptureSettings capture);
  // Queues any command, such as a per-job selection. False unless the session is active.
  bool Send(const Packet& command);
  // Commands not yet taken are dropped. Only the first call counts.
  void End(std::string error = {});

  SessionId id() const;
  State state() const;
  // Why it ended. Empty for a hang-up between packets. It may quote the target's bytes.
  const std::string& error() const;
  // These three are empty until the target has sent them.
  const std::optional<Metadata>& metadata() const;
  std::optional<ByteOrder> order() const;
  const CounterDirectory& directory() const;
  // By the latest directory, in logarithmic time.
  std::optional<CounterInfo> FindCounter(Uid uid) const;

 private:
  struct Data;

  void Handle(const Frame& frame, TimePoint now);
  bool TakeMetadata(const Delivery& delivery);
  bool TakeDirectory(const Delivery& delivery);
  bool RefuseAmbiguous(const Delivery& delivery);
  void Report(const Defect& defect);
  void SwitchTimeline();
  void Select();

  std::unique_ptr<Data> data_;
};

}  // namespace pipecheck
