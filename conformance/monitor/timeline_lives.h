// Judges the lives of a timeline's entities: each starts once and then ends, inside its parent's.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "conformance/monitor/findings.h"
#include "conformance/monitor/guid_facts.h"
#include "conformance/monitor/timeline_activity.h"
#include "conformance/rules/tolerances.h"
#include "reference/timeline/guid_table.h"

namespace pipecheck::conformance {

// Keeps the times and links of only the latest objects, so that its memory does not grow. What it
// has forgotten, it does not judge.
class TimelineLives {
 public:
  TimelineLives(Findings& findings, GuidTable& declared, TimelineActivity& activity)
      : findings_(findings), declared_(declared), activity_(activity) {}

  // Each of these two is new.
  [[gnu::always_inline]] void OnEntity(Guid entity) const { lives_.Prefetch(entity); }
  void OnEvent(Guid event, std::uint64_t time) { events_.Put(event, {time}); }
  void OnHappening(Guid entity, Guid event, Word event_class, const Place& place);
  void OnInference(Guid entity);
  void OnParent(Guid parent, Guid child, GuidFacts child_before, const Place& place);
  void OnOrigin(Guid origin, Guid run, const Place& place);
  // For a link that is judged so late that the parent and origin of its tail may be forgotten.
  struct Ties {
    std::optional<Guid> parent{};
    std::optional<Guid> origin{};
  };
  Ties TiesOf(Guid entity) const;
  void Recall(Guid entity, const Ties& ties);
  std::optional<Guid> OwnerOf(Guid event) const;
  // Many inferences have ended, and no run has had a child.
  bool HasOnlyOrphans() const { return inferences_.count >= tolerance::kOrphans && !nested_; }

  // For each new entity, at the end of the packet that declared it.
  void Review(Guid entity, const Place& place);
  void Interrupt();
  // With `complete`, no packet was dropped, so a few unfinished runs are a fault too.
  void ReportUnfinished(bool complete);

  // Until when runs went on that had begun by `time`. The largest value if one has not ended.
  std::uint64_t InFlightUntil(std::uint64_t time) const;

 private:
  struct Happening {
    std::uint64_t time = 0;
    std::optional<Guid> owner{};
  };
  struct Life {
    std::uint64_t start = 0;  // 0 is unknown.
    std::uint64_t end = 0;
    std::uint64_t first_inside = 0;  // Of its children's events.
    std::uint64_t last_inside = 0;
    std::optional<Guid> parent{};
    std::optional<Guid> origin{};
  };
  struct Unfinished {
    Life life;
    Place place;
    std::uint64_t since;
    bool excused;
  };
  struct Finished {
    std::uint64_t count = 0;
    std::uint64_t longest = 0;
  };

  // A later GUID may take the place of an earlier one.
  template <typename T>
  class Recent {
   public:
    [[gnu::always_inline]] T& operator[](Guid guid) {
      Slot& slot = SlotOf(guid);
      if (slot.guid != guid) slot = {guid};
      return slot.value;
    }
    // It does not wait for what was there.
    void Put(Guid guid, const T& value) { SlotOf(guid) = {guid, value}; }
    // GCC drops a call of it as one without effect, so it must be inlined.
    [[gnu::always_inline]] void Prefetch(Guid guid) const {
      if (!slots_.empty()) __builtin_prefetch(&slots_[IndexOf(guid)]);
    }
    const T* Find(Guid guid) const {
      if (slots_.empty() || slots_[IndexOf(guid)].guid != guid) return nullptr;
      return &slots_[IndexOf(guid)].value;
    }

   private:
    static constexpr std::size_t kSize = 512;
    struct Slot {
      Guid guid = 0;
      T value{};
    };
    static std::size_t IndexOf(Guid guid) { return guid * 0x9e3779b97f4a7c15 >> 55; }
    [[gnu::always_inline]] Slot& SlotOf(Guid guid) {
      if (slots_.empty()) slots_.resize(kSize);
      return slots_[IndexOf(guid)];
    }

    std::vector<Slot> slots_;
  };

  Life& LifeOf(Guid entity);
  const Life* FindLife(Guid entity) const;
  void CheckNesting(const Life& life, const Place& place);
  void CheckInside(Guid entity, const Life& life, const Place& place);
  [[gnu::cold]] void ReportOutside(Guid entity, const Life& life, bool early, const Place& place);
  // Gives where the life is kept from now on.
  const Life& OnFinished(Guid entity, GuidFacts facts, const Life& life);
  bool IsOverdue(Word type, const Unfinished& run) const;

  Findings& findings_;
  GuidTable& declared_;
  TimelineActivity& activity_;
  Recent<Happening> events_;
  Recent<Life> lives_;
  std::map<Guid, Unfinished> unfinished_;
  std::map<Guid, Finished> by_network_;
  Finished inferences_;
  Finished executions_;
  bool nested_ = false;
  std::deque<std::pair<std::uint64_t, std::uint64_t>> long_runs_;
  std::uint64_t events_when_interrupted_ = 0;
};

}  // namespace pipecheck::conformance
