#include "pipecheck/mocks/faulty_connection.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "reference/dice/dice.h"

namespace pipecheck::mocks {
namespace {

class FaultyConnection final : public Connection {
 public:
  FaultyConnection(std::unique_ptr<Connection> inner, const Faults& faults)
      : inner_(std::move(inner)),
        faults_(faults),
        clock_(faults.clock != nullptr ? *faults.clock : SystemClock()),
        reads_{Dice(std::uint64_t{faults.seed} * 2)},
        writes_{Dice(std::uint64_t{faults.seed} * 2 + 1)} {}

  bool IsOpen() const override { return inner_->IsOpen() || (!closed_ && holding_); }

  void Close() override {
    closed_ = true;
    inner_->Close();
  }

  IoResult Write(ByteView bytes, Duration timeout) override {
    if (!Hinder(writes_, timeout)) return {.status = IoStatus::kTimeout};
    if (writes_.dice.Chance(faults_.short_write)) bytes = bytes.first(Part(writes_, bytes.size()));
    if (faults_.reset_after) {
      const std::uint64_t left = *faults_.reset_after - written_;
      if (left == 0) {
        reset_ = true;
        Close();
      }
      if (left < bytes.size()) bytes = bytes.first(static_cast<std::size_t>(left));
    }
    const IoResult result = closed_ ? Closed() : inner_->Write(bytes, timeout);
    written_ += result.size;
    return result;
  }

  IoResult Read(std::span<std::uint8_t> buffer, Duration timeout) override {
    if (!Hinder(reads_, timeout)) return {.status = IoStatus::kTimeout};
    if (held_.empty()) {
      const IoResult result = inner_->Read(buffer, timeout);
      if (result.status != IoStatus::kOk) return closed_ ? Closed() : result;
      held_.assign(buffer.data(), buffer.data() + result.size);
    }
    if (closed_) return Closed();
    std::size_t size = std::min(buffer.size(), held_.size());
    if (reads_.dice.Chance(faults_.split)) size = Part(reads_, size);
    std::copy_n(held_.begin(), size, buffer.begin());
    held_.erase(held_.begin(), held_.begin() + static_cast<std::ptrdiff_t>(size));
    holding_ = !held_.empty();
    return {.size = size};
  }

  std::optional<bool> PeerHasRead() const override { return inner_->PeerHasRead(); }

 private:
  struct Direction {
    Dice dice;
    TimePoint stalled_until{};
  };

  static std::size_t Part(Direction& direction, std::size_t size) {
    return size < 2 ? size : static_cast<std::size_t>(direction.dice.UpTo(size - 1));
  }

  IoResult Closed() const {
    IoResult result{.status = IoStatus::kClosed};
    if (reset_) result.error = std::make_error_code(std::errc::connection_reset);
    return result;
  }

  // Spends some of the timeout on a delay or a stall. False if a stall outlasts it.
  bool Hinder(Direction& direction, Duration& timeout) {
    const TimePoint start = clock_.Now();
    if (direction.stalled_until <= start && direction.dice.Chance(faults_.stall)) {
      direction.stalled_until = start + faults_.stall_length;
    }
    const Duration stall = direction.stalled_until - start;
    Duration wait = std::max(stall, Duration::zero());
    if (direction.dice.Chance(faults_.delay)) {
      wait += Duration(direction.dice.UpTo(static_cast<std::uint64_t>(faults_.max_delay.count())));
    }
    wait = std::min(wait, timeout);
    // In slices, so that Close wakes it.
    while (!closed_ && clock_.Now() < start + wait) {
      clock_.SleepUntil(std::min(start + wait, clock_.Now() + std::chrono::milliseconds(10)));
    }
    const bool in_time = closed_ || stall <= timeout;
    if (timeout != Duration::max()) timeout -= wait;
    return in_time;
  }

  std::unique_ptr<Connection> inner_;
  const Faults faults_;
  Clock& clock_;
  Direction reads_;
  Direction writes_;
  Bytes held_;  // Read from the inner connection, but not yet given.
  std::uint64_t written_ = 0;
  std::atomic<bool> holding_ = false;
  std::atomic<bool> closed_ = false;
  std::atomic<bool> reset_ = false;
};

}  // namespace

std::unique_ptr<Connection> MakeFaulty(std::unique_ptr<Connection> inner, const Faults& faults) {
  return std::make_unique<FaultyConnection>(std::move(inner), faults);
}

}  // namespace pipecheck::mocks
