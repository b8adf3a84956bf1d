// Finds the acts that our own side does to a target, on one connection, as the bytes are written.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "conformance/blame/acts.h"
#include "conformance/monitor/declared_counters.h"
#include "reference/wire/decoder.h"

namespace pipecheck::conformance {

class TargetBlame {
 public:
  explicit TargetBlame(ByteOrder order, const DeclaredCounters* declared = nullptr)
      : declared_(declared), framer_(order) {}

  void set_step(std::uint32_t number) { step_ = number; }
  void OnWrite(ByteView bytes, const std::optional<reports::Place>& place = {});
  void OnHangUp(const std::optional<reports::Place>& place = {});
  // For what the bytes do not show.
  void Provoke(Act act, std::string context);
  // The program has shown that it follows the session, so the acts whose harm would have shown by
  // now are forgotten. Gives the rules that it has kept.
  std::vector<const Rule*> Survived();

  // The provocations that may explain the symptom, the latest first. `rule` is the one that the
  // symptom breaks by itself.
  std::vector<Provocation> Suspects(Symptom symptom, const Rule& rule) const;
  // What a death or a hang-up would break now, if any provocation explains it.
  const ActRow::Rules* RulesOfALoss() const;
  // The cut in the packet that did `cause`, if any. Leaving that packet out removes both.
  std::optional<Provocation> CutIn(const Provocation& cause) const;

  // We have sent a valid acknowledgement.
  bool greeted() const { return greeted_; }
  // The program may have misread something, or closed the connection for it.
  bool malformed() const { return malformed_; }
  // Any receiver agrees that the next byte would start a packet.
  bool between_packets() const { return framed_ && framer_.partial().empty(); }
  // The rules of all provocations so far.
  const std::set<const Rule*>& provoked() const { return provoked_; }

 private:
  void OnCommand(const Frame& frame, const Packet& packet, bool defective);
  bool IsDeclared(Uid uid) const;
  JobSelection Plain(JobSelection selection) const;
  PeriodicSelection Plain(PeriodicSelection selection) const;
  void OnUnfinished();

  const DeclaredCounters* declared_;
  Framer framer_;
  Decoder decoder_{Side::kHost};
  std::uint32_t step_ = 0;
  std::optional<reports::Place> place_;  // Of the write or the hang-up at hand.
  bool greeted_ = false;
  bool malformed_ = false;
  bool framed_ = true;
  bool long_period_ = false;
  std::vector<Provocation> provocations_;  // The latest is last.
  std::set<const Rule*> provoked_;
};

}  // namespace pipecheck::conformance
