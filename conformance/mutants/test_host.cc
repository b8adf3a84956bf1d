#include "conformance/mutants/test_host.h"

#include <algorithm>

#include "conformance/player/adapter.h"

namespace pipecheck::conformance::mutants {

namespace {

Json DescribeMessage(const TimelineMessage& message) {
  if (const auto* label = std::get_if<Label>(&message)) {
    return {{"event", "label"}, {"guid", label->guid}, {"text", label->text}};
  }
  if (const auto* type = std::get_if<EventClass>(&message)) {
    return {{"event", "event_class"}, {"guid", type->guid}, {"name", type->name.value_or(0)}};
  }
  if (const auto* link = std::get_if<Relationship>(&message)) {
    return {{"event", "relationship"}, {"type", static_cast<int>(link->type)},
            {"guid", link->guid},      {"head", link->head},
            {"tail", link->tail},      {"attribute", link->attribute}};
  }
  if (const auto* event = std::get_if<Event>(&message)) {
    return {{"event", "event"},
            {"guid", event->guid},
            {"timestamp", event->timestamp},
            {"thread", event->thread}};
  }
  const auto* entity = std::get_if<Entity>(&message);
  return entity != nullptr ? Json{{"event", "entity"}, {"guid", entity->guid}}
                           : Json{{"event", "own"}};
}

}  // namespace

bool TestHost::Met(DefectKind kind) const {
  return std::ranges::count(defects_, kind, &Defect::kind) != 0;
}

bool TestHost::Malformed() const {
  return !std::ranges::all_of(defects_, IsTolerable, &Defect::kind);
}

void TestHost::Obey(const Packet& packet) {
  if (!session().acknowledged) {
    if (!std::holds_alternative<Metadata>(packet) || Malformed()) return HangUp();
    session().acknowledged = true;
    Send(Acknowledgement{});
  } else if (const auto* directory = std::get_if<CounterDirectory>(&packet)) {
    session().directory = *directory;
    if (capturing) Command();
  }
  if (capturing && world().adapter() != nullptr) Report(packet);
}

void TestHost::Command() {
  if (capturing) {
    Send(ActivateTimeline{});
    Send(PeriodicSelection{period_, session().directory.Uids()});
  } else {
    Send(DeactivateTimeline{});
    Send(PeriodicSelection{.empty = true});
  }
}

void TestHost::Work() {
  if (told_ && session().acknowledged) Command();
  if (&session() == &sessions().back()) told_ = false;
}

Json TestHost::Perform(const Json& request) {
  capturing = request["op"] == "capture";
  period_ = std::chrono::microseconds(request.value("period_us", period_.count()));
  told_ = true;
  return {{"ok", true}};
}

void TestHost::Report(const Packet& packet) {
  if (const auto* capture = std::get_if<PeriodicCapture>(&packet)) {
    ReportValues(capture->timestamp, capture->values);
  } else if (const auto* job = std::get_if<JobCapture>(&packet)) {
    ReportValues(job->timestamp, job->values);
  } else if (const auto* timeline = std::get_if<TimelineMessages>(&packet)) {
    for (const TimelineMessage& message : timeline->messages) Print(DescribeMessage(message));
  } else if (const auto* directory = std::get_if<CounterDirectory>(&packet)) {
    for (const CategoryRecord& category : directory->categories) {
      for (const CounterRecord& counter : category.counters) {
        Json line = DescribeCounter(*directory, category, counter);
        line["event"] = "counter";
        Print(std::move(line));
      }
    }
  }
}

void TestHost::ReportValues(std::uint64_t time, const std::vector<CounterValue>& values) {
  for (const auto& [uid, value] : values) {
    const CounterRecord* const counter = session().directory.Find(uid);
    if (counter == nullptr) continue;
    Print({{"event", "value"},
           {"name", counter->name},
           {"uid", uid},
           {"core", uid - counter->first_uid},
           {"timestamp", time},
           {"value", value}});
  }
}

}  // namespace pipecheck::conformance::mutants
