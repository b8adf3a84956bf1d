#include "conformance/model/host_model.h"

#include <algorithm>

#include <fmt/format.h>

#include "conformance/monitor/declared_counters.h"
#include "conformance/monitor/describe.h"

namespace pipecheck::conformance {

void HostModel::OnSent(const Packet& packet, const Place& place) {
  if (const auto* metadata = std::get_if<Metadata>(&packet)) {
    selectable_ = metadata->Lists(PacketType::kPeriodicSelection);
    has_timeline_ = metadata->Lists(PacketType::kActivateTimeline);
  } else if (const auto* directory = std::get_if<CounterDirectory>(&packet)) {
    uids_ = directory->Uids();
    empty_directories_ = uids_.empty() ? empty_directories_ + 1 : 0;
    directory_ = place;
    reselected_ = false;
  }
}

void HostModel::OnCommand(const Packet& command, const Place& place) {
  if (std::holds_alternative<Acknowledgement>(command)) acknowledged_ = true;
  if (!acknowledged_) return;
  if (std::holds_alternative<ActivateTimeline>(command)) timeline_on_ = true;
  if (std::holds_alternative<DeactivateTimeline>(command)) timeline_on_ = false;
  if (const auto* selection = std::get_if<PeriodicSelection>(&command)) {
    selection_ = {selection->period, AsSet(selection->uids), selection->empty};
    selected_at_ = place;
    reselected_ = true;
  }
}

bool HostModel::Selects(Uid uid) const {
  return selection_ && !selection_->Stops() && std::ranges::binary_search(selection_->uids, uid);
}

std::optional<Breach> HostModel::Disobedience(const Orders& orders) const {
  if (!directory_) return std::nullopt;
  const auto selects_all = [&](const PeriodicSelection& selection) {
    return std::ranges::includes(selection.uids, uids_) && selection.period >= orders.period / 2 &&
           selection.period <= orders.period * 2;
  };
  const bool counters =
      orders.capture ? !selectable_ || uids_.empty() || (selection_ && selects_all(*selection_))
                     : !capturing();
  if (counters && (!has_timeline_ || timeline_on_.value_or(false) == orders.capture))
    return std::nullopt;
  return Breach{orders.capture ? fmt::format("a selection of every counter every {}, and 0/6",
                                             Describe(orders.period))
                               : "a selection that stops the captures, and 0/7",
                fmt::format("{}, and {}.",
                            selection_ ? "Its last selection has " + Describe(*selection_)
                                       : "It has sent no 0/4",
                            !timeline_on_   ? "it has sent neither 0/6 nor 0/7"
                            : *timeline_on_ ? "it has switched the timeline on"
                                            : "it has switched the timeline off"),
                directory_};
}

bool HostModel::SelectsFromNothing() const {
  return empty_directories_ >= kEmptyDirectories && reselected_ && capturing();
}

std::optional<Breach> HostModel::StaleUids() const {
  if (!selection_) return std::nullopt;
  std::vector<Uid> stale;
  std::ranges::set_difference(selection_->uids, uids_, std::back_inserter(stale));
  if (stale.empty() || stale.size() == selection_->uids.size()) return std::nullopt;
  return Breach{"only uids of the new directory", "Its selection has " + Describe(stale) + ".",
                selected_at_};
}

}  // namespace pipecheck::conformance
