// The replies that a target owes, in the order of their commands.
#pragma once

#include <deque>
#include <optional>

#include "conformance/model/moment.h"
#include "pipecheck/wire/packet_type.h"

namespace pipecheck::conformance {

class OwedReplies {
 public:
  struct Reply {
    PacketType type;
    const Rule* rule;  // It is broken if the reply never comes.
    std::optional<Place> command{};
    Moment asked{};
    Duration allowance{};   // Some targets answer only between two samples, which has its own rule.
    bool timed = true;      // It should come within a second.
    std::string context{};  // Its command, as a sentence.
    std::optional<TimePoint> overtaken{};  // By the reply to a later command.
    bool came_early = false;
  };

  OwedReplies(Findings& findings, const Patience& patience)
      : findings_(findings), patience_(patience) {}

  void Add(Reply reply);
  // Gives the reply that this packet is. Nothing if none of its type was owed.
  std::optional<Reply> Take(PacketType type, const Place& place, const Moment& now);
  std::optional<Overdue> Check(const Moment& now);
  void Forget(PacketType type);

  std::uint64_t taken() const { return taken_; }
  bool Has(PacketType type) const;
  // Whether the next step has to wait. It does not wait long for the first echo of 0/5, which
  // many targets never send, unless it is the last step.
  bool Holds(const Moment& now, Care care) const;

 private:
  Findings& findings_;
  const Patience& patience_;
  std::deque<Reply> owed_;
  std::deque<Reply> timeline_owed_;  // Timeline packets may pass through buffers of their own.
  TimePoint last_reply_{};
  std::uint64_t taken_ = 0;
  bool echoes_jobs_ = false;
  bool ignores_jobs_ = false;
};

}  // namespace pipecheck::conformance
