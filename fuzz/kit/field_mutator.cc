#include "fuzz/kit/field_mutator.h"

#include <array>
#include <bit>
#include <string>
#include <type_traits>
#include <utility>

namespace pipecheck::fuzz {
namespace {

constexpr std::array<std::uint64_t, 14> kEdgeNumbers = {0,
                                                        1,
                                                        4,
                                                        8,
                                                        0xff,
                                                        1000,
                                                        10'000,
                                                        0xffff,
                                                        0x7fffffff,
                                                        0xffffffff,
                                                        1ULL << 63,
                                                        ~0ULL,
                                                        kOldStartOfLife,
                                                        kOldEndOfLife};

// Walks from a packet down to one of its leaves.
class FieldChanger {
 public:
  FieldChanger(ByteView stream, ByteOrder order, Dice& dice, ByteMutator mutate_bytes)
      : stream_(stream), order_(order), dice_(dice), mutate_bytes_(mutate_bytes) {}

  template <typename... Alternatives>
  void Change(std::variant<Alternatives...>& variant) {
    std::visit([&](auto& alternative) { Change(alternative); }, variant);
  }

 private:
  template <typename... Fields>
  void OneOf(Fields&... fields) {
    std::size_t index = dice_.Below(sizeof...(fields));
    ((index-- == 0 ? Change(fields) : void()), ...);
  }

  template <std::unsigned_integral T>
  void Change(T& number) {
    const std::size_t how = dice_.Below(5);
    if (how == 0) {
      number = static_cast<T>(dice_.Pick(kEdgeNumbers));
    } else if (how == 1) {
      number = static_cast<T>(dice_.Below(16));
    } else if (how == 2) {
      number = static_cast<T>(number ^ std::uint64_t{1} << dice_.Below(8 * sizeof(T)));
    } else if (how == 3 && stream_.size() >= sizeof(T)) {
      number = Load<T>(&stream_[dice_.Below(stream_.size() - sizeof(T) + 1)], order_);
    } else {
      number = static_cast<T>(number + dice_.Below(9) - 4);
    }
  }

  template <typename Bits, typename T>
  void ChangeAs(T& value) {
    auto bits = std::bit_cast<Bits>(value);
    Change(bits);
    value = std::bit_cast<T>(bits);
  }

  template <typename T>
  void Change(T& value) {
    if constexpr (!std::is_empty_v<T>) ChangeAs<std::underlying_type_t<T>>(value);
  }

  // Buffers and blocks end at a power of 2, which one element at a time would never reach.
  std::size_t EdgeSize() {
    const std::size_t power = std::size_t{16} << dice_.Below(6);
    return power + dice_.Below(3) - 1;
  }

  template <typename T>
  void Change(std::vector<T>& list) {
    if (list.empty()) return list.resize(1);
    if (std::is_trivially_copyable_v<T> && dice_.OneIn(10)) {
      const T last = list.back();
      return list.resize(EdgeSize(), last);
    }
    const std::size_t how = dice_.Below(10);
    if (how == 0) {
      list.erase(list.begin() + static_cast<std::ptrdiff_t>(dice_.Below(list.size())));
    } else if (how == 1) {
      std::swap(list.front(), dice_.Pick(list));
    } else if (how <= 3) {
      T copy = dice_.Pick(list);
      if (how == 3) Change(copy);
      list.insert(dice_.Gap(list), std::move(copy));
    } else {
      Change(dice_.Pick(list));
    }
  }

  void Change(bool& flag) { flag = !flag; }
  void Change(double& number) { ChangeAs<std::uint64_t>(number); }

  void Change(std::chrono::microseconds& period) {
    auto count = static_cast<std::uint32_t>(period.count());
    Change(count);
    period = std::chrono::microseconds(count);
  }

  void Change(std::string& text) {
    if (dice_.OneIn(8)) return text.clear();
    if (dice_.OneIn(16)) return text.resize(EdgeSize(), 'x');
    if (!dice_.OneIn(4)) return MutateBytes(text, 16, mutate_bytes_);
    text = dice_.Pick(kWellKnownLabels);
  }

  void Change(Metadata& m) {
    OneOf(m.magic, m.version, m.max_data_length, m.pid, m.info, m.hardware_version,
          m.software_version, m.process_name, m.versions);
  }
  void Change(PacketVersion& m) { OneOf(m.type, m.version); }

  void Change(CounterDirectory& m) { OneOf(m.devices, m.sets, m.categories, m.categories); }
  void Change(DeviceRecord& m) { OneOf(m.uid, m.cores, m.name); }
  void Change(SetRecord& m) { OneOf(m.uid, m.count, m.name); }
  void Change(CategoryRecord& m) { OneOf(m.name, m.counters, m.counters, m.counters); }
  void Change(CounterRecord& m) {
    const auto span = static_cast<Uid>(m.last_uid - m.first_uid);
    const Uid first = m.first_uid;
    OneOf(m.first_uid, m.last_uid, m.device, m.set, m.counter_class, m.interpolation, m.multiplier,
          m.name, m.description, m.units);
    if (m.first_uid != first) m.last_uid = static_cast<Uid>(m.first_uid + span);
  }

  void Change(PeriodicSelection& m) { OneOf(m.period, m.uids, m.uids, m.empty); }
  void Change(JobSelection& m) { OneOf(m.object_id, m.uids, m.uids, m.empty); }
  void Change(CounterValue& m) { OneOf(m.uid, m.value); }
  void Change(PeriodicCapture& m) { OneOf(m.timestamp, m.values); }
  void Change(JobCapture& m) { OneOf(m.timestamp, m.object_id, m.values); }

  void Change(TimelineDirectory& m) {
    if (dice_.OneIn(4)) return OneOf(m.stream_version, m.pointer_size, m.thread_id_size);
    Change(m.declarations);
  }
  void Change(Declaration& m) {
    if (!dice_.OneIn(3)) return OneOf(m.id, m.name, m.display_name, m.types, m.arguments);
    m.arguments += m.types.empty() ? "extra" : ",extra";
    m.types += "@tpsIilLF"[dice_.Below(9)];
  }
  void Change(TimelineMessages& m) { Change(m.messages); }
  void Change(Label& m) { OneOf(m.guid, m.text); }
  void Change(Entity& m) { Change(m.guid); }
  void Change(EventClass& m) { OneOf(m.guid, m.name ? *m.name : m.guid); }
  void Change(Relationship& m) { OneOf(m.type, m.guid, m.head, m.tail, m.attribute); }
  void Change(Event& m) { OneOf(m.timestamp, m.thread, m.guid); }
  void Change(CustomMessage& m) { OneOf(m.id, m.arguments); }
  void Change(RawPacket& m) { MutateBytes(m.body, 16, mutate_bytes_); }

  ByteView stream_;
  ByteOrder order_;
  Dice& dice_;
  ByteMutator mutate_bytes_;
};

}  // namespace

Packet SamplePacket(PacketType type) {
  constexpr std::uint64_t kTime = 3'600'000'000'000;
  switch (type) {
    case PacketType::kMetadata:
      return Metadata{.info = "sample", .versions = FullVersionTable()};
    case PacketType::kCounterDirectory:
      return CounterDirectory{{{1, 2, "npu"}},
                              {{1, 2, "pmu"}},
                              {{"Core",
                                {{.name = "Jobs"},
                                 {.first_uid = 1,
                                  .last_uid = 2,
                                  .device = 1,
                                  .set = 1,
                                  .name = "Load",
                                  .units = "B"}}}}};
    case PacketType::kPeriodicSelection:
      return PeriodicSelection{std::chrono::milliseconds(10), {0, 1}};
    case PacketType::kJobSelection:
      return JobSelection{1, {0, 2}};
    case PacketType::kPeriodicCapture:
      return PeriodicCapture{kTime, {{0, 7}, {1, 9}}};
    case PacketType::kPreJobCapture:
      return JobCapture{JobPhase::kBefore, kTime, 1, {{0, 7}}};
    case PacketType::kPostJobCapture:
      return JobCapture{JobPhase::kAfter, kTime, 1, {{0, 9}}};
    case PacketType::kTimelineDirectory:
      return StandardTimelineDirectory();
    case PacketType::kTimelineMessages:
      return TimelineMessages{{Label{1, "type"}, Label{2, "inference"}, Label{3, "end_of_life"},
                               EventClass{4, 3}, Entity{5}, Event{kTime, 1, 6},
                               Relationship{RelationshipType::kLabel, 7, 5, 2, 1},
                               Relationship{RelationshipType::kExecution, 8, 5, 6, 4}}};
    default:
      return RawPacket{type};
  }
}

void MutateField(Packet& packet, ByteView stream, ByteOrder order, Dice& dice,
                 ByteMutator mutate_bytes) {
  FieldChanger(stream, order, dice, mutate_bytes).Change(packet);
}

void MutateLayout(PacketType type, Layout& layout, Dice& dice) {
  constexpr std::array kParts = {"versions",
                                 "process_name",
                                 "info",
                                 "categories",
                                 "sets",
                                 "device0.name",
                                 "category0",
                                 "category0.counter0",
                                 "category0.counters"};
  const auto number = static_cast<std::uint32_t>(dice.Below(9));
  const std::size_t how = dice.Below(8);
  if (how == 0) {
    layout = {};
  } else if (how == 1) {
    layout.trailing = number;
  } else if (how == 2) {
    layout.old_form = layout.short_end = !(layout.old_form || layout.short_end);
  } else if (how == 3) {
    layout.empty_at_zero = !layout.empty_at_zero;
  } else if (FamilyOf(type) != 1) {
    layout.parts.insert(layout.parts.begin(), {dice.Pick(kParts), number});
  } else if (how % 2 == 0) {
    layout.sequence = number;
  } else {
    layout.header_bits = static_cast<std::uint16_t>(number);
  }
}

}  // namespace pipecheck::fuzz
