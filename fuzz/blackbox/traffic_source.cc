#include <chrono>
#include <utility>

#include "conformance/generator/declaration_generator.h"
#include "conformance/generator/dimensions.h"
#include "conformance/generator/timeline_generator.h"
#include "fuzz/blackbox/packet_source.h"

namespace pipecheck::blackbox {
namespace {

// What certification's targets declare, in any order and without regard to what the host asks.
class TrafficSource final : public PacketSource {
 public:
  explicit TrafficSource(Dice& dice) : dice_(dice) {}

  Packet Greeting() override { return metadata_; }

  Packet Next() override {
    switch (std::exchange(has_directory_, true) ? dice_.Below(10) : 0) {
      case 0:
        return Directory();
      case 1:
        return metadata_;
      case 2:
        return PeriodicSelection{std::chrono::microseconds(dice_.OneOf({0, 1000, 10'000})), uids_};
      case 3:
        return JobSelection{dice_.Any(), uids_};
      case 4:
        return JobCapture{dice_.OneOf({JobPhase::kBefore, JobPhase::kAfter}), Tick(), dice_.Any(),
                          Values()};
      case 5:
      case 6:
        return PeriodicCapture{Tick(), Values()};
      default:
        return Timeline();
    }
  }

 private:
  std::uint64_t Tick() { return time_ += 10'000'000; }

  CounterDirectory Directory() {
    CounterDirectory directory =
        declarations_.MakeDirectory(dice_.OneOf<std::size_t>({0, 1, 2, 20}));
    uids_ = directory.Uids();
    return directory;
  }

  std::vector<CounterValue> Values() {
    std::vector<CounterValue> values;
    values.reserve(uids_.size());
    for (const Uid uid : uids_) values.push_back({uid, dice_.OneOf({0U, 1U, 0x80000000U, ~0U})});
    return values;
  }

  Packet Timeline() {
    ++timeline_packets_;
    if (timeline_packets_ == 1) return timeline_.directory();
    timeline_packets_ == 2 || dice_.OneIn(4) ? timeline_.AddNetwork(dice_.Below(3))
                                             : timeline_.AddInference();
    TimelineMessages all;
    for (TimelineMessages& packet : timeline_.TakePackets())
      std::ranges::move(packet.messages, std::back_inserter(all.messages));
    // Sometimes two links swap an end, which makes cycles and links to the wrong kind.
    for (Relationship* earlier = nullptr; TimelineMessage & message : all.messages) {
      auto* const link = std::get_if<Relationship>(&message);
      if (link == nullptr) continue;
      if (earlier != nullptr && dice_.OneIn(40)) std::swap(link->tail, earlier->head);
      earlier = link;
    }
    return all;
  }

  Dice& dice_;
  conformance::Row row_{conformance::SessionTable(), dice_};
  conformance::DeclarationGenerator declarations_{dice_, row_};
  conformance::TimelineGenerator timeline_{dice_, row_};
  Metadata metadata_ = declarations_.MakeMetadata(/*counters=*/true, /*timeline=*/true);
  std::vector<Uid> uids_;
  std::uint64_t time_ = 1'000'000'000;
  int timeline_packets_ = 0;
  bool has_directory_ = false;
};

}  // namespace

std::unique_ptr<PacketSource> MakeTrafficSource(Dice& dice) {
  return std::make_unique<TrafficSource>(dice);
}

}  // namespace pipecheck::blackbox
