#include "conformance/ledger/timeline_ledger.h"

#include <algorithm>

#include <fmt/format.h>

#include "conformance/rules/rules.h"

namespace pipecheck::conformance {

void TimelineLedger::AddEvents(const std::string& entity, std::uint64_t threads,
                               std::uint64_t count) {
  const auto found = std::ranges::find(wanted_, entity, &Wanted::name);
  bursts_.push_back(found != wanted_.end() && found->guid);
  if (found == wanted_.end() || !found->guid) return;
  counted_.insert(*found->guid);
  recorded_ += threads * count;
  per_thread_ = count;
  arrived_before_ = arrived_;
  threads_.clear();
  threads_of_events_.clear();
  complete_since_.reset();
}

void TimelineLedger::OnDropped(std::uint64_t count) {
  if (bursts_.front()) dropped_ += count;
  bursts_.pop_front();
}

void TimelineLedger::OnDeactivate() {
  for (Wanted& wanted : wanted_) wanted.guid.reset();
  properties_.clear();
  counted_.clear();
  std::ranges::fill(bursts_, false);
  recorded_ = dropped_ = arrived_ = arrived_before_ = 0;
}

bool TimelineLedger::OnMessages(const TimelineMessages& messages, const Place& place) {
  const auto lacks = [](const Wanted& wanted) { return !wanted.guid; };
  const bool searching = std::ranges::any_of(wanted_, lacks);
  const std::uint64_t arrived = arrived_;
  for (const TimelineMessage& message : messages.messages) {
    if (const auto* label = std::get_if<Label>(&message)) {
      const auto matters = [&](const Wanted& wanted) {
        return wanted.name == label->text || wanted.type == label->text;
      };
      if (label->text == "name" || label->text == "type" || std::ranges::any_of(wanted_, matters))
        labels_[label->guid] = label->text;
    } else if (const auto* event = std::get_if<Event>(&message)) {
      if (arrived_ + dropped_ < recorded_) threads_of_events_[event->guid] = event->thread;
    } else if (const auto* link = std::get_if<Relationship>(&message)) {
      if (link->type == RelationshipType::kExecution && counted_.contains(link->head)) {
        ++arrived_;
        place_ = place;
        if (const auto owned = threads_of_events_.extract(link->tail))
          threads_.insert(owned.mapped());
      }
      if (link->type == RelationshipType::kLabel && searching)
        properties_.emplace(link->tail, *link);
    }
  }
  if (arrived_ + dropped_ > recorded_) {
    findings_.Fail(
        rules::kEventsAccounted,
        {fmt::format("{} events, less those dropped", recorded_),
         fmt::format("{} arrived, and it says that it dropped {}.", arrived_, dropped_), place});
  }
  for (Wanted& wanted : wanted_) {
    if (wanted.guid) continue;
    const std::set<Guid> typed = Having("type", wanted.type);
    for (const Guid entity : Having("name", wanted.name)) {
      if (!typed.contains(entity)) continue;
      wanted.guid = entity;
      wanted.came_before = true;
      findings_.Exercise(rules::kValuesLabel);
    }
  }
  return arrived_ > arrived;
}

// The older form has no attribute to tell the properties apart.
std::set<Guid> TimelineLedger::Having(const std::string& key, const std::string& value) const {
  const bool old_form = findings_.Failed(rules::kTimelineForm);
  std::set<Guid> entities;
  for (const auto& [guid, text] : labels_) {
    if (text != value) continue;
    for (auto [at, end] = properties_.equal_range(guid); at != end; ++at) {
      const auto attribute = labels_.find(at->second.attribute);
      if (old_form || (attribute != labels_.end() && attribute->second == key))
        entities.insert(at->second.head);
    }
  }
  return entities;
}

std::optional<Overdue> TimelineLedger::Lack(const TargetModel& model) const {
  if (!model.timeline().readable() || model.timeline().state() != TimelineFlow::State::kOn)
    return std::nullopt;
  for (const Wanted& wanted : wanted_) {
    if (wanted.guid) continue;
    return Overdue{wanted.came_before ? &rules::kActivationResends : &rules::kValuesLabel,
                   {fmt::format("an entity of the type {}, with its name of {} characters",
                                wanted.type, wanted.name.size()),
                    wanted.came_before ? "It was not declared again after 0/6." : "None came."}};
  }
  if (arrived_ + dropped_ >= recorded_) return std::nullopt;
  return Overdue{&rules::kEventsAccounted,
                 {fmt::format("{} events, less those dropped", recorded_),
                  fmt::format("{} arrived, and it says that it dropped {}.", arrived_, dropped_)}};
}

// A thread may get the id of one that has ended, so only one id for all of them is wrong.
void TimelineLedger::JudgeThreads() {
  const std::uint64_t arrived = arrived_ - std::exchange(arrived_before_, arrived_);
  if (per_thread_ < tolerance::kEventsOfAThread || arrived <= per_thread_ || threads_.empty())
    return;
  findings_.Exercise(rules::kThreadIds);
  if (threads_.size() > 1) return;
  findings_.Fail(
      rules::kThreadIds,
      {"an id for each thread of the burst",
       fmt::format("All {} events have the id {}.", arrived, *threads_.begin()), place_});
}

bool TimelineLedger::Settled(const TargetModel& model, const Moment& now) {
  if (Lack(model)) return false;
  if (recorded_ == 0) return true;
  // More than were recorded may still come.
  if (!complete_since_) complete_since_ = now.watched();
  findings_.Exercise(rules::kEventsAccounted);
  JudgeThreads();
  return now.watched() >= *complete_since_ + patience_(tolerance::kDrain);
}

}  // namespace pipecheck::conformance
