// Holds what a host's adapter reports against what its targets have sent. A line does not say which
// target it is about, so all sessions share one ledger.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "conformance/ledger/adapter_lines.h"
#include "conformance/model/moment.h"
#include "pipecheck/wire/packet.h"

namespace pipecheck::conformance {

class HostLedger {
 public:
  HostLedger(Findings& findings, std::set<std::string> features)
      : findings_(findings), features_(std::move(features)) {}

  // What is not `owed` may be reported, but need not be.
  void OnSent(const Packet& packet, const Place& place, bool owed);
  void OnReport(const Json& line);
  // The host may have dropped this connection, with all that it had not reported yet.
  void Excuse(std::uint32_t connection);
  // The connection has ended, though lines may still be owed for it.
  void Close(std::uint32_t connection) { counters_.erase(connection); }
  // The values of the sample with this time may be reported in any way.
  void Overlook(std::uint64_t time) { overlooked_.insert(std::to_string(time)); }
  // A malformed session may be reported as anything.
  void Distrust() { distrusted_ = true; }

  bool Owes() const { return !owed_.empty(); }
  // Counts the lines that were owed and have come.
  std::uint64_t paid() const { return paid_; }
  // The first line that is wrong, if there was one.
  const std::optional<Overdue>& wrong() const { return wrong_; }
  // The oldest line that is owed.
  Overdue Missing() const;

 private:
  // The kind of a line, and then its fields as text.
  using Line = std::vector<std::string>;
  struct Entry {
    Line line;
    Place place;
  };

  void Expect(Line line, const Place& place, bool owed);
  void ExpectValues(std::uint64_t time, const std::vector<CounterValue>& values, const Place& place,
                    bool owed);
  void OnDirectory(const CounterDirectory& directory, const Place& place, bool owed);
  void CheckOrder(std::uint64_t serial);
  Overdue Explain(const Line& reported) const;

  Findings& findings_;
  std::set<std::string> features_;
  // For each connection, the latest directory's counter names by their first uid.
  std::map<std::uint32_t, std::map<Uid, std::string>> counters_;
  std::map<std::uint64_t, Entry> owed_;  // In the order of sending.
  std::unordered_map<std::string, std::deque<std::uint64_t>> serials_;
  std::set<std::uint64_t> owed_messages_;
  std::unordered_map<std::string, std::int64_t> allowed_;  // How often each may still come.
  std::set<std::string> overlooked_;
  std::optional<Overdue> wrong_;
  Line stray_;  // The latest that was let off.
  std::uint64_t next_serial_ = 0;
  std::uint64_t paid_ = 0;
  bool distrusted_ = false;
};

}  // namespace pipecheck::conformance
