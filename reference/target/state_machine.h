// The target's states, with every transition in one table.
#pragma once

#include <array>
#include <cstdint>

#include "pipecheck/target/state.h"

namespace pipecheck::target {

enum class Trigger : std::uint8_t { kStart, kConnect, kAcknowledge, kDisconnect };

struct Transition {
  State from;
  Trigger trigger;
  State to;
};

inline constexpr std::array kTransitions = {
    Transition{State::kUninitialised, Trigger::kStart, State::kNotConnected},
    Transition{State::kNotConnected, Trigger::kConnect, State::kWaitingForAck},
    Transition{State::kWaitingForAck, Trigger::kAcknowledge, State::kActive},
    Transition{State::kUninitialised, Trigger::kDisconnect, State::kNotConnected},
    Transition{State::kWaitingForAck, Trigger::kDisconnect, State::kNotConnected},
    Transition{State::kActive, Trigger::kDisconnect, State::kNotConnected},
};

class StateMachine {
 public:
  State state() const { return state_; }

  // False, and nothing changes, if the table has no such transition.
  bool Fire(Trigger trigger) {
    for (const Transition& transition : kTransitions) {
      if (transition.from == state_ && transition.trigger == trigger) {
        state_ = transition.to;
        return true;
      }
    }
    return false;
  }

 private:
  State state_ = State::kUninitialised;
};

}  // namespace pipecheck::target
