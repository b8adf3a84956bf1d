#include "conformance/player/monitored_connection.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace pipecheck::conformance {

MonitoredConnection::MonitoredConnection(RunState& state, std::unique_ptr<Connection> connection,
                                         std::uint32_t index)
    : state_(state),
      connection_(std::move(connection)),
      index_(index),
      own_side_(state.judged == Side::kTarget ? Side::kHost : Side::kTarget),
      monitor_(state.findings, {.connection = index,
                                .on_packet =
                                    [this](const Packet& packet, const Place& place) {
                                      const auto& listener =
                                          place.sender == own_side_ ? on_own_packet : on_packet;
                                      if (listener) listener(packet, place);
                                      if (state_.observer) state_.observer(*this, packet, place);
                                    }}),
      buffer_(std::size_t{64} << 10) {}

void MonitoredConnection::Record(Side sender, ByteView bytes, TimePoint now) {
  trace::Chunk chunk{sender, now - state_.began, {bytes.begin(), bytes.end()}, index_};
  if (state_.log != nullptr) state_.log->Add(chunk);
  state_.transcript.Add(std::move(chunk));
  if (unjudged) return sender != own_side_ ? unjudged(bytes) : void();
  if (state_.window) {
    state_.window->now = static_cast<std::uint64_t>(now.time_since_epoch().count());
    monitor_.set_window(*state_.window);
  }
  monitor_.Feed(sender, bytes);
}

bool MonitoredConnection::Read(Duration timeout, std::size_t most) {
  const IoResult result =
      connection_->Read(std::span(buffer_).first(std::min(most, buffer_.size())), timeout);
  lagged_ = result.size == buffer_.size();
  if (result.status == IoStatus::kTimeout) return false;
  open_ = result.status == IoStatus::kOk;
  dropped_ = !open_;
  read_ += result.size;
  state_.bytes_read += result.size;
  if (state_.bytes_read > state_.byte_limit) {
    throw process::NoVerdict(fmt::format(
        "The program floods the connection: it sent over {} MiB in one case, which is the limit. "
        "Give it less work, or pauses.",
        state_.byte_limit >> 20));
  }
  Record(state_.judged, ByteView(buffer_).first(result.size), state_.clock.Now());
  return open_;
}

IoResult MonitoredConnection::Write(ByteView bytes) {
  // The peer may act on the bytes long before this process runs again.
  const TimePoint before = state_.clock.Now();
  const IoResult result = connection_->Write(bytes, {});
  refuses_writes_ = result.status == IoStatus::kClosed;
  if (result.size == 0) return result;
  last_write_ = {own_side_, index_, monitor_.packets(own_side_), written_, result.size};
  state_.last_act = last_write_;
  if (on_write) on_write(bytes.first(result.size));
  written_ += result.size;
  Record(own_side_, bytes.first(result.size), before);
  return result;
}

void MonitoredConnection::HangUp(bool recorded) {
  if (open_ && recorded) {
    state_.last_act = {own_side_, index_, monitor_.packets(own_side_), written_, 0, true};
    Record(own_side_, {}, state_.clock.Now());
  }
  open_ = vital = false;
  connection_->Close();
}

}  // namespace pipecheck::conformance
