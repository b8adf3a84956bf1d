#include "conformance/cases/link.h"

#include <utility>

#include <fmt/format.h>

namespace pipecheck::conformance {

Link::Link(Bench& bench, std::unique_ptr<Connection> connection, std::uint32_t index)
    : bench_(bench),
      connection_(std::move(connection)),
      index_(index),
      own_side_(bench.judged == Side::kTarget ? Side::kHost : Side::kTarget),
      monitor_(bench.findings, {.connection = index,
                                .on_packet =
                                    [this](const Packet& packet, const Place& place) {
                                      const auto& listener =
                                          place.sender == own_side_ ? on_own_packet : on_packet;
                                      if (listener) listener(packet, place);
                                    }}),
      buffer_(std::size_t{64} << 10) {}

void Link::Record(Side sender, ByteView bytes) {
  const TimePoint now = bench_.clock.Now();
  trace::Chunk chunk{sender, now - bench_.began, {bytes.begin(), bytes.end()}, index_};
  if (bench_.log != nullptr) bench_.log->Add(chunk);
  bench_.transcript.Add(std::move(chunk));
  if (unjudged) return sender != own_side_ ? unjudged(bytes) : void();
  if (bench_.window) {
    bench_.window->now = static_cast<std::uint64_t>(now.time_since_epoch().count());
    monitor_.set_window(*bench_.window);
  }
  monitor_.Feed(sender, bytes);
}

bool Link::Read(Duration timeout) {
  const IoResult result = connection_->Read(buffer_, timeout);
  lagged_ = result.size == buffer_.size();
  if (result.status == IoStatus::kTimeout) return false;
  open_ = result.status == IoStatus::kOk;
  dropped_ = !open_;
  read_ += result.size;
  bench_.bytes_read += result.size;
  if (bench_.bytes_read > bench_.byte_limit) {
    throw NoVerdict(fmt::format(
        "The program floods the connection: it sent over {} MiB in one case, which is the limit. "
        "Give it less work, or pauses.",
        bench_.byte_limit >> 20));
  }
  Record(bench_.judged, ByteView(buffer_).first(result.size));
  return open_;
}

IoResult Link::Write(ByteView bytes) {
  const IoResult result = connection_->Write(bytes, {});
  refuses_writes_ = result.status == IoStatus::kClosed;
  if (result.size == 0) return result;
  last_write_ = {own_side_, index_, monitor_.packets(own_side_), written_, result.size};
  bench_.last_act = last_write_;
  if (on_write) on_write(bytes.first(result.size));
  written_ += result.size;
  Record(own_side_, bytes.first(result.size));
  return result;
}

void Link::HangUp(bool recorded) {
  if (open_ && recorded) {
    bench_.last_act = {own_side_, index_, monitor_.packets(own_side_), written_, 0, true};
    Record(own_side_, {});
  }
  open_ = vital = false;
  connection_->Close();
}

}  // namespace pipecheck::conformance
