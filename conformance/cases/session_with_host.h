// One connection of a host's walk, and the pace at which the host can be written to. A host may be
// as lazy as the specification allows, so no more is ever left unread than it has shown it can
// take.
#pragma once

#include <deque>
#include <optional>

#include "conformance/cases/case_run.h"
#include "conformance/model/fake_target.h"
#include "conformance/model/host_model.h"

namespace pipecheck::conformance {

struct SessionWithHost {
  MonitoredConnection* connection = nullptr;  // Null once the connection is over.
  std::uint32_t number = 0;
  std::optional<FakeTarget> target{};  // A recording has none.
  HostModel model{};
  TimePoint opened{};
  std::size_t others = 0;  // How many were open when it connected,
  std::size_t recent = 0;  // and how many had ended so lately that the host may still count them.
  Bytes greeting{};        // All that it has sent before the acknowledgement.
  Bytes heard{};           // The host's first bytes, if they are not judged.
  Bytes parked{};          // The rest of an unfinished packet.
  std::deque<Bytes> answers{};
  std::optional<TimePoint> asked{};  // Since when commands have waited.
  std::size_t unread = 0;
  bool greeted = false;
  bool busy = false;  // The walk is writing to it, so no answer may come between.
  bool stalled = false;
  bool may_drop = false;  // It has stalled, so the host may have given up on it.
  bool excused = false;
  bool large = false;  // It has sent a packet that may be over the host's limit.

  bool open() const { return connection != nullptr && connection->open(); }
  // The host has closed it before the acknowledgement. That is judged once the metadata is sent.
  bool turned_away() const {
    return connection != nullptr && connection->dropped() && !model.acknowledged() && !excused;
  }
};

// The walk has used up its time.
struct OutOfTime {};

class HostWriter {
 public:
  HostWriter(CaseRun& run, const Patience& patience) : run_(run), patience_(patience) {}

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

  // How many more plain targets the host acknowledges at once, up to `count`. They leave again.
  std::size_t RoomFor(std::size_t count);

  Duration slowest() const { return slowest_; }
  bool lazy() const { return slowest_ > 300ms; }
  // A lazy host gets the walk's budget. One that answers at once gets longer. Time in which a
  // busy machine holds either side up does not count.
  void StartBudget(Duration budget);
  // These throw OutOfTime.
  void BeginStep(std::size_t number);
  void CheckBudget() const;

 private:
  CaseRun& run_;
  const Patience& patience_;
  std::size_t window_ = 4096 + kHeaderSize;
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
