// Judges what timeline messages declare and refer to, over one session. Once all that a link names
// has been declared, TimelineMeaning judges what the link says.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "conformance/monitor/clock_check.h"
#include "conformance/monitor/findings.h"
#include "conformance/monitor/guid_facts.h"
#include "conformance/monitor/old_idiom.h"
#include "conformance/monitor/timeline_activity.h"
#include "conformance/monitor/timeline_meaning.h"
#include "conformance/rules/tolerances.h"
#include "pipecheck/wire/timeline_schema.h"
#include "reference/timeline/guid_table.h"

namespace pipecheck::conformance {

class TimelineCheck final : public MessageVisitor {
 public:
  // With more GUIDs than this undeclared at once, they are reported without further waiting.
  static constexpr std::size_t kMaxUnresolved = 100'000;

  TimelineCheck(Findings& findings, ClockCheck& clock) : findings_(findings), clock_(clock) {}

  void OnDirectory(bool old_form);
  void BeginPacket(const Place& packet);
  // For a pass over the packet before the one that judges it. It only warms the cache, and is
  // null while there is no need.
  MessageVisitor* preview();
  void EndPacket();
  // Declarations may have been in bytes that could not be read, so references are not judged.
  void Damaged();

  void OnLabel(const LabelView& label, MessagePlace place) override;
  void OnEntity(const Entity& entity, MessagePlace place) override;
  void OnEventClass(const EventClass& event_class, MessagePlace place) override;
  void OnRelationship(const Relationship& link, MessagePlace place) override;
  void OnEvent(const Event& event, MessagePlace place) override;

  // For a caller that knows when reporting starts and stops. After `Restart`, the structure has to
  // be declared again. After `Interrupt`, what has been begun so far need not be finished.
  void Restart();
  void Interrupt();
  // Whether a packet before this index has left something open that a later one has to supply.
  bool HasUnresolved(std::uint64_t before_packet) const;
  bool HasLooseEnds(std::uint64_t before_packet);
  void ReportLooseEnds(std::uint64_t before_packet);
  // For the end of a stream of `packets` packets.
  void Finish(std::uint64_t packets);

  bool old_form() const { return old_form_; }
  bool damaged() const { return damaged_; }
  bool has_directory() const { return has_directory_; }
  const TimelineActivity& activity() const { return activity_; }
  TimelineMeaning& meaning() { return meaning_; }

 private:
  struct Reference {
    Kind kind;
    const char* role;
    Place place;
    bool stale = false;  // It was declared, but only before reporting last started.
  };
  class Prefetcher final : public MessageVisitor {
   public:
    explicit Prefetcher(const ScatteredGuids& table) : table_(table) {}
    void OnEntity(const Entity& m, MessagePlace /*place*/) override { table_.Prefetch(m.guid); }
    void OnEvent(const Event& m, MessagePlace /*place*/) override { table_.Prefetch(m.guid); }
    void OnRelationship(const Relationship& m, MessagePlace /*place*/) override {
      table_.Prefetch(m.guid);
    }

   private:
    const ScatteredGuids& table_;
  };

  // False if it had been declared before.
  bool Declare(Guid guid, GuidFacts facts, MessagePlace place);
  void DeclareAgain(Guid guid, GuidFacts earlier, GuidFacts facts, MessagePlace place);
  void Resolve(Guid guid, Kind kind);
  // It has been declared since reporting last started, and is of this kind. kNone is any.
  bool IsCurrent(GuidFacts facts, Kind kind) const;
  void Refer(Guid guid, Kind kind, const char* role, MessagePlace place);
  // Something that it names is not current.
  [[gnu::noinline]] void OnDoubtfulLink(PlacedLink& placed, MessagePlace place);
  void WrongKind(Guid guid, Kind actual, const Reference& reference);
  // It waits until all that it names has been declared.
  void Interpret(PlacedLink& placed);
  void InterpretNow(PlacedLink& placed);
  void WaitFor(Guid guid, const PlacedLink& placed);
  // Gives a link's event class the word of its name. False if the link has to wait for that.
  bool NameClass(PlacedLink& placed);
  void InterpretThoseWaitingFor(Guid guid) {
    if (!waiting_.empty()) Wake(guid);
  }
  void Wake(Guid guid);
  void ReportUnresolved(std::uint64_t before_packet);
  Place At(MessagePlace place) const { return PlaceIn(packet_, place); }

  Findings& findings_;
  ClockCheck& clock_;
  GuidTable declared_;
  TimelineActivity activity_;
  TimelineMeaning meaning_{findings_, declared_, activity_};
  OldIdiom old_idiom_{declared_, meaning_};
  Prefetcher prefetcher_{declared_.hashed()};
  std::map<Guid, Reference> unresolved_;
  std::multimap<Guid, PlacedLink> waiting_;  // By a GUID that is not declared yet.
  std::map<Guid, Guid> class_names_;
  std::array<std::uint64_t, tolerance::kLastTimelinePackets> last_packets_{};
  Place packet_;
  std::uint32_t round_ = 0;
  bool damaged_ = false;
  bool has_directory_ = false;
  bool old_form_ = false;
  bool has_old_classes_ = false;  // Only these tell an old timeline's starts from its ends.
  std::uint8_t kinds_seen_ = 0;
  std::uint8_t kinds_exercised_ = 0;
};

}  // namespace pipecheck::conformance
