// For tests: the packets that Arm NN sends, numbered and divided as it does, and a reader of them.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "recording/profile/profile_reader.h"
#include "reference/wire/encoder.h"

namespace pipecheck::recording {

// Each call gives the packets that it causes.
class FakeArmnn {
 public:
  using Packets = std::vector<Packet>;
  static constexpr std::chrono::milliseconds kPeriod{10};

  static Packets Greet() {
    return {Metadata{.pid = 7, .info = "ArmNN", .versions = FullVersionTable()}};
  }

  Packets Acknowledge() {
    const CounterRecord counter{.name = "Inferences run"};
    Packets packets{
        CounterDirectory{.categories = {{.name = "ArmNN_Runtime", .counters = {counter}}}},
        StandardTimelineDirectory()};
    for (const std::string_view text : kWellKnownLabels) AddLabel(text);
    Add(EventClass{kOldStartOfLife, LabelOf("start_of_life")});
    Add(EventClass{kOldEndOfLife, LabelOf("end_of_life")});
    return Commit(std::move(packets));
  }

  static Packets Echo() { return {PeriodicSelection{.period = kPeriod, .uids = {0}}}; }

  // Its layers are called "in", "l1", "l2" and so on.
  Packets Load(unsigned layers) {
    const Guid first_layer = next_;
    next_ += layers + 1;
    network_ = next_++;
    AddTyped(network_, "network");
    AddEvent(network_, kOldStartOfLife);
    workloads_.clear();
    input_ = first_layer;
    for (unsigned i = 0; i <= layers; ++i) {
      const Guid layer = first_layer + i;
      Add(Entity{layer});
      AddLink(RelationshipType::kLabel, layer, AddLabel(i == 0 ? "in" : "l" + std::to_string(i)),
              "name");
      AddLink(RelationshipType::kLabel, layer, LabelOf("layer"), "type");
      AddLink(RelationshipType::kRetention, network_, layer, "child");
      if (i > 0) workloads_.push_back(AddWorkload(layer));
    }
    return Commit({});
  }

  // With the preload library. Alone, it never sends that.
  Packets Unload() {
    AddEvent(network_, kOldEndOfLife);
    return Commit({});
  }

  // The packet of its input's workload, and then its own, of at most `most` messages each.
  Packets Infer(std::size_t most = 100) {
    ++uncounted_;
    const Guid inference = next_++;
    AddTyped(inference, "inference");
    AddLink(RelationshipType::kRetention, network_, inference, "execution_of");
    AddEvent(inference, kOldStartOfLife);
    const TimelineMessages begun = std::exchange(open_, {});
    std::vector workloads{AddWorkload(input_)};
    Packets packets = Commit({});
    open_ = begun;
    workloads.insert(workloads.end(), workloads_.begin(), workloads_.end());
    for (const Guid workload : workloads) {
      const Guid execution = next_++;
      AddTyped(execution, "workload_execution");
      AddLink(RelationshipType::kRetention, inference, execution, "child");
      AddLink(RelationshipType::kRetention, workload, execution, "execution_of");
      AddEvent(execution, kOldStartOfLife);
      AddEvent(execution, kOldEndOfLife);
    }
    AddEvent(inference, kOldEndOfLife);
    for (const TimelineMessage& message : std::exchange(open_, {}).messages) {
      if (open_.messages.size() == most) packets = Commit(std::move(packets));
      Add(message);
    }
    return Commit(std::move(packets));
  }

  // After one more period.
  Packets Sample() {
    now_ += std::chrono::nanoseconds(kPeriod).count();
    return {PeriodicCapture{now_, {{0, std::exchange(uncounted_, 0)}}}};
  }

  // As another runtime of the process does.
  void SpendGuids(Guid count) { next_ += count; }

 private:
  static Guid LabelOf(std::string_view text) {
    return std::hash<std::string_view>()(text) | Guid{1} << 63;
  }

  void Add(TimelineMessage message) { open_.messages.push_back(std::move(message)); }
  Guid AddLabel(std::string_view text) {
    Add(Label{LabelOf(text), std::string(text)});
    return LabelOf(text);
  }
  void AddLink(RelationshipType type, Guid head, Guid tail, std::string_view attribute) {
    Add(Relationship{type, next_++, head, tail, LabelOf(attribute)});
  }
  void AddTyped(Guid entity, std::string_view type) {
    Add(Entity{entity});
    AddLink(RelationshipType::kLabel, entity, LabelOf(type), "type");
  }
  void AddEvent(Guid entity, Guid event_class) {
    const Guid event = next_++;
    now_ += 1000;
    Add(Event{now_, 1, event});
    Add(Relationship{RelationshipType::kExecution, next_++, entity, event, event_class});
  }
  Guid AddWorkload(Guid layer) {
    const Guid workload = next_++;
    AddTyped(workload, "workload");
    AddLink(RelationshipType::kLabel, workload, AddLabel("CpuRef"), "backendId");
    AddLink(RelationshipType::kRetention, layer, workload, "child");
    return workload;
  }
  Packets Commit(Packets packets) {
    packets.emplace_back(std::exchange(open_, {}));
    return packets;
  }

  Guid next_ = 0;
  std::uint64_t now_ = 1'000'000'000;
  std::uint32_t uncounted_ = 0;
  Guid network_ = 0;
  Guid input_ = 0;
  std::vector<Guid> workloads_;
  TimelineMessages open_;
};

inline Bytes EncodeAll(const std::vector<Packet>& packets) {
  Bytes bytes;
  for (const Packet& packet : packets) Encoder().Append(packet, bytes);
  return bytes;
}

// What a target's stream comes to.
struct Reading final : ProfileWriter {
  explicit Reading(ByteView stream, bool slices = true) : wants_slices(slices) {
    ProfileReader reader(*this);
    reader.Feed({Side::kTarget, 0, stream});
    totals = reader.Finish();
  }

  bool WantsSlices() const override { return wants_slices; }
  void OnSlice(const Session& /*session*/, const Slice& slice) override {
    if (slice.kind != Slice::Kind::kNetwork)
      ++runs[std::string(slice.name) + std::string(slice.event)];
  }
  void OnSample(const Session& /*session*/, const Sample& sample) override {
    counted += sample.pair.value;
  }

  // The amounts, by the names of their kinds.
  std::map<std::string, std::uint64_t> Lost() const {
    std::map<std::string, std::uint64_t> amounts;
    for (const auto& [kind, loss] : totals.losses.by_kind())
      amounts.emplace(NameOf(kind), loss.amount);
    return amounts;
  }

  bool wants_slices;
  std::map<std::string, std::uint64_t> runs;
  std::uint64_t counted = 0;
  ProfileTotals totals;
};

}  // namespace pipecheck::recording
