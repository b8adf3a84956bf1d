// The counter uids that a target has declared, for quick look-up.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "conformance/monitor/uid_map.h"
#include "pipecheck/wire/counter_directory.h"

namespace pipecheck::conformance {

// Sorted, without repeats.
std::vector<Uid> AsSet(std::vector<Uid> uids);

class DeclaredCounters {
 public:
  void Replace(const CounterDirectory& directory);
  // A directory could not be read, so no uid can be called undeclared.
  void Damaged() { damaged_ = true; }

  bool damaged() const { return damaged_; }
  bool known() const { return directories_ > 0 && !damaged_; }
  bool IsInASet(Uid uid) const { return entries_.Get(uid).set != 0; }
  bool Has(Uid uid) const {
    return directories_ > 0 && entries_.Get(uid).directory == directories_;
  }
  // In this directory or an earlier one: a packet may cross a directory that replaces another.
  bool EverHad(Uid uid) const { return entries_.Get(uid).directory != 0; }
  bool Withdrew(Uid uid) const {
    return directories_ > 1 && !damaged_ && EverHad(uid) && !Has(uid);
  }

  // Those of `uids` that a target must accept: declared, and not in a set that they overfill,
  // together with those that the `other` kind of selection holds.
  std::vector<Uid> Binding(const std::vector<Uid>& uids, const std::vector<Uid>& other) const;
  // As many of `uids` as may be active at once.
  std::vector<Uid> WithinSetLimits(const std::vector<Uid>& uids) const;

  // The uids of the latest echoes.
  std::vector<Uid> periodic;
  std::vector<Uid> per_job;

 private:
  struct Entry {
    std::uint32_t directory = 0;  // The last one that declared it, counting from 1.
    Uid set = 0;
  };
  UidMap<Entry> entries_;
  std::map<Uid, std::size_t> limits_;
  std::uint32_t directories_ = 0;
  bool damaged_ = false;
};

}  // namespace pipecheck::conformance
