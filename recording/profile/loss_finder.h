// Looks for signs of lost data in one session, and passes its timeline messages on.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "recording/profile/armnn_drops.h"
#include "recording/profile/loss.h"
#include "recording/profile/slicer.h"

namespace pipecheck::recording {

class LossFinder final : public MessageVisitor {
 public:
  // `on_report` gets each loss that the target reports. `slicer` may be null.
  LossFinder(const Session& session, Slicer* slicer, std::function<void(const Loss&)> on_report);

  // Whether it, or the slicer, has a use for this packet of timeline messages.
  bool Wants(const Frame& frame) const;

  void OnLabel(const LabelView& label, MessagePlace place) override;
  void OnEntity(const Entity& entity, MessagePlace place) override;
  void OnEventClass(const EventClass& event_class, MessagePlace place) override;
  void OnRelationship(const Relationship& link, MessagePlace place) override;
  void OnEvent(const Event& event, MessagePlace place) override;
  // Any other packet.
  void OnPacket(const Packet& packet);
  void OnSlice(const Slice& slice);

  // The losses that nobody has reported, going by all that has come so far.
  std::vector<Loss> Infer() const;

 private:
  struct Half {
    std::uint64_t time = 0;
    bool is_start = false;
  };
  struct NetworkRuns {
    std::uint64_t longest = 0;
    std::uint64_t first_start = ~std::uint64_t{0};
    std::uint64_t last_start = 0;
    std::vector<Half> halves{};
  };

  bool IsLost(const Half& half, const NetworkRuns& network) const;

  Slicer* slicer_;
  std::function<void(const Loss&)> on_report_;
  std::optional<ArmnnDrops> armnn_;
  std::map<std::pair<std::size_t, std::uint64_t>, NetworkRuns> networks_;  // By index and load.
  std::size_t halves_ = 0;
  // The times of the first and the last event of each stretch in which the timeline was on.
  std::set<std::uint64_t> edges_;
  bool in_stretch_ = false;
  std::uint64_t latest_time_ = 0;
};

}  // namespace pipecheck::recording
