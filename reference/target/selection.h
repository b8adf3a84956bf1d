// The counters that a host has chosen, and how much of each delta it has been sent.
#pragma once

#include <cstdint>
#include <vector>

#include "pipecheck/wire/packet.h"
#include "reference/target/counter_registry.h"

namespace pipecheck::target {

class Selection {
 public:
  // All selections share `sent`, so that each amount is in the captures of only one of them.
  Selection(const CounterRegistry& registry, std::vector<std::uint64_t>& sent)
      : registry_(registry), sent_(sent) {}

  // The known ones of `uids`, once each, in the order given.
  std::vector<Uid> Valid(const std::vector<Uid>& uids) const;

  // Takes valid uids. A delta counts from now, unless its counter is already in some selection.
  void Replace(const std::vector<Uid>& uids);

  const std::vector<Uid>& uids() const { return uids_; }
  bool Has(Uid uid) const { return uid < selected_.size() && selected_[uid]; }

  // The value to send now for a selected counter.
  CounterValue Sample(Uid uid);
  // Whether the host lacks some of its amount, or its present value.
  bool HasChanged(Uid uid) const;

 private:
  const CounterRegistry& registry_;
  std::vector<std::uint64_t>& sent_;
  std::vector<Uid> uids_;
  std::vector<bool> selected_;  // By uid.
};

}  // namespace pipecheck::target
