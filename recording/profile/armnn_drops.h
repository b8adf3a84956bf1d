// Finds the packets that Arm NN has dropped, as it does without a word when its socket is full.
//
// Arm NN counts its GUIDs up, so a drop leaves a gap. But it also spends GUIDs while the timeline
// is off, on networks that it builds, and on the process's other runtimes. So gaps count only with
// a second sign: an event of an entity that lies in one, samples that are missing at the same time,
// or a counter of inferences that disagrees with the timeline.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <set>
#include <vector>

#include "pipecheck/wire/packet.h"
#include "pipecheck/wire/timeline_schema.h"
#include "recording/profile/guid_runs.h"
#include "recording/profile/loss.h"

namespace pipecheck::recording {

class ArmnnDrops {
 public:
  void OnLabel(const LabelView& label);
  void OnEntity(const Entity& entity) {
    if (IsCounted(entity.guid)) runs_.Declare(entity.guid);
  }
  void OnRelationship(const Relationship& link);
  void OnEvent(const Event& event);
  // Any other packet.
  void OnPacket(const Packet& packet);

  std::vector<Loss> Find() const;

 private:
  // Fewer than the shortest inference takes. Arm NN leaves a few out in the ordinary way.
  static constexpr std::uint64_t kSmallestGap = 12;

  struct Hole {
    std::uint64_t from = 0;
    std::uint64_t to = 0;
  };

  // The others are hashes of text.
  static bool IsCounted(Guid guid) { return guid >> 63 == 0; }

  void OnCapture(const PeriodicCapture& capture);
  bool IsExcused(const GuidRuns::Gap& gap) const;
  bool LiesInHoles(const GuidRuns::Gap& gap) const;
  bool CounterDisagrees() const;
  bool AreDrops(const std::vector<GuidRuns::Gap>& gaps) const;

  GuidRuns runs_{kSmallestGap};
  std::optional<Guid> network_label_;
  std::optional<Guid> layer_label_;
  std::optional<Guid> inference_label_;
  std::optional<Guid> newest_network_;
  std::optional<Guid> first_event_;
  Event last_event_{};
  std::uint64_t latest_time_ = 0;
  std::set<std::uint64_t> threads_;
  std::set<std::uint64_t> excused_times_;  // A network was loaded, or the timeline switched on.
  bool saw_load_ = false;
  bool restarted_ = false;
  bool torn_ = false;
  std::uint64_t inferences_ = 0;

  std::uint64_t period_ = 0;
  std::uint64_t last_sample_ = 0;
  bool sampled_ = false;
  std::vector<Hole> holes_;  // Between samples, by time.
  std::optional<Uid> inference_counter_;
  std::uint64_t counted_ = 0;
  std::optional<std::uint64_t> counted_after_events_;  // At the first sample after the last event.
};

}  // namespace pipecheck::recording
