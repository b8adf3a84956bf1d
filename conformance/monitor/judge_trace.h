// Judges a recording with the monitor.
#pragma once

#include <memory>
#include <vector>

#include "conformance/rules/rule.h"
#include "pipecheck/wire/bytes.h"
#include "reports/verdict/outcome.h"

namespace pipecheck::conformance {

// The rules of `side` that bytes alone can break.
std::vector<const Rule*> RecordingRules(Side side);

// Streams a recording, in either direction or both. A metadata packet that differs
// from the one before starts a new session. Memory does not grow with the bytes fed.
class TraceJudge {
 public:
  enum class Order : std::uint8_t {
    kInterleaved,  // Pieces are fed in the order in which they happened.
    kHostFirst,    // That order is unknown: all of the host's bytes are fed, then the target's.
  };

  explicit TraceJudge(Order order);
  ~TraceJudge();

  void Feed(Side sender, ByteView bytes, std::uint32_t connection = 0);
  // If more of the target's bytes follow its own hang-up, they are a new conversation.
  void HangUp(Side sender, std::uint32_t connection);
  // See Monitor::EndRun.
  void EndRun(std::uint32_t connection);
  // The outcome has the case id "trace".
  reports::Outcome Finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace pipecheck::conformance
