// What a host owes one target, from what has crossed their connection. It has no I/O.
#pragma once

#include <optional>
#include <vector>

#include "conformance/model/moment.h"
#include "pipecheck/wire/packet.h"

namespace pipecheck::conformance {

// What a host's adapter was last told.
struct Orders {
  bool capture = false;
  std::chrono::microseconds period{};
};

// After so many empty counter directories in a row, a host knows that there are no counters.
inline constexpr int kEmptyDirectories = 3;

class HostModel {
 public:
  void OnSent(const Packet& packet, const Place& place);
  void OnCommand(const Packet& command, const Place& place);

  // How the host's last commands fall short of its orders, if they do.
  std::optional<Breach> Disobedience(const Orders& orders) const;

  bool acknowledged() const { return acknowledged_; }
  // The target has said that it obeys selections, and has sent a directory.
  bool selectable() const { return selectable_ && directory_; }
  bool has_counters() const { return !uids_.empty(); }
  // A selection has come since the latest directory.
  bool reselected() const { return reselected_; }
  bool ever_selected() const { return selection_.has_value(); }
  bool capturing() const { return selection_ && !selection_->Stops(); }
  // A selection that has a uid of the latest directory, and also these, which that has withdrawn.
  std::optional<Breach> StaleUids() const;
  // A selection of some uids that is too late to answer the last directory that had any.
  bool SelectsFromNothing() const;
  bool Selects(Uid uid) const;

 private:
  std::vector<Uid> uids_;
  std::optional<Place> directory_;
  std::optional<PeriodicSelection> selection_;
  Place selected_at_;
  int empty_directories_ = 0;  // In a row.
  std::optional<bool> timeline_on_;
  bool acknowledged_ = false;
  bool selectable_ = false;
  bool has_timeline_ = false;
  bool reselected_ = false;
};

}  // namespace pipecheck::conformance
