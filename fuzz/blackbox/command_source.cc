#include <chrono>
#include <set>
#include <utility>

#include "fuzz/blackbox/packet_source.h"

namespace pipecheck::blackbox {
namespace {

class CommandSource final : public PacketSource {
 public:
  CommandSource(Dice& dice, std::vector<Uid> uids) : dice_(dice), uids_(std::move(uids)) {}

  Packet Greeting() override { return Acknowledgement{}; }

  Packet Next() override {
    switch (dice_.Below(12)) {
      case 0:
        return Acknowledgement{};
      case 1:
        return DirectoryRequest{};
      case 2:
      case 3:
        return ActivateTimeline{};
      case 4:
      case 5:
        return DeactivateTimeline{};
      case 6:
        if (dice_.OneIn(4)) return JobSelection{.empty = true};
        return JobSelection{dice_.OneOf<std::uint64_t>({0, 1, dice_.Any(), ~0ULL}), Uids()};
      default:
        if (dice_.OneIn(8)) return PeriodicSelection{.empty = true};
        return PeriodicSelection{Period(), Uids()};
    }
  }

 private:
  std::chrono::microseconds Period() {
    return std::chrono::microseconds(
        dice_.OneIn(12)
            ? dice_.OneOf<std::uint32_t>({3'000'000, 0x80000000, 0xffffffff})
            : dice_.OneOf<std::uint32_t>({0, 1, 999, 1000, 10'000, 10'001, 20'000, 50'000}));
  }

  std::vector<Uid> Uids() {
    // More would not go into one write.
    constexpr std::size_t kMostUids = 2000;
    std::set<Uid> chosen;
    const std::size_t sparseness = 1 + dice_.Below(3);
    for (const Uid uid : uids_) {
      if (dice_.OneIn(sparseness) && chosen.size() < kMostUids) chosen.insert(uid);
    }
    if (dice_.OneIn(4))
      chosen.insert(dice_.OneOf<Uid>({0, 0x7fff, 0xffff, static_cast<Uid>(dice_.Any())}));
    std::vector<Uid> uids(chosen.begin(), chosen.end());
    if (uids.empty()) return uids;
    std::swap(uids.front(), uids[dice_.Below(uids.size())]);
    if (dice_.OneIn(8)) {
      const Uid repeated = uids.front();
      uids.insert(uids.end(), dice_.OneOf<std::size_t>({1, 2, 700, kMostUids}), repeated);
    }
    return uids;
  }

  Dice& dice_;
  std::vector<Uid> uids_;
};

}  // namespace

std::unique_ptr<PacketSource> MakeCommandSource(Dice& dice, std::vector<Uid> uids) {
  return std::make_unique<CommandSource>(dice, std::move(uids));
}

}  // namespace pipecheck::blackbox
