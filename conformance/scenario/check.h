// A check holds one expectation against a history. It has no I/O, and knows no time but that of
// the packets.
#pragma once

#include <memory>

#include "conformance/scenario/history.h"
#include "conformance/scenario/task.h"

namespace pipecheck::conformance::scenario {

// The part of a history that an expectation is about.
struct Scope {
  const History& history;
  Side program;
  std::uint32_t connection;
  std::size_t from;  // What lies before does not count.
  bool all_connections = false;
  std::size_t now = history.size();  // Where the expectation began.
};

class Check {
 public:
  enum class State : std::uint8_t {
    kNotYet,
    kTooLittle,  // The same, and so little has come that nothing can be said.
    kMet,
    kBroken,  // For good.
  };

  Check(const Expectation& expectation, const Scope& scope)
      : expectation_(expectation), scope_(scope) {}
  virtual ~Check() = default;

  // Takes in what the history has gained.
  State Read();

  // Sentences, if it can't be tested whatever comes. Valid after Read.
  virtual std::string WhyUntestable() const { return ""; }
  // Whether more packets could spoil it once it is met.
  virtual bool CanOvershoot() const { return expectation_.range.max.has_value(); }
  // What was expected, and what has come.
  virtual Breach Explain() const = 0;

 protected:
  // Gets all of the history, also what does not count.
  virtual void Take(const Seen& seen, std::size_t position) = 0;
  virtual State Judge() = 0;

  bool IsOnConnection(const Seen& seen) const {
    return scope_.all_connections || seen.place.connection == scope_.connection;
  }
  bool IsProgramsPacket(const Seen& seen) const {
    return seen.packet() != nullptr && seen.place.sender == scope_.program && IsOnConnection(seen);
  }
  // For an amount that only grows.
  State JudgeAmount(double amount) const;
  // Sentences, if no directory of the connection has had it.
  std::string WhyUnknown(const CounterName& name, const CounterTrail& trail) const;

  const Expectation& expectation_;
  Scope scope_;

 private:
  std::size_t next_ = 0;
};

// One for each file.
std::unique_ptr<Check> MakePacketCheck(const Expectation& expectation, const Scope& scope);
std::unique_ptr<Check> MakeValueCheck(const Expectation& expectation, const Scope& scope);
std::unique_ptr<Check> MakeEntityCheck(const Expectation& expectation, const Scope& scope);

// For any expectation but kAlive and kCommand.
std::unique_ptr<Check> MakeCheck(const Expectation& expectation, const Scope& scope);

}  // namespace pipecheck::conformance::scenario
