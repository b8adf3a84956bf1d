// A test peer as the subject of a case, in fake time: whenever the case waits, the test peer runs.
// So a case of seconds takes milliseconds, and every run is the same.

#pragma once

#include <deque>
#include <functional>

#include "conformance/mutants/test_peers.h"
#include "process/subject/subject.h"

namespace pipecheck::conformance::mutants {

class Simulation final : public process::Subject, public Clock {
 public:
  Simulation(const TestPeer& test_peer, bool adapter)
      : test_peer_(test_peer), has_adapter_(adapter) {}

  std::unique_ptr<Connection> Start() override;
  std::unique_ptr<Connection> Connect(Duration timeout) override;
  std::optional<process::Ending> AwaitEnding(Duration timeout) override;
  void Stop() override { peer_.reset(); }
  std::optional<Memory> PeakMemory() override { return Memory{world_.allocated, world_.allocated}; }
  std::optional<process::Usage> CurrentUsage() override {
    const auto memory = static_cast<std::int64_t>(world_.allocated);
    return process::Usage{.descriptors = world_.descriptors,
                          .resident = world_.touched,
                          .reserved = memory,
                          .data = memory,
                          .activity = {{1, activity_}}};
  }
  bool AskToEnd() override { return world_.told_to_end = true; }
  bool LimitDescriptors(std::uint64_t more) override {
    most_sessions_ = peer_->sessions().size() + more;
    return true;
  }
  Connection* adapter() override { return adapter_.get(); }

  Duration RawClockOffset() const override { return kRawClockOffset; }

  TimePoint Now() const override { return world_.now; }
  void SleepUntil(TimePoint deadline) override;

  // On a busy machine, the test peer waits this long before each of its steps.
  Duration wait_for_processor{};
  // How much longer than it asked for each wait of the case lasts. The test peer goes on meanwhile.
  std::function<Duration()> overrun = [] { return Duration{}; };
  Duration TimeWithoutProcessor() override { return without_processor_; }

 private:
  static constexpr Duration kRawClockOffset = -300ms;  // As after four hours of NTP.

  struct FakeWorld final : World {
    explicit FakeWorld(Simulation& simulation) : owner(simulation) {}
    TimePoint Now() const override { return now; }
    Duration RawNow() const override { return now.time_since_epoch() + kRawClockOffset; }
    std::unique_ptr<Connection> Meet() override;
    Connection* adapter() override { return streams.get(); }
    void Allocate(std::size_t bytes) override {
      allocated += bytes;
      if (bytes < kUntouched) touched += static_cast<std::int64_t>(bytes);
    }
    void LeakDescriptor() override { ++descriptors; }
    void Spin() override { spins = true; }
    void Block() override { blocked = true; }
    bool OutOfDescriptors() const override { return !owner.waiting_.empty() && owner.IsFull(); }
    bool ToldToEnd() const override { return told_to_end; }

    Simulation& owner;
    TimePoint now{1h};
    std::unique_ptr<Connection> streams;
    std::uint64_t allocated = 0;
    std::int64_t touched = 0;
    std::int64_t descriptors = 0;
    bool spins = false;
    bool blocked = false;
    bool told_to_end = false;
  };

  // Gives one end of a new connection, and leaves the other waiting.
  std::unique_ptr<Connection> Dial();
  std::unique_ptr<Connection> Accept();
  bool IsFull() const { return peer_ && peer_->sessions().size() >= most_sessions_; }

  const TestPeer& test_peer_;
  bool has_adapter_;
  bool exited_ = false;
  process::ThreadActivity activity_;
  std::size_t most_sessions_ = SIZE_MAX;
  TimePoint next_turn_{};
  Duration without_processor_{};
  FakeWorld world_{*this};
  std::deque<std::unique_ptr<Connection>> waiting_;
  std::unique_ptr<Connection> adapter_;
  std::unique_ptr<Peer> peer_;
};

}  // namespace pipecheck::conformance::mutants
