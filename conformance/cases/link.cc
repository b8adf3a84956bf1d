#include "conformance/cases/link.h"

#include <ctime>
#include <utility>

#include <fmt/format.h>

#include "conformance/cases/subject.h"

namespace pipecheck::conformance {

Link::Link(Bench& bench, std::unique_ptr<Connection> connection, std::uint32_t index)
    : bench_(bench),
      connection_(std::move(connection)),
      index_(index),
      own_side_(bench.judged == Side::kTarget ? Side::kHost : Side::kTarget),
      monitor_(bench.findings, {.connection = index,
                                .on_packet =
                                    [this](const Packet& packet, const Place& place) {
                                      if (place.sender != own_side_ && on_packet)
                                        on_packet(packet, place);
                                    }}),
      buffer_(std::size_t{64} << 10) {}

void Link::Record(Side sender, ByteView bytes) {
  const TimePoint now = bench_.clock.Now();
  bench_.transcript.Add({sender, now - bench_.began, {bytes.begin(), bytes.end()}, index_});
  if (bench_.window) {
    bench_.window->now = static_cast<std::uint64_t>(now.time_since_epoch().count());
    monitor_.set_window(*bench_.window);
  }
  monitor_.Feed(sender, bytes);
}

bool Link::Read(Duration timeout) {
  const IoResult result = connection_->Read(buffer_, timeout);
  if (result.status == IoStatus::kTimeout) return false;
  open_ = result.status == IoStatus::kOk;
  bench_.bytes_read += result.size;
  if (bench_.bytes_read > kMaxBytesRead) {
    throw NoVerdict(fmt::format(
        "The program floods the connection: it sent over {} MiB in one case, which is the limit. "
        "Give it less work, or pauses.",
        kMaxBytesRead >> 20));
  }
  Record(bench_.judged, ByteView(buffer_).first(result.size));
  return open_;
}

IoResult Link::Write(ByteView bytes) {
  const IoResult result = connection_->Write(bytes, {});
  if (result.size == 0) return result;
  last_write_ = {own_side_, index_, monitor_.packets(own_side_), written_, result.size};
  written_ += result.size;
  Record(own_side_, bytes.first(result.size));
  return result;
}

void Link::HangUp() {
  if (open_) Record(own_side_, {});
  open_ = vital = false;
  connection_->Close();
}

ClockWindow WindowFrom(TimePoint since) {
  const auto read = [](clockid_t id) {
    timespec time{};
    clock_gettime(id, &time);
    return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
  };
  // A pause between the two reads would spoil the result.
  std::int64_t raw_offset = 0;
  for (std::int64_t gap = INT64_MAX; gap > 1'000'000;) {
    const std::int64_t before = read(CLOCK_MONOTONIC);
    raw_offset = read(CLOCK_MONOTONIC_RAW) - before;
    gap = read(CLOCK_MONOTONIC) - before;
  }
  const auto start = static_cast<std::uint64_t>(since.time_since_epoch().count());
  return {start, start, raw_offset};
}

}  // namespace pipecheck::conformance
