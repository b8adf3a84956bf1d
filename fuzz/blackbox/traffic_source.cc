#include <chrono>
#include <string>
#include <utility>

#include "fuzz/blackbox/packet_source.h"

namespace pipecheck::blackbox {
namespace {

class TrafficSource final : public PacketSource {
 public:
  explicit TrafficSource(Dice& dice)
      : dice_(dice),
        metadata_{.version = MakeVersion(1, dice.OneOf<std::uint32_t>({0, 0, 1, 1023}), 0),
                  .max_data_length = 1 << 20,
                  .pid = dice.Below(1 << 22),
                  .info = Name("pipecheck"),
                  .hardware_version = dice.OneIn(2) ? "" : Name("hardware"),
                  .software_version = Name("software"),
                  .process_name = "fuzz",
                  .versions = FullVersionTable()} {}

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
        if (std::exchange(has_timeline_, true)) return Messages();
        return StandardTimelineDirectory(dice_.OneOf<std::uint8_t>({4, 8}));
    }
  }

 private:
  std::string Name(const std::string& stem) {
    return stem +
           std::string(dice_.OneOf<std::size_t>({0, 0, 1, 2, 3, 255, dice_.Below(2000)}), '_');
  }

  std::uint64_t Tick() { return time_ += 10'000'000; }

  CounterDirectory Directory() {
    const auto cores = static_cast<std::uint16_t>(1 + dice_.Below(4));
    CounterDirectory directory{.devices = {{1, cores, Name("npu")}}, .sets = {{2, 3, Name("pmu")}}};
    auto uid = dice_.OneOf<Uid>({0, 1, 0x7ffe, 0xff00});
    for (std::size_t categories = dice_.Below(4); categories > 0; --categories) {
      CategoryRecord& category =
          directory.categories.emplace_back(CategoryRecord{Name("C" + std::to_string(categories))});
      for (auto counters = dice_.OneOf<std::size_t>({0, 1, 2, 20}); counters > 0; --counters) {
        const bool on_device = dice_.OneIn(3);
        category.counters.push_back(
            {.first_uid = uid,
             .last_uid = static_cast<Uid>(uid + (on_device ? cores - 1 : 0)),
             .device = static_cast<Uid>(on_device ? 1 : 0),
             .set = dice_.OneOf<Uid>({0, 2}),
             .counter_class = dice_.OneOf({CounterClass::kDelta, CounterClass::kAbsolute}),
             .interpolation = dice_.OneOf({Interpolation::kLinear, Interpolation::kStep}),
             .multiplier = dice_.OneOf({1.0, 0.5, -2.0, 1e300}),
             .name = "Counter " + std::to_string(uid),
             .description = Name("Counts"),
             .units = dice_.OneOf({"", "bytes"})});
        uid = category.counters.back().last_uid + 1;
      }
    }
    uids_ = directory.Uids();
    return directory;
  }

  std::vector<CounterValue> Values() {
    std::vector<CounterValue> values;
    values.reserve(uids_.size());
    for (const Uid uid : uids_) values.push_back({uid, dice_.OneOf({0U, 1U, 0x80000000U, ~0U})});
    return values;
  }

  // Entities with properties and events, linked at random, so in cycles too.
  TimelineMessages Messages() {
    TimelineMessages packet;
    const auto add = [&](auto message) {
      message.guid = next_guid_++;
      packet.messages.emplace_back(message);
      return message.guid;
    };
    const auto label = [&](std::string text) { return add(Label{.text = std::move(text)}); };
    const auto link = [&](RelationshipType type, Guid head, Guid tail, Guid attribute) {
      add(Relationship{type, 0, head, tail, attribute});
    };
    for (std::size_t count = 1 + dice_.Below(5); count > 0; --count) {
      const Guid entity = entities_.emplace_back(add(Entity{}));
      const Guid type = label(Name(dice_.OneOf({"network", "layer", "workload", "inference"})));
      link(RelationshipType::kLabel, entity, type, label(dice_.OneOf({"type", "type", "name"})));
      const Guid head = entities_[dice_.Below(entities_.size())];
      const Guid tail = entities_[dice_.Below(entities_.size())];
      link(RelationshipType::kRetention, head, tail,
           label(dice_.OneOf({"child", "connection", "execution_of"})));
      const Guid event_class =
          add(EventClass{.name = label(dice_.OneOf({"start_of_life", "end_of_life"}))});
      link(RelationshipType::kExecution, entity, add(Event{Tick(), dice_.Below(3)}), event_class);
    }
    return packet;
  }

  Dice& dice_;
  Metadata metadata_;
  std::vector<Uid> uids_;
  std::vector<Guid> entities_;
  Guid next_guid_ = 1;
  std::uint64_t time_ = 1'000'000'000;
  bool has_directory_ = false;
  bool has_timeline_ = false;
};

}  // namespace

std::unique_ptr<PacketSource> MakeTrafficSource(Dice& dice) {
  return std::make_unique<TrafficSource>(dice);
}

}  // namespace pipecheck::blackbox
