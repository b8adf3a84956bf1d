// Writes a walk for a target, step by step.
#pragma once

#include <chrono>
#include <vector>

#include "conformance/monitor/declared_counters.h"
#include "conformance/monitor/findings.h"
#include "conformance/walk/script.h"

namespace pipecheck::conformance {

// The period of a selection whose period does not matter.
inline constexpr std::chrono::microseconds kUsualPeriod = 20ms;

class WalkBuilder {
 public:
  static Script ScriptOf(std::function<void(WalkBuilder&)> write);

  const TargetFacts& facts() const { return facts_; }
  const std::vector<Step>& steps() const { return walk_.steps; }
  bool Supports(const std::string& feature) const {
    return facts_.adapter_features.contains(feature);
  }
  bool Obeys(PacketType command) const { return facts_.commands.contains(command); }
  // Ends the walk here, and skips its rules for that reason, unless the condition holds.
  void Require(bool condition, const Reason& reason);
  void set_budget(Duration budget) { walk_.budget = budget; }

  // The steps since the last call have played these values.
  void EndEpisode(std::vector<std::string> played);

  // These give the new step, which is valid until the next is added.
  Step& Add(Step step);
  Step& Send(const Packet& packet, Wait wait = Wait::kEvidence);
  Step& Pause(Duration length, Wait wait = Wait::kEvidence) {
    Tally();
    return Add({PauseStep{length}, wait});
  }
  Step& Do(Action action) { return Add({std::move(action), Wait::kNothing}); }
  Step& Request(std::string_view json, Wait wait = Wait::kEvidence);
  // Those that the target does not obey are left out.
  void SendIfObeyed(const Packet& packet, Wait wait = Wait::kEvidence);
  Bytes Encode(const Packet& packet) const;

  // What comes after this may depend on the counter directory. If the target has an adapter and the
  // walk has registered nothing, two counters are registered now. They are the first of Uids, and
  // change before each pause and each Tally, so that the ledger has something to check.
  void Acknowledge(const Cuts& cuts = {});
  void Tally();
  // No such counters are registered.
  void LeaveTallyOut() { may_tally_ = false; }
  // Switches the timeline on, if there is one, and learns how often its events come.
  void StartTimeline(AwaitEventsStep await = {});
  void RequireTimeline();
  // A command that has an answer.
  Packet Ping();
  // One write of commands whose replies take room. There are fewer if the directory is large.
  void SendPings();

  // Up to `most` uids that can be active at once. Those outside a set come first.
  std::vector<Uid> Uids(std::size_t most = 65536) const;
  // The same, but each set has its last counters in place of its first, and the sets come first.
  std::vector<Uid> RivalUids(std::size_t most) const;
  // The same as Uids, but ends the walk if there are none or they can't be selected.
  std::vector<Uid> RequireUids(std::size_t most = 65536);
  bool CanCapture() const { return Obeys(PacketType::kPeriodicSelection) && !uids_.empty(); }
  bool Declares(Uid uid) const { return declared_.Has(uid); }
  // Up to `most` uids that are not declared, in ascending order.
  std::vector<Uid> UnusedUids(std::size_t most) const;
  // A selection of these at a period that leaves time to read them all.
  static PeriodicSelection Selection(std::vector<Uid> uids,
                                     std::chrono::microseconds period = kUsualPeriod);

 private:
  struct End {};

  void RegisterTally();

  explicit WalkBuilder(const TargetFacts& facts);

  const TargetFacts& facts_;
  Walk walk_;
  DeclaredCounters declared_;
  std::vector<Uid> uids_;
  int tallied_ = 0;
  bool may_tally_ = true;
  bool tallies_ = false;  // It has registered the counters that go with any walk.
};

}  // namespace pipecheck::conformance
