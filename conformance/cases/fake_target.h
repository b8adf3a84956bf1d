// The target that a host case plays. Unless a case says otherwise, it keeps every rule.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "conformance/cases/sample_target.h"
#include "conformance/cases/trial.h"
#include "conformance/rules/rules.h"
#include "pipecheck/wire/encoder.h"

namespace pipecheck::conformance {

class FakeTarget {
 public:
  FakeTarget(Trial& trial, Link& link, TargetPlan plan = {});
  // The connection stays open, and no longer matters.
  ~FakeTarget();
  FakeTarget(const FakeTarget&) = delete;
  FakeTarget& operator=(const FakeTarget&) = delete;

  Link& link() { return link_; }

  Bytes Encode(const Packet& packet);
  // Waits for the host to read it, so that it does not join the next by chance.
  void Send(const Packet& packet) { Send(Encode(packet)); }
  void Send(const Bytes& bytes);
  // Replaces how the bytes of a packet are sent.
  std::function<void(const Bytes&)> deliver;
  bool own_captures = false;  // The case sends all captures, and Serve none.

  void AwaitAcknowledgement(const Rule& rule = rules::kHostAcknowledges);
  void Handshake(const Rule& rule = rules::kHostAcknowledges);
  void SendDirectory(const CounterDirectory& directory);
  void SendDirectory() { SendDirectory(plan_.directory); }
  TimelineMessages SendTimeline();
  // Values of the selected counters, or else of the declared ones.
  std::vector<CounterValue> Values();
  PeriodicCapture SendCapture();
  std::vector<JobCapture> SendJobCaptures();

  // Answers the host's commands, and captures what it selects, for this long.
  void Serve(Duration duration);
  // The host has to read what was sent, and stay connected.
  void ExpectAccepted(const Rule& rule, Duration window = 60ms);

  // A whole session, in stages. Without a rule, each stage has its own at stake.
  void PlaySession(const Rule* rule = nullptr, const std::string& doing = "");

  bool acknowledged() const { return acknowledged_; }
  // The host's last commands of each kind, answered or not.
  const std::optional<PeriodicSelection>& asked() const { return asked_; }
  const Place& asked_at() const { return asked_at_; }
  bool has_selected() const { return has_selected_; }  // Even if it has stopped since.
  std::optional<bool> timeline_asked() const { return timeline_asked_; }
  bool capturing() const { return !selection_.Stops(); }
  std::uint64_t Timestamp() const;

 private:
  static constexpr std::size_t kMaxCommands = 10'000;

  void OnCommand(const Packet& command, const Place& place);
  void Answer(const Packet& command);
  std::vector<Uid> Declared(std::vector<Uid> uids) const;

  Trial& trial_;
  Link& link_;
  TargetPlan plan_;
  Encoder encoder_;
  std::deque<Packet> commands_;
  std::size_t waiting_bytes_ = 0;
  bool acknowledged_ = false;
  std::optional<PeriodicSelection> asked_;
  Place asked_at_;
  bool has_selected_ = false;
  std::optional<bool> timeline_asked_;
  bool timeline_on_ = true;
  std::optional<TimelineMessages> timeline_;
  PeriodicSelection selection_;
  JobSelection job_;
  TimePoint next_capture_{};
  std::uint32_t values_ = 0;
  bool host_reads_ = true;
};

// A session with nothing special about it.
void PlayPlainSession(Trial& trial);

// Puts `rule` at stake for a session that differs from the plain one in what `doing` says.
void StakeVariant(Trial& trial, const Rule& rule, const std::string& doing);
void PlayVariant(Trial& trial, const Rule& rule, const std::string& doing, TargetPlan plan);

// A further connection. If the host takes none, `rule` is broken and the case ends.
Link& ConnectAgain(Trial& trial, const Rule& rule);

// Two targets are connected, and the second is acknowledged.
void PlayTwoHandshakes(Trial& trial);

}  // namespace pipecheck::conformance
