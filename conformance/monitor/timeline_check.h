// Judges what timeline messages declare and refer to, over one session.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "conformance/monitor/clock_window.h"
#include "conformance/monitor/findings.h"
#include "conformance/monitor/guid_table.h"
#include "pipecheck/wire/timeline_schema.h"

namespace pipecheck::conformance {

class TimelineCheck final : public MessageVisitor {
 public:
  // A recording may end before a declaration arrives. References this near its end are let off.
  static constexpr std::uint64_t kLastTimelinePackets = 5;
  static constexpr std::uint64_t kLastPackets = 50;
  // With more GUIDs than this undeclared at once, they are reported without further waiting.
  static constexpr std::size_t kMaxUnresolved = 100'000;

  explicit TimelineCheck(Findings& findings) : findings_(findings) {}

  void BeginPacket(const Place& packet, const std::optional<ClockWindow>& window);
  // For a pass over the packet before the one that judges it. It only warms the cache.
  MessageVisitor& preview();
  void EndPacket();
  // Declarations may have been in bytes that could not be read, so references are not judged.
  void Damaged();

  void OnLabel(const LabelView& label, MessagePlace place) override;
  void OnEntity(const Entity& entity, MessagePlace place) override;
  void OnEventClass(const EventClass& event_class, MessagePlace place) override;
  void OnRelationship(const Relationship& link, MessagePlace place) override;
  void OnEvent(const Event& event, MessagePlace place) override;

  // Whether a reference in a packet before this index is unresolved.
  bool HasUnresolved(std::uint64_t before_packet) const;
  void ReportUnresolved(std::uint64_t before_packet);
  void ForgetUnresolved() { unresolved_.clear(); }
  // For the end of a stream of `packets` packets.
  void Finish(std::uint64_t packets);

 private:
  enum class Kind : std::uint8_t { kAny, kLabel, kEntity, kEventClass, kRelationship, kEvent };
  struct Reference {
    Kind kind;
    const char* role;
    Place place;
    std::uint64_t timeline_packet;
  };
  class Prefetcher final : public MessageVisitor {
   public:
    explicit Prefetcher(const GuidHash& table) : table_(table) {}
    void OnEntity(const Entity& m, MessagePlace /*place*/) override { table_.Prefetch(m.guid); }
    void OnEvent(const Event& m, MessagePlace /*place*/) override { table_.Prefetch(m.guid); }
    void OnRelationship(const Relationship& m, MessagePlace /*place*/) override {
      table_.Prefetch(m.guid);
    }

   private:
    const GuidHash& table_;
  };

  void Declare(Guid guid, Kind kind, std::uint64_t meaning, MessagePlace place);
  void Refer(Guid guid, Kind kind, const char* role, MessagePlace place);
  void Defer(Guid guid, const Reference& reference);
  void WrongKind(Guid guid, Kind actual, const Reference& reference);
  Place At(MessagePlace place) const;
  static const char* NameOf(Kind kind);

  Findings& findings_;
  GuidTable declared_;  // The kind in the low 3 bits, and above it a hash of the meaning.
  Prefetcher prefetcher_{declared_.hashed()};
  MessageVisitor nobody_;
  std::map<Guid, Reference> unresolved_;
  Place packet_;
  std::optional<ClockWindow> window_;
  std::uint64_t timeline_packets_ = 0;
  bool damaged_ = false;
  std::uint8_t kinds_seen_ = 0;
  std::uint8_t kinds_exercised_ = 0;
};

}  // namespace pipecheck::conformance
