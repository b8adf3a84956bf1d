#include "conformance/generator/command_generator.h"

#include <algorithm>

namespace pipecheck::conformance {
namespace {

// Far enough apart for one interval between samples to tell them apart.
constexpr std::chrono::microseconds kShortPeriod = 10ms;
constexpr std::chrono::microseconds kLongerPeriod = 17ms;

}  // namespace

// A de Bruijn sequence, by always appending the last command that makes a new triple.
std::vector<Command> AllTriples() {
  std::vector<Command> ring(3);
  std::vector<bool> seen(kCommands * kCommands * kCommands);
  seen[0] = true;
  for (std::size_t pair = 0; ring.size() < seen.size();) {
    std::size_t next = kCommands - 1;
    while (seen[pair * kCommands + next]) --next;
    seen[pair * kCommands + next] = true;
    ring.push_back(static_cast<Command>(next));
    pair = (pair * kCommands + next) % (kCommands * kCommands);
  }
  return ring;
}

CommandGenerator::CommandGenerator(WalkBuilder& walk, std::uint64_t seed, std::vector<Uid> uids)
    : walk_(walk),
      dice_(seed, 0),
      uids_(std::move(uids)),
      selection_{kShortPeriod, OtherUids({})} {}

// More, fewer or as many as before, in any order.
std::vector<Uid> CommandGenerator::OtherUids(const std::vector<Uid>& earlier) {
  constexpr std::size_t kMost = 6;
  std::vector<Uid> chosen;
  for (int tries = 0; tries < 8 && !uids_.empty(); ++tries) {
    const std::size_t count = dice_.OneIn(3) && !earlier.empty()
                                  ? earlier.size()
                                  : 1 + dice_.Below(std::min(kMost, uids_.size()));
    chosen.clear();
    if (!earlier.empty() && dice_.OneIn(2)) chosen.push_back(earlier.front());
    while (chosen.size() < count) {
      const Uid uid = uids_[dice_.Below(uids_.size())];
      if (std::ranges::count(chosen, uid) == 0) chosen.push_back(uid);
    }
    if (AsSet(chosen) != AsSet(earlier)) break;
  }
  return chosen;
}

PeriodicSelection CommandGenerator::Stop() {
  switch (dice_.Below(4)) {
    case 0:
      return {0us, selection_.uids};
    case 1:
      return {selection_.period, {}};
    default:
      return {.empty = true};
  }
}

std::optional<Packet> CommandGenerator::Make(Command command) {
  using enum Command;
  if (command == kNewSelection || command == kOtherPeriod)
    selection_.period = selection_.period == kShortPeriod ? kLongerPeriod : kShortPeriod;
  if (command == kNewSelection || command == kOtherUids)
    selection_.uids = OtherUids(selection_.uids);
  if (command == kSelectJob) {
    const std::uint64_t object_id = dice_.OneIn(2) && !job_.empty && job_.object_id != 0
                                        ? job_.object_id
                                        : dice_.Any() | 1ULL << 62;
    job_ = dice_.OneIn(4) ? JobSelection{.empty = true}
                          : JobSelection{object_id, OtherUids(job_.uids)};
  }
  Packet packet = command == kStop               ? Packet(Stop())
                  : command == kAcknowledge      ? Packet(Acknowledgement{})
                  : command == kRequestDirectory ? Packet(DirectoryRequest{})
                  : command == kSelectJob        ? Packet(job_)
                  : command == kActivate         ? Packet(ActivateTimeline{})
                  : command == kDeactivate       ? Packet(DeactivateTimeline{})
                                                 : Packet(selection_);
  if (!walk_.Obeys(TypeOf(packet))) return std::nullopt;
  if (command == kActivate || command == kDeactivate) timeline_on_ = command == kActivate;
  return packet;
}

Step* CommandGenerator::Send(Command command, Wait wait) {
  const std::optional<Packet> packet = Make(command);
  return packet ? &walk_.Send(*packet, wait) : nullptr;
}

}  // namespace pipecheck::conformance
