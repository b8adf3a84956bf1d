// The pace at which a host can be written to. A host may be as lazy as the specification allows, so
// no more is ever left unread than it has shown it can take.
#pragma once

#include "conformance/player/session_with_host.h"

namespace pipecheck::conformance {

// The walk has used up its time.
struct OutOfTime {};

class HostWriter {
 public:
  explicit HostWriter(CaseRun& run) : run_(run) {}

  // These give false if the host has stopped reading. Write throws OutOfTime inside a long packet.
  bool Write(SessionWithHost& session, ByteView bytes);
  bool AwaitRead(SessionWithHost& session);
  // The write so far ends inside a packet. False if there is no time for further cuts.
  bool AwaitPiece(SessionWithHost& session, Duration pause);

  // Waits as long as an answer may take. That is longer after a large packet, and the time for
  // which this process was held up does not count.
  bool Await(const Condition& condition);
  // The same, and longer while a command is still arriving. A closed connection ends the wait.
  bool AwaitCommands(SessionWithHost& session, const Condition& condition);

  Duration slowest() const { return slowest_; }
  bool reads_one_at_a_time() const { return slowest_ > tolerance::kOneAtATime; }
  // A lazy host gets the walk's budget. One that answers at once gets longer. Time in which a
  // busy machine holds either side up does not count.
  void StartBudget(Duration budget);
  // These throw OutOfTime.
  void BeginStep(std::size_t number);
  void CheckBudget() const;

 private:
  CaseRun& run_;
  const Patience& patience_ = run_.patience();
  std::size_t window_ = tolerance::kLeastRead + kHeaderSize;
  TimePoint busy_until_{};
  TimePoint deadline_ = TimePoint::max();
  TimePoint last_deadline_ = TimePoint::max();
  Duration slowest_{};
  Duration usual_wait_{};
  Duration spent_on_pieces_{};
  int prompt_reads_ = 0;  // In a row.
  bool reads_pieces_ = true;
  bool peeks_ = false;
};

}  // namespace pipecheck::conformance
