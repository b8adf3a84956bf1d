// Decides which rule a target breaks when it dies, hangs up, falls silent or sends nonsense. It
// goes by the unusual things that our own side has done on the connection: its provocations.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "conformance/model/walk.h"
#include "conformance/monitor/declared_counters.h"
#include "conformance/monitor/findings.h"
#include "conformance/rules/rule.h"
#include "reference/wire/decoder.h"

namespace pipecheck::conformance {

// What can be done to a program. blame.cc and host_blame.cc have a table of the rules for each.
enum class Act : std::uint8_t {
  kWithholdAck,
  kEarlyCommand,
  kLateAck,
  kSecondAck,
  kSecondActivation,
  kSplitHeader,
  kSplitBody,
  kJoin,
  kBurst,
  kUnknownPacket,
  kMalformed,
  kUndeclaredUid,
  kRepeatedUid,
  kTinyPeriod,
  kLeaveLongPeriod,
  kHugeLength,
  kStall,
  kCommandInStall,
  kHangUp,
  kReconnect,
  kManyCounters,
  kBigSelection,
  kDeclareEntity,
  kEventBurst,
  // To a host, in the order in which they are suspected.
  kGreedyTarget,
  kMalformedTarget,
  kCutOffTarget,
  kHastyTarget,
  kSilentTarget,
  kStalledTarget,
  kLargePacket,
  kCrowd,
  kTargetsInTurn,
  kSeveralTargets,
  kQuiet,
  kSplitPackets,
  kJoinPackets,
  kRepeatMetadata,
  kShortDirectory,
  kNewerMinor,
  kOddTable,
  kMetadataOrder,
  kOddDirectory,
  kBigEndian,
  kCaptures,
  kTimeline,
  kDirectory,
};

struct Provocation {
  Act act{};
  const Rule* death = nullptr;
  const Rule* hang_up = nullptr;          // Null if the program may close the connection.
  const Rule* failure = nullptr;          // For a silence, or for bytes that the act explains.
  std::string context{};                  // What was done, as a sentence.
  std::set<std::uint32_t> steps{};        // The numbers of all steps that have done it.
  std::map<Bytes, Bytes> plain{};         // For each selection that did it, one that does not.
  std::optional<reports::Place> place{};  // The write or the hang-up that last did it.
};

class Blame {
 public:
  explicit Blame(ByteOrder order, const DeclaredCounters* declared = nullptr)
      : declared_(declared), framer_(order) {}

  void set_step(std::uint32_t number) { step_ = number; }
  void OnWrite(ByteView bytes, const std::optional<reports::Place>& place = {});
  void OnHangUp(const std::optional<reports::Place>& place = {});
  // For what the bytes do not show.
  void Provoke(Act act, std::string context);
  // The program has shown that it follows the session, so the acts whose harm would have shown by
  // now are forgotten. Gives the rules that it has kept.
  std::vector<const Rule*> Survived();

  // The latest provocation that may explain the symptom, or null. `rule` is the one that the
  // symptom breaks by itself.
  const Provocation* Explain(Symptom symptom, const Rule& rule) const;
  // The cut in the packet that did `cause`, or null. Leaving that packet out removes both.
  const Provocation* CutIn(const Provocation& cause) const;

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

// The rules that a walk's own bytes and hang-ups test, for a target or a host.
std::set<const Rule*> ProvokedBy(const Walk& walk);

// The walk with that provocation left out. If this fails too, the provocation was innocent.
Walk Without(const Provocation& provocation, Walk walk);

}  // namespace pipecheck::conformance
