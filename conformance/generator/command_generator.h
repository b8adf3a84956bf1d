// The commands that long walks are made of. Selections count as different commands by how they
// differ from the one before, because a target may take a short cut for each.
#pragma once

#include <vector>

#include "conformance/walk/walk_builder.h"
#include "reference/dice/dice.h"

namespace pipecheck::conformance {

enum class Command : std::uint8_t {
  kNewSelection,
  kSameSelection,
  kOtherPeriod,
  kOtherUids,
  kStop,
  kAcknowledge,
  kRequestDirectory,
  kSelectJob,
  kActivate,
  kDeactivate,
};
inline constexpr std::size_t kCommands = 10;

// A ring in which every sequence of three commands stands exactly once.
std::vector<Command> AllTriples();

class CommandGenerator {
 public:
  // It selects among `uids`.
  CommandGenerator(WalkBuilder& walk, std::uint64_t seed, std::vector<Uid> uids);

  // Nothing if the target does not obey that command.
  std::optional<Packet> Make(Command command);
  // Adds it to the walk, and gives the step if there is one.
  Step* Send(Command command, Wait wait = Wait::kEvidence);
  Command Any() { return static_cast<Command>(dice_.Below(kCommands)); }

  Dice& dice() { return dice_; }
  const JobSelection& job() const { return job_; }
  bool timeline_on() const { return timeline_on_; }

 private:
  std::vector<Uid> OtherUids(const std::vector<Uid>& earlier);
  PeriodicSelection Stop();

  WalkBuilder& walk_;
  Dice dice_;
  std::vector<Uid> uids_;
  PeriodicSelection selection_;  // The last one that was no stop.
  JobSelection job_;
  bool timeline_on_ = true;
};

}  // namespace pipecheck::conformance
