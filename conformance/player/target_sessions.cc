#include "conformance/player/target_sessions.h"

#include <algorithm>

#include "reference/wire/encoder.h"

namespace pipecheck::conformance {

SessionWithTarget& TargetSessions::Open(MonitoredConnection& connection) {
  SessionWithTarget& session = sessions_.emplace_back(SessionWithTarget{connection, Now()});
  session.model.emplace(run_.findings(), connection.monitor(), run_.patience(), Now());
  connection.on_own_packet = [this, &session](const Packet& packet, const Place& place) {
    session.model->OnCommand(packet, place, Now());
    on_command(session, packet);
  };
  connection.monitor().set_copies_messages(run_.subject().adapter() != nullptr);
  connection.on_packet = [this, &session](const Packet& packet, const Place& place) {
    const std::uint64_t replies = session.model->replies();
    session.model->OnPacket(packet, place, Now());
    // What we have asked for is no flood.
    if (session.model->replies() != replies) run_.AllowBytes(place.length);
    on_packet(session, packet, place);
  };
  return session;
}

SessionWithTarget* TargetSessions::Next(Duration timeout) {
  MonitoredConnection* const connection = run_.Connect(timeout);
  return connection != nullptr ? &Open(*connection) : nullptr;
}

void TargetSessions::ServeOthers(bool takes_new_ones) {
  constexpr std::size_t kMostOthers = 64;
  constexpr Duration kLookInterval = 20ms;
  // Until then, the walk can still take it over.
  constexpr Duration kUnacknowledged = 50ms;
  if (takes_new_ones && run_.Now() >= next_look_ && others_.size() < kMostOthers &&
      run_.subject().observable().fresh) {
    next_look_ = run_.Now() + kLookInterval;
    if (MonitoredConnection* const connection = run_.Connect({})) {
      connection->vital = false;
      others_.push_back(&Open(*connection));
    }
  }
  for (SessionWithTarget* other : others_) {
    const std::optional<ByteOrder> order = other->connection.monitor().order();
    if (!other->model->metadata() || other->model->acknowledged() || !order ||
        run_.Now() < other->opened.real + kUnacknowledged)
      continue;
    const Bytes acknowledgement = Encoder(*order).Encode(Acknowledgement{});
    other->blame.emplace(*order, &other->connection.monitor().declared()).OnWrite(acknowledgement);
    other->connection.Write(acknowledgement);
  }
}

SessionWithTarget* TargetSessions::TakeOther(bool only_unacknowledged) {
  const auto open = std::ranges::find_if(
      others_, [](const SessionWithTarget* other) { return other->connection.open(); });
  if (open == others_.end() || (only_unacknowledged && (*open)->model->acknowledged()))
    return nullptr;
  SessionWithTarget* const taken = *open;
  others_.erase(open);
  return taken;
}

Moment TargetSessions::Now() const {
  const TimePoint now = run_.Now();
  const Duration away =
      stalled_at_ ? away_before_stall_ + (now - *stalled_at_) : run_.AwayUntil(now) + stall_total_;
  return {now, away, run_.lateness()};
}

void TargetSessions::BeginStall() {
  const Moment now = Now();
  away_before_stall_ = now.away;
  stalled_at_ = now.real;
}

void TargetSessions::EndStall() {
  const Moment now = Now();
  stall_total_ = now.away - run_.AwayUntil(now.real);
  stalled_at_.reset();
}

}  // namespace pipecheck::conformance
