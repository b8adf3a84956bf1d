// The counters that a host has chosen, and how much of each delta it has been sent.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "pipecheck/wire/packet.h"
#include "reference/target/counter_registry.h"

namespace pipecheck::target {

// The selected cores of the counters that have a callback. Null if there is none.
using Readings = std::shared_ptr<const std::vector<CounterRegistry::Entry>>;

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
  // Counts the changes of the uids.
  std::uint64_t revision() const { return revision_; }
  const Readings& readings() const { return readings_; }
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
  Readings readings_;
  std::uint64_t revision_ = 0;
};

}  // namespace pipecheck::target
