#include "conformance/monitor/directory_check.h"

#include <cmath>

#include <fmt/format.h>

#include "conformance/rules/rules.h"

namespace pipecheck::conformance {
namespace {

constexpr std::size_t kMaxKeptBytes = std::size_t{32} << 20;

// gator joins the parts of a counter's identity with _, and writes white space as _ too.
std::string GatorName(const std::string& identity) {
  std::string name;
  for (const char c : identity) {
    const bool separates = c == '\0' || c == ' ' || (c >= '\t' && c <= '\r');
    if (c != '\1') name += separates ? '_' : c;
  }
  return name;
}

}  // namespace

void DirectoryCheck::OnDirectory(const CounterDirectory& directory, const Place& place) {
  using namespace rules;
  if (directory == latest_) return;
  latest_ = directory;
  std::map<Uid, const DeviceRecord*> devices;
  std::map<Uid, const SetRecord*> sets;
  for (const DeviceRecord& device : directory.devices) devices.emplace(device.uid, &device);
  for (const SetRecord& set : directory.sets) sets.emplace(set.uid, &set);
  devices.erase(0);
  sets.erase(0);

  std::map<std::string, const CounterRecord*> identities;
  std::map<std::string, const CounterRecord*> gator_names;
  std::size_t bytes = 0;
  for (const CategoryRecord& category : directory.categories) {
    for (const CounterRecord& counter : category.counters) {
      if (identities.empty())
        findings_.Exercise({&kMultiplierDigits, &kSetCount, &kDistinctNames, &kCountersStable});
      const auto device = devices.find(counter.device);
      const auto set = sets.find(counter.set);
      std::string identity = category.name + '\0';
      if (device != devices.end()) identity += device->second->name + '\0';
      identity += '\1';
      if (set != sets.end()) identity += set->second->name + '\0';
      identity += counter.name;
      if ((bytes += identity.size()) > kMaxKeptBytes) return;
      // A repeat of all four breaks directory.unique-names.
      if (!identities.emplace(identity, &counter).second) continue;

      CheckMultiplier(counter, place);
      CheckStable(identity, counter, place);
      if (set != sets.end()) {
        if (set->second->count != 0) continue;
        findings_.Fail(kSetCount,
                       {"a count of at least 1",
                        fmt::format("The set \"{}\" has 0, and holds the counter \"{}\".",
                                    set->second->name, counter.name),
                        place});
      } else if (const auto [twin, is_new] = gator_names.emplace(GatorName(identity), &counter);
                 !is_new) {
        findings_.Fail(
            kDistinctNames,
            {"names that stay different when spaces become _",
             fmt::format("\"{}\" (uid {}) and \"{}\" (uid {}) both become {}.", twin->second->name,
                         twin->second->first_uid, counter.name, counter.first_uid, twin->first),
             place});
      }
    }
  }
}

void DirectoryCheck::CheckMultiplier(const CounterRecord& counter, const Place& place) {
  const double exact = counter.multiplier;
  if (!(std::abs(exact) < 1) || exact == 0) return;
  const double written = std::round(exact * 1e6) / 1e6;
  if (std::abs(written - exact) <= std::abs(exact) / 100) return;
  findings_.Fail(rules::kMultiplierDigits,
                 {"a multiplier that six decimals give to within 1%",
                  fmt::format("That of \"{}\" is {}, which gator writes as {:f}.", counter.name,
                              exact, written),
                  place, "Count in a larger unit, or name the small one in the counter's units."});
}

void DirectoryCheck::CheckStable(const std::string& identity, const CounterRecord& counter,
                                 const Place& place) {
  const auto known = first_seen_.find(identity);
  if (known == first_seen_.end()) {
    kept_bytes_ +=
        2 * identity.size() + counter.description.size() + counter.units.size() + sizeof counter;
    if (kept_bytes_ <= kMaxKeptBytes) first_seen_.emplace(identity, counter);
    return;
  }
  const CounterRecord& was = known->second;
  const bool same_multiplier = was.multiplier == counter.multiplier || std::isnan(was.multiplier);
  const char* const field = was.description != counter.description       ? "description"
                            : was.units != counter.units                 ? "units"
                            : was.counter_class != counter.counter_class ? "class"
                            : was.interpolation != counter.interpolation ? "interpolation"
                            : !same_multiplier                           ? "multiplier"
                                                                         : nullptr;
  if (field == nullptr) return;
  findings_.Fail(
      rules::kCountersStable,
      {fmt::format("the counter \"{}\" as an earlier directory described it", counter.name),
       fmt::format("This one changes its {}.", field), place});
}

}  // namespace pipecheck::conformance
