#include "conformance/mutants/simulation.h"

#include <csignal>

#include "pipecheck/mocks/memory_pair.h"

namespace pipecheck::conformance::mutants {

std::unique_ptr<Connection> Simulation::FakeWorld::Meet() {
  return owner.test_peer_.side() == Side::kTarget ? owner.Dial() : owner.Accept();
}

std::unique_ptr<Connection> Simulation::Dial() {
  mocks::MemoryPair pair = mocks::MakeMemoryPair({.clock = this});
  waiting_.push_back(std::move(pair.host));
  return std::move(pair.target);
}

std::unique_ptr<Connection> Simulation::Accept() {
  if (waiting_.empty() || IsFull()) return nullptr;
  std::unique_ptr<Connection> connection = std::move(waiting_.front());
  waiting_.pop_front();
  return connection;
}

std::unique_ptr<Connection> Simulation::Start() {
  waiting_.clear();
  if (has_adapter_) {
    mocks::MemoryPair pair = mocks::MakeMemoryPair({.clock = this});
    world_.streams = std::move(pair.target);
    adapter_ = std::move(pair.host);
  }
  exited_ = world_.told_to_end = false;
  most_sessions_ = SIZE_MAX;
  world_.allocated = 0;
  world_.touched = 0;
  world_.descriptors = 0;
  peer_ = test_peer_.Make(world_);
  if (auto connection = Connect(10s)) return connection;
  throw process::NoVerdict("The test peer never connected.");
}

std::unique_ptr<Connection> Simulation::Connect(Duration timeout) {
  if (test_peer_.side() == Side::kHost) return peer_ ? Dial() : nullptr;
  for (const TimePoint end = Now() + timeout; waiting_.empty() && Now() < end;) SleepFor(1ms);
  return Accept();
}

std::optional<process::Ending> Simulation::AwaitEnding(Duration timeout) {
  for (const TimePoint end = Now() + timeout; peer_ && Now() < end;) SleepFor(1ms);
  if (peer_) return std::nullopt;
  return process::Ending{exited_, exited_ ? "exited with status 0" : "crashed", true,
                         exited_ ? 0 : SIGABRT};
}

void Simulation::SleepUntil(TimePoint deadline) {
  deadline = DeadlineAfter(deadline, overrun());
  while (world_.now < deadline) {
    world_.now = std::min(deadline, world_.now + 1ms);
    if (world_.now < next_turn_) continue;
    next_turn_ = world_.now + wait_for_processor;
    without_processor_ += wait_for_processor;
    try {
      world_.spins = world_.blocked = false;
      if (peer_) peer_->Step();
      if (world_.spins) {
        activity_.running += 1ms;
        activity_.ready += std::max<Duration>(1ms, wait_for_processor);
      }
      if (!world_.spins && !world_.blocked) ++activity_.sleeps;
    } catch (const Crash&) {
      peer_.reset();
      waiting_.clear();
    } catch (const Exit&) {
      exited_ = true;
      peer_.reset();
      waiting_.clear();
    }
  }
}

}  // namespace pipecheck::conformance::mutants
