// Judges what a timeline's links say: "What a timeline means" in docs/specification.md.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "conformance/monitor/findings.h"
#include "conformance/monitor/guid_facts.h"
#include "conformance/monitor/timeline_activity.h"
#include "conformance/monitor/timeline_lives.h"
#include "pipecheck/wire/timeline_schema.h"
#include "reference/timeline/guid_table.h"

namespace pipecheck::conformance {

// A link, with what is known of the three objects that it names.
struct PlacedLink {
  Relationship link;
  Place place;
  bool repeated = false;
  GuidFacts head{};
  GuidFacts tail{};
  GuidFacts attribute{};
  const char* hint = "";  // For a finding about it.
};

inline Place PlaceIn(const Place& packet, MessagePlace message) {
  return {packet.sender, packet.connection, packet.packet, message.offset, message.length};
}

class TimelineMeaning {
 public:
  TimelineMeaning(Findings& findings, GuidTable& declared, TimelineActivity& activity)
      : findings_(findings), declared_(declared), activity_(activity) {}

  void OnEntity(Guid guid, MessagePlace place) {
    lives_.OnEntity(guid);
    fresh_.emplace_back(guid, place);
  }
  void OnEntityAgain(Guid guid, bool new_round, MessagePlace place);
  // A time of 0 is one that can't be trusted.
  void OnEvent(Guid guid, std::uint64_t time, MessagePlace place) {
    fresh_.emplace_back(guid, place);
    lives_.OnEvent(guid, time);
  }
  void OnLink(const PlacedLink& placed);
  void EndPacket(const Place& packet);
  void OnDirectory();

  // A caller that sees the whole session knows when the target has had a reason to drop data.
  void ExpectNoGaps() { complete_ = true; }
  // Something could not be understood, and may be what an entity or an event seems to lack.
  void ExpectGaps() { gaps_ = true; }
  void Interrupt();
  void Excuse(Guid guid) { loose_.erase(guid); }
  bool HasLooseEnds(std::uint64_t before_packet);
  void ReportLooseEnds(std::uint64_t before_packet);

  TimelineLives& lives() { return lives_; }

 private:
  // What comes while this many are open is not followed.
  static constexpr std::size_t kMaxKept = 8192;

  // An entity or an event, of which more may have to be said.
  struct LooseEnd {
    Place place;
    std::uint32_t had = 0;  // Its flags before reporting started again.
  };
  struct Fresh {
    Fresh(Guid its_guid, MessagePlace place, std::uint32_t flags = 0)
        : guid(its_guid), offset(place.offset), length(place.length), had(flags) {}

    Guid guid;
    std::uint64_t offset;
    std::uint32_t length;
    std::uint32_t had;
  };
  struct Lack {
    const Rule* rule = nullptr;
    const char* what = "";
  };

  void OnProperty(const PlacedLink& placed);
  void OnRetention(const PlacedLink& placed);
  void OnExecution(const PlacedLink& placed);
  void CheckDirection(const PlacedLink& placed);
  Lack LackOf(Guid guid, std::uint32_t had);
  [[gnu::always_inline]] void Flag(Guid guid, std::uint32_t flags) {
    *declared_.Slot(guid) |= flags;
  }
  [[gnu::cold]] void Fail(const Rule& rule, const char* expected, const PlacedLink& placed);

  Findings& findings_;
  GuidTable& declared_;
  TimelineActivity& activity_;
  TimelineLives lives_{findings_, declared_, activity_};
  std::vector<Fresh> fresh_;  // Of this packet.
  std::map<Guid, LooseEnd> loose_;
  std::size_t until_pruning_ = 0;            // In new loose ends.
  std::multimap<Guid, PlacedLink> untyped_;  // Retention links, by an end that has no type yet.
  bool complete_ = false;
  bool gaps_ = false;
};

}  // namespace pipecheck::conformance
