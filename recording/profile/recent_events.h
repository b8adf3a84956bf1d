// The events that a link may still name.
//
// A link nearly always comes right after its event, and then needs no search. So events are put
// into a hash table only when some link asks for another one.
#pragma once

#include <cstdint>
#include <deque>

#include "pipecheck/wire/timeline.h"
#include "reference/timeline/guid_map.h"

namespace pipecheck::recording {

class RecentEvents {
 public:
  // `clock` never goes back.
  void Add(const Event& event, std::uint64_t clock) {
    events_.push_back({event, clock});
    ++count_;
  }
  // Of all that were ever added.
  std::uint64_t count() const { return count_; }

  // Null if it is unknown. `count_then` is what count() gave when the link came.
  const Event* Find(Guid guid, std::uint64_t count_then);
  // Those that are at least this old.
  void Forget(std::uint64_t age, std::uint64_t clock);

 private:
  struct Entry {
    Event event;
    std::uint64_t clock;
  };

  const Event& At(std::uint64_t number) const { return events_[number - first_].event; }

  std::deque<Entry> events_;  // Their numbers go from first_ up to count_.
  std::uint64_t first_ = 0;
  std::uint64_t count_ = 0;
  GuidMap<std::uint64_t> numbers_;  // Those below indexed_.
  std::uint64_t indexed_ = 0;
};

}  // namespace pipecheck::recording
