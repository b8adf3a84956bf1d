// Finds records of a counter directory that contradict each other.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "reference/wire/codecs.h"

namespace pipecheck::wire {
namespace {

template <class Owner>
using OwnersByUid = std::map<Uid, const Owner*>;

template <class Owner>
OwnersByUid<Owner> IndexOwners(const std::vector<Owner>& owners,
                               const std::vector<Position>& places, const char* kind,
                               BodyReader& in) {
  OwnersByUid<Owner> index;
  for (std::size_t i = 0; i < owners.size(); ++i) {
    if (!index.emplace(owners[i].uid, &owners[i]).second) {
      in.Report(DefectKind::kUidRepeated, places[i], 4, Phrase("one ", kind, " for each uid"),
                Phrase(Quoted{owners[i].name}, " is the second with uid ", owners[i].uid, "."));
    }
  }
  return index;
}

template <class Owner>
const Owner* FindOwner(const OwnersByUid<Owner>& index, Uid uid, const char* kind,
                       const CounterRecord& counter, Position at, BodyReader& in) {
  if (uid == 0) return nullptr;
  if (const auto found = index.find(uid); found != index.end()) return found->second;
  in.Report(DefectKind::kUndeclaredOwner, at + 4, 4, Phrase("a declared ", kind, ", or 0 for none"),
            Phrase("Counter ", Quoted{counter.name}, " names ", kind, " ", uid, "."),
            "The device is in bits 31 to 16 and the set in bits 15 to 0.");
  return nullptr;
}

// False if the record's uids can't be trusted.
bool CheckSpan(const CounterRecord& counter, const DeviceRecord* device, Position at,
               BodyReader& in) {
  const int span = counter.last_uid - counter.first_uid + 1;
  if (span < 1) {
    in.Report(DefectKind::kCoreSpan, at, 4, "a last uid that is not below the first",
              Phrase("Counter ", Quoted{counter.name}, " runs from ", counter.first_uid, " to ",
                     counter.last_uid, "."),
              "The last uid is in bits 31 to 16. With one core it equals the first.");
    return false;
  }
  if (device == nullptr || device->cores == 0 || span == device->cores) return true;
  in.Report(DefectKind::kCoreSpan, at, 4,
            Phrase("counter ", Quoted{counter.name}, " to span one uid for each core"),
            Phrase("The device has ", device->cores, device->cores == 1 ? " core" : " cores",
                   " and the record spans ", span, "."),
            "The last uid is included: it is the first uid plus the cores, minus 1.");
  return false;
}

void CheckScale(const CounterRecord& counter, Position at, BodyReader& in) {
  const auto counter_class = static_cast<unsigned>(counter.counter_class);
  const auto interpolation = static_cast<unsigned>(counter.interpolation);
  if (counter_class > 1 || interpolation > 1) {
    in.Report(DefectKind::kCounterClass, at + 8, 4, "a class and an interpolation of 0 or 1",
              Phrase("Counter ", Quoted{counter.name}, " has ", counter_class, " and ",
                     interpolation, "."));
  }
  if (!std::isnormal(counter.multiplier)) {
    in.Report(
        DefectKind::kZeroMultiplier, at + 12, 8, "a finite multiplier that is not zero",
        Phrase("Counter ", Quoted{counter.name}, " has ", std::to_string(counter.multiplier), "."),
        "The multiplier is one f64 in the target's byte order; 1.0 leaves values as they are.");
  }
}

struct UidSpan {
  const CounterRecord* counter;
  Position at;
};

void CheckOverlaps(std::vector<UidSpan> spans, BodyReader& in) {
  std::ranges::stable_sort(spans, {}, [](const UidSpan& s) { return s.counter->first_uid; });
  const CounterRecord* reaching = nullptr;
  for (const auto& [counter, at] : spans) {
    if (reaching != nullptr && counter->first_uid <= reaching->last_uid) {
      in.Report(DefectKind::kUidRepeated, at, 4, "one counter for each uid",
                Phrase("Uid ", counter->first_uid, " belongs to ", Quoted{reaching->name},
                       " and to ", Quoted{counter->name}, "."),
                reaching->name == counter->name
                    ? "A multi-core counter is one record that spans its uids; do not repeat it."
                    : "");
    }
    if (reaching == nullptr || counter->last_uid > reaching->last_uid) reaching = counter;
  }
}

// Numbers equal texts alike, so that a long name is compared once and not once for each counter.
class TextNumbers {
 public:
  std::size_t Of(const std::string* text) {
    if (text == nullptr) return 0;
    const auto [known, added] = by_address_.emplace(text, 0);
    if (added) known->second = by_text_.emplace(*text, by_text_.size() + 1).first->second;
    return known->second;
  }

 private:
  std::map<const std::string*, std::size_t> by_address_;
  std::map<std::string_view, std::size_t> by_text_;
};

}  // namespace

void CheckCounterDirectory(const CounterDirectory& directory, const RecordPlaces& places,
                           BodyReader& in) {
  const auto devices = IndexOwners(directory.devices, places.devices, "device", in);
  const auto sets = IndexOwners(directory.sets, places.sets, "set", in);
  TextNumbers numbers;
  std::map<std::tuple<std::size_t, std::size_t, std::size_t, std::string_view>, Uid> identities;
  std::vector<UidSpan> spans;
  auto place = places.counters.begin();
  for (const CategoryRecord& category : directory.categories) {
    for (const CounterRecord& counter : category.counters) {
      const Position at = *place++;
      const auto* device = FindOwner(devices, counter.device, "device", counter, at, in);
      const auto* set = FindOwner(sets, counter.set, "set", counter, at, in);
      CheckScale(counter, at, in);
      if (!CheckSpan(counter, device, at, in)) continue;
      spans.push_back({&counter, at});
      const auto [first, added] = identities.emplace(
          std::tuple(numbers.Of(&category.name), numbers.Of(device ? &device->name : nullptr),
                     numbers.Of(set ? &set->name : nullptr), std::string_view{counter.name}),
          counter.first_uid);
      if (!added && first->second != counter.first_uid) {
        in.Report(DefectKind::kNameRepeated, at, 32,
                  "counters that differ in category, device, set or name",
                  Phrase("Uids ", first->second, " and ", counter.first_uid, " are both ",
                         Quoted{counter.name}, " in ", Quoted{category.name}, "."),
                  "If these are cores of one counter, declare one record that spans their uids.");
      }
    }
  }
  CheckOverlaps(std::move(spans), in);
}

}  // namespace pipecheck::wire
