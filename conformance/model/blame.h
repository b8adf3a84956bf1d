// Decides which rule a program breaks when it dies, hangs up, falls silent or sends nonsense. It
// goes by the unusual things that our own side has done on the connection: its provocations.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "conformance/model/walk.h"
#include "conformance/monitor/declared_counters.h"
#include "conformance/rules/rule.h"
#include "pipecheck/wire/decoder.h"

namespace pipecheck::conformance {

enum class Symptom : std::uint8_t { kDeath, kHangUp, kSilence, kBytes };

// What can be done to a target. blame.cc has one table of the rules for each.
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
  kOnHost,  // Anything that is done to a host.
};

struct Provocation {
  Act act = Act::kOnHost;
  const Rule* death = nullptr;
  const Rule* hang_up = nullptr;    // Null if the program may close the connection.
  const Rule* failure = nullptr;    // For a silence, or for bytes that the act explains.
  std::string context{};            // What was done, as a sentence.
  std::set<std::uint32_t> steps{};  // The numbers of all steps that have done it.
  std::map<Bytes, Bytes> plain{};   // For each selection that did it, one that does not.
};

class Blame {
 public:
  // `order` is a target's. Without it, our own first packet tells.
  Blame(Side program, std::optional<ByteOrder> order, const DeclaredCounters* declared = nullptr);

  void set_step(std::uint32_t number) { step_ = number; }
  void OnWrite(ByteView bytes);
  // `orderly` if all that the program had sent was read first.
  void OnHangUp(bool orderly);
  // For what the bytes do not show.
  void Provoke(Act act, std::string context);
  // The program has shown that it follows the session, so the acts whose harm would have shown by
  // now are forgotten. Gives the rules that it has kept.
  std::vector<const Rule*> Survived();

  // The latest provocation that may explain the symptom, or null. `rule` is the one that the
  // symptom breaks by itself.
  const Provocation* Explain(Symptom symptom, const Rule& rule) const;

  // We have sent a valid acknowledgement, or valid metadata.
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
  void OnTargetPacket(const Frame& frame, bool defective);
  void OnUnfinished();
  void ProvokeHost(const Rule& rule, std::string context, bool unusual);

  Side program_;
  const DeclaredCounters* declared_;
  Framer framer_;
  Decoder decoder_;
  std::uint32_t step_ = 0;
  bool greeted_ = false;
  bool malformed_ = false;
  bool framed_ = true;
  bool unusual_ = false;
  bool long_period_ = false;
  std::vector<Provocation> provocations_;  // The latest is last.
  std::set<const Rule*> provoked_;
};

// What a host breaks if it does not acknowledge valid metadata.
const Rule& GreetingRule(ByteOrder order);

// All that a walk's own bytes and hang-ups do on its first connection.
Blame BlameFor(const Walk& walk);

// The walk with that provocation left out. If this fails too, the provocation was innocent.
Walk Without(const Provocation& provocation, Walk walk);

}  // namespace pipecheck::conformance
