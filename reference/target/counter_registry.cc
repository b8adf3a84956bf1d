#include "reference/target/counter_registry.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "reference/target/text.h"

namespace pipecheck::target {
namespace {

constexpr std::size_t kMaxUids = 65535;
constexpr std::size_t kEchoHeadSize = 16;  // The header and an object id.
// The fixed part of each record, with its entry in a pointer table.
constexpr std::size_t kOwnerRecordSize = 12;
constexpr std::size_t kCategoryRecordSize = 16;
constexpr std::size_t kCounterRecordSize = 36;

std::string Quoted(std::string_view text) { return '"' + ToAscii(text, 80) + '"'; }

template <typename Item>
void MakeRoom(std::vector<Item>& items, std::size_t more) {
  if (items.capacity() < items.size() + more) items.reserve(2 * items.size() + more);
}

}  // namespace

Device CounterRegistry::AddDevice(const DeviceSpec& spec) {
  Device device;
  if (Admit(device, "device " + Quoted(spec.name), Check(spec),
            kOwnerRecordSize + StringSize(spec.name), directory_.devices.size() + 1)) {
    DeviceRecord record{.uid = device.uid(), .cores = spec.cores, .name = spec.name};
    MakeRoom(directory_.devices, 1);
    device_names_.insert(spec.name);
    directory_.devices.push_back(std::move(record));
  }
  return device;
}

CounterSet CounterRegistry::AddSet(const SetSpec& spec) {
  CounterSet set;
  if (Admit(set, "set " + Quoted(spec.name), Check(spec), kOwnerRecordSize + StringSize(spec.name),
            directory_.sets.size() + 1)) {
    SetRecord record{.uid = set.uid(), .count = spec.count, .name = spec.name};
    MakeRoom(directory_.sets, 1);
    set_names_.insert(spec.name);
    directory_.sets.push_back(std::move(record));
  }
  return set;
}

Counter CounterRegistry::AddCounter(const CounterSpec& spec, std::optional<BackendKey> key) {
  std::string reason = Check(spec);
  if (reason.empty() && key && (spec.bits != 0 || spec.read))
    reason = "a backend's counter can have neither bits nor read";
  if (reason.empty()) reason = CheckIds(CoresOf(spec.device), key);
  std::size_t size = kCounterRecordSize + StringSize(spec.name) + StringSize(spec.description);
  if (!spec.units.empty()) size += StringSize(spec.units);
  if (!category_index_.contains(spec.category)) {
    size += kCategoryRecordSize + StringSize(spec.category);
  }
  Counter counter;
  if (Admit(counter, "counter " + Quoted(spec.name), std::move(reason), size, entries_.size()))
    Enter(spec, key, counter);
  return counter;
}

void CounterRegistry::Enter(const CounterSpec& spec, std::optional<BackendKey> key,
                            Counter& counter) {
  // First all that may throw, and none of that shows in the directory.
  const std::uint32_t cores = CoresOf(spec.device);
  CounterRecord record{.first_uid = counter.uid(),
                       .last_uid = static_cast<Uid>(counter.uid() + cores - 1),
                       .device = spec.device.uid(),
                       .set = spec.set.uid(),
                       .counter_class = spec.counter_class,
                       .interpolation = spec.interpolation,
                       .multiplier = spec.multiplier,
                       .name = spec.name,
                       .description = spec.description,
                       .units = spec.units};
  std::map<std::string, std::size_t> index{{spec.category, category_index_.size()}};
  decltype(counter_names_) name{{spec.category, spec.device.uid(), spec.set.uid(), spec.name}};
  std::map<BackendKey, Uid> uids;
  for (std::uint32_t core = 0; key && core < cores; ++core)
    uids[{key->backend, key->id + core}] = static_cast<Uid>(counter.uid() + core);
  CategoryRecord fresh{.name = spec.category};
  MakeRoom(directory_.categories, 1);
  const auto known = category_index_.find(spec.category);
  CategoryRecord& category =
      known != category_index_.end() ? directory_.categories[known->second] : fresh;
  MakeRoom(category.counters, 1);
  MakeRoom(entries_, cores);
  Source& source = sources_.emplace_back(
      Source{Quoted(spec.name), spec.bits, spec.read, std::vector<Cell>(cores)});

  counter.cells_ = source.cells.data();
  counter.cores_ = cores;
  counter.bits_ = static_cast<std::uint8_t>(spec.bits);
  counter.delta_ = spec.counter_class == CounterClass::kDelta;
  source.counter = counter;
  for (std::uint32_t core = 0; core < cores; ++core) {
    source.cells[core].setbacks = &setbacks_;
    entries_.push_back({&source.cells[core], counter.delta_, key, &source, core});
    if (key) ++key->id;
  }
  category.counters.push_back(std::move(record));
  if (&category == &fresh) directory_.categories.push_back(std::move(fresh));
  category_index_.merge(index);
  counter_names_.merge(name);
  backend_uids_.merge(uids);
}

std::optional<Uid> CounterRegistry::Find(BackendKey key) const {
  const auto found = backend_uids_.find(key);
  return found == backend_uids_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::string> CounterRegistry::TakeNamesOfSetbacks() {
  std::vector<std::string> names;
  const auto went_back = [](const Cell& cell) { return cell.went_back.load(); };
  for (Source& source : sources_) {
    if (source.setback_reported || std::ranges::none_of(source.cells, went_back)) continue;
    names.push_back(source.name);
    source.setback_reported = true;
  }
  return names;
}

std::string CounterRegistry::Check(const DeviceSpec& spec) const {
  if (spec.name.empty() || !IsAscii(spec.name)) return "its name must be ASCII and not empty";
  if (spec.cores == 0) return "it must have at least one core";
  if (device_names_.contains(spec.name)) return "there is already a device of that name";
  if (directory_.devices.size() == kMaxUids) return "all 65535 device uids are taken";
  return {};
}

std::string CounterRegistry::Check(const SetSpec& spec) const {
  if (spec.name.empty() || !IsName(spec.name)) return "its name must be letters, digits and _";
  if (spec.count == 0) return "its count must be at least 1";
  if (set_names_.contains(spec.name)) return "there is already a set of that name";
  if (directory_.sets.size() == kMaxUids) return "all 65535 set uids are taken";
  return {};
}

std::string CounterRegistry::Check(const CounterSpec& spec) const {
  if (spec.name.empty() || !IsAscii(spec.name)) return "its name must be ASCII and not empty";
  if (spec.category.empty() || !IsName(spec.category)) {
    return "its category must be letters, digits and _, not " + Quoted(spec.category);
  }
  if (!IsAscii(spec.description)) return "its description must be ASCII";
  if (!IsName(spec.units))
    return "its units must be letters, digits and _, not " + Quoted(spec.units);
  if (spec.counter_class > CounterClass::kAbsolute) return "its class must be delta or absolute";
  if (spec.interpolation > Interpolation::kStep) return "its interpolation must be linear or step";
  if (spec.multiplier == 0 || !std::isfinite(spec.multiplier)) {
    return "its multiplier must be finite and not zero";
  }
  if (spec.bits > 64) return "its bits must be at most 64";
  if (!spec.device.ok() || spec.device.uid() > directory_.devices.size()) {
    return "its device is not registered";
  }
  if (!spec.set.ok() || spec.set.uid() > directory_.sets.size()) return "its set is not registered";
  if (counter_names_.contains({spec.category, spec.device.uid(), spec.set.uid(), spec.name})) {
    return "there is already a counter of that name, category, device and set";
  }
  return {};
}

std::string CounterRegistry::CheckIds(std::uint32_t cores, std::optional<BackendKey> key) const {
  const std::size_t uids = entries_.size() + cores;
  if (uids > kMaxUids) return "there would be more than 65535 counter uids";
  if (kEchoHeadSize + uids * sizeof(Uid) > max_packet_size_) {
    return "a selection of all counters would be longer than max_data_length";
  }
  if (!key) return {};
  if (key->id > std::numeric_limits<BackendCounterId>::max() - (cores - 1)) {
    return "the backend ids of its cores don't fit in 32 bits";
  }
  const auto next = backend_uids_.lower_bound(*key);
  if (next != backend_uids_.end() && next->first <= BackendKey{key->backend, key->id + cores - 1}) {
    return "its backend already uses the id " + std::to_string(next->first.id);
  }
  return {};
}

bool CounterRegistry::Admit(Registration& result, const std::string& what, std::string reason,
                            std::size_t size, std::size_t uid) {
  if (reason.empty() && directory_size_ + size > max_packet_size_) {
    reason = "the directory would be longer than max_data_length, " +
             std::to_string(max_packet_size_) + " bytes";
  }
  if (!reason.empty()) {
    result.error_ = what + " is refused: " + reason;
    return false;
  }
  result.uid_ = static_cast<Uid>(uid);
  directory_size_ += size;
  ++revision_;
  return true;
}

std::uint32_t CounterRegistry::CoresOf(const Device& device) const {
  return device.uid() == 0 ? 1 : directory_.devices[device.uid() - 1].cores;
}

}  // namespace pipecheck::target
