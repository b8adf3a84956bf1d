// What our own side has done on one connection. It tells what the program still owes us, and which
// rule it breaks if it now dies, hangs up or falls silent.
#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <string>

#include "conformance/rules/rule.h"
#include "pipecheck/wire/decoder.h"
#include "reference/trace/chunk.h"

namespace pipecheck::conformance {

struct Provocation {
  const Rule* rule = nullptr;
  std::string context{};  // What was done, as a sentence.
};

class Conduct {
 public:
  // `order` is a target's. Without it, our own first packet tells.
  Conduct(Side program, std::optional<ByteOrder> order);

  // One write. Empty bytes are a hang-up.
  void Add(ByteView bytes);
  // For an orderly close, which provokes only in the middle of a packet.
  void OnClose();

  // We have sent a valid acknowledgement, or valid metadata.
  bool greeted() const { return greeted_; }
  // The program may have misread something, or closed the connection for it.
  bool malformed() const { return malformed_; }
  // Any receiver agrees that the next byte would start a packet.
  bool between_packets() const { return framed_ && framer_.partial().empty(); }
  // Something was done beyond sending valid packets whole.
  bool unusual() const { return unusual_; }
  // Periodic selections since the greeting.
  std::size_t selections() const { return selections_; }

  // The latest unusual thing done, or failing that the latest ordinary one. The rule may be null.
  const Provocation& if_it_dies() const { return if_it_dies_; }
  const Provocation& if_it_fails() const { return if_it_fails_; }
  // The rules of all provocations so far.
  const std::set<const Rule*>& provoked() const { return provoked_; }

 private:
  void OnCommand(const Frame& frame, const Packet& packet, bool defective);
  void OnSelection(const PeriodicSelection& selection);
  void OnTargetPacket(const Frame& frame, bool defective);
  void OnUnfinished();
  void Provoke(const Rule& rule, const std::string& context) { Provoke(&rule, rule, context); }
  void Provoke(const Rule* death, const Rule& failure, const std::string& context);

  Side program_;
  Framer framer_;
  Decoder decoder_;
  bool greeted_ = false;
  bool malformed_ = false;
  bool framed_ = true;
  bool unusual_ = false;
  std::size_t selections_ = 0;
  std::chrono::microseconds periods_{};
  Provocation if_it_dies_;
  Provocation if_it_fails_;
  std::set<const Rule*> provoked_;
};

// What a host breaks if it does not acknowledge valid metadata.
const Rule& GreetingRule(ByteOrder order);

// All that a recording has us do on that connection.
Conduct ConductOf(const trace::Conversation& recording, std::uint32_t connection, Side program,
                  std::optional<ByteOrder> order);

}  // namespace pipecheck::conformance
