// One connection of a case. Everything that crosses it is judged and recorded.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "conformance/monitor/monitor.h"
#include "conformance/player/transcript.h"
#include "pipecheck/transport/connection.h"
#include "process/subject/subject.h"

namespace pipecheck::conformance {

inline constexpr std::uint64_t kMaxBytesRead = std::uint64_t{128} << 20;

class MonitoredConnection;
using Observer = std::function<void(MonitoredConnection&, const Packet&, const Place&)>;

// What the connections of one run share.
struct RunState {
  Side judged;
  Clock& clock;
  Findings findings{judged};
  Transcript transcript{};
  TimePoint began = clock.Now();
  std::optional<ClockWindow> window{};  // Nothing if the peer has another clock.
  std::uint64_t bytes_read = 0;
  // A peer that sends more than this in one case gets no verdict.
  std::uint64_t byte_limit = kMaxBytesRead;
  std::optional<Place> last_act{};  // Our latest write or hang-up, on any connection.
  process::RunLog* log = nullptr;
  Observer observer{};  // Gets the packets of both sides.
};

class MonitoredConnection {
 public:
  MonitoredConnection(RunState& state, std::unique_ptr<Connection> connection, std::uint32_t index);

  // Reads once, and tells whether bytes came. Throws NoVerdict on a flood.
  bool Read(Duration timeout, std::size_t most = SIZE_MAX);
  // Writes what fits at once.
  IoResult Write(ByteView bytes);
  // The same for bytes that are neither judged nor kept. Gives how many fitted.
  std::size_t Pour(ByteView bytes) { return connection_->Write(bytes, {}).size; }
  void HangUp(bool recorded = true);

  bool open() const { return open_; }
  bool dropped() const { return dropped_; }  // By the peer.
  bool refuses_writes() const { return refuses_writes_; }
  // Closed, as far as can be told while it is not read.
  bool over() const { return !open_ || (refuses_writes_ && !reading); }
  // Whether the last read found more than it could take.
  bool lagged() const { return lagged_; }
  // True where the transport can't tell.
  bool PeerHasRead() const { return connection_->PeerHasRead().value_or(true); }
  std::uint32_t index() const { return index_; }
  std::uint64_t bytes_read() const { return read_; }
  Monitor& monitor() { return monitor_; }
  const std::optional<Place>& last_write() const { return last_write_; }

  // Gets the peer's packets. It must not send.
  std::function<void(const Packet&, const Place&)> on_packet;
  std::function<void(const Packet&, const Place&)> on_own_packet;
  std::function<void(ByteView)> on_write;  // Before the monitor sees the bytes.
  // If it is set, it gets the peer's bytes, and nothing more on this connection is judged.
  std::function<void(ByteView)> unjudged;
  bool vital = true;    // The case can't go on without it.
  bool reading = true;  // Otherwise the peer's bytes are left unread.

 private:
  void Record(Side sender, ByteView bytes, TimePoint now);

  RunState& state_;
  std::unique_ptr<Connection> connection_;
  std::uint32_t index_;
  Side own_side_;
  Monitor monitor_;
  Bytes buffer_;
  std::uint64_t written_ = 0;
  std::uint64_t read_ = 0;
  std::optional<Place> last_write_;
  bool open_ = true;
  bool dropped_ = false;
  bool refuses_writes_ = false;
  bool lagged_ = false;
};

}  // namespace pipecheck::conformance
