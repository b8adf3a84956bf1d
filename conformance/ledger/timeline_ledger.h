// The entities and events that a target has been told to record, and which of them have arrived.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "conformance/model/target_model.h"

namespace pipecheck::conformance {

class TimelineLedger {
 public:
  TimelineLedger(Findings& findings, const Patience& patience)
      : findings_(findings), patience_(patience) {}

  void AddEntity(std::string name, std::string type) {
    wanted_.push_back({std::move(name), std::move(type)});
  }
  void AddEvents(const std::string& entity, std::uint64_t threads, std::uint64_t count);
  // Answers the oldest burst.
  void OnDropped(std::uint64_t count);
  // The entities are owed again once the timeline is on.
  void OnDeactivate();
  // True if they hold something that was owed.
  bool OnMessages(const TimelineMessages& messages, const Place& place);

  // Its name, if it has been declared since the timeline was switched on.
  std::optional<std::string> latest_entity() const {
    if (wanted_.empty() || !wanted_.back().guid) return std::nullopt;
    return wanted_.back().name;
  }
  std::uint64_t dropped() const { return dropped_; }

  bool Settled(const TargetModel& model, const Moment& now);
  // What is still owed, if anything.
  std::optional<Overdue> Lack(const TargetModel& model) const;

 private:
  struct Wanted {
    std::string name;
    std::string type;
    std::optional<Guid> guid{};  // Since the timeline was last switched on.
    bool came_before = false;
  };

  void JudgeThreads();
  std::set<Guid> Having(const std::string& key, const std::string& value) const;

  Findings& findings_;
  const Patience& patience_;
  std::vector<Wanted> wanted_;
  std::map<Guid, std::string> labels_;
  std::multimap<Guid, Relationship> properties_;  // By their value's label.
  std::set<Guid> counted_;
  std::deque<bool> bursts_;  // Whether each that has no answer yet is counted.
  std::uint64_t recorded_ = 0;
  std::uint64_t dropped_ = 0;
  std::uint64_t arrived_ = 0;
  std::optional<TimePoint> complete_since_;
  // Of the latest burst.
  std::uint64_t per_thread_ = 0;
  std::uint64_t arrived_before_ = 0;
  std::unordered_map<Guid, std::uint64_t> threads_of_events_;
  std::set<std::uint64_t> threads_;
  Place place_;
};

}  // namespace pipecheck::conformance
