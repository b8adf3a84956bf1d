// The test target's end of the adapter protocol.

#include <algorithm>

#include "conformance/mutants/test_target.h"

namespace pipecheck::conformance::mutants {
namespace {

template <class Record>
const Record* FindOwner(const std::vector<Record>& records, const Json& request, const char* key) {
  const auto found = std::ranges::find(records, request.value(key, ""), &Record::name);
  return found == records.end() ? nullptr : &*found;
}

}  // namespace

Json TestTarget::Perform(const Json& request) {
  const std::string op = request["op"];
  if (op == "add_device") {
    directory.devices.push_back({next_uid_++, request["cores"], request["name"]});
  } else if (op == "add_set") {
    directory.sets.push_back({next_uid_++, request["count"], request["name"]});
  } else if (op == "add_counter") {
    AddCounter(request);
    if (!sessions().empty() && session().acknowledged) Send(directory);
  } else if (op == "count") {
    values[UidOf(request)] += request["value"].get<std::uint32_t>();
  } else if (op == "set") {
    values[UidOf(request)] = request["value"];
  } else if (op == "job") {
    if (!sessions().empty() && !job.uids.empty() &&
        request["object_id"] == std::to_string(job.object_id))
      Send(JobCapture{request["phase"] == "before" ? JobPhase::kBefore : JobPhase::kAfter,
                      Timestamp(), job.object_id, Sample(job.uids)});
  } else if (op == "add_entity") {
    const TimelineMessages entity = timeline.AddEntity(request["name"], request["type"]);
    if (timeline_on && !sessions().empty()) Send(entity);
  } else if (op == "events") {
    burst_entity_ = request["entity"];
    events_owed = request["threads"].get<std::uint64_t>() * request["count"].get<std::uint64_t>();
    return {};
  }
  return {{"ok", true}};
}

void TestTarget::AddCounter(const Json& request) {
  const DeviceRecord* const device = FindOwner(directory.devices, request, "device");
  const SetRecord* const set = FindOwner(directory.sets, request, "set");
  const Uid first = next_uid_;
  next_uid_ += device != nullptr ? device->cores : 1;
  if (directory.categories.empty() ||
      directory.categories.back().name != request["category"].get<std::string>()) {
    const auto category = std::ranges::find(
        directory.categories, request["category"].get<std::string>(), &CategoryRecord::name);
    if (category == directory.categories.end()) {
      directory.categories.push_back({request["category"]});
    } else {
      std::swap(*category, directory.categories.back());
    }
  }
  directory.categories.back().counters.push_back(
      {first, static_cast<Uid>(next_uid_ - 1), device != nullptr ? device->uid : Uid{},
       set != nullptr ? set->uid : Uid{},
       request["class"] == "delta" ? CounterClass::kDelta : CounterClass::kAbsolute,
       request["interpolation"] == "linear" ? Interpolation::kLinear : Interpolation::kStep,
       request["multiplier"], request["name"], request["description"], request["units"]});
}

Uid TestTarget::UidOf(const Json& request) const {
  const auto& counters = FindOwner(directory.categories, request, "category")->counters;
  return FindOwner(counters, request, "name")->first_uid + request["core"].get<Uid>();
}

void TestTarget::DropBurst() {
  burst_entity_.clear();
  Print({{"ok", true}, {"dropped", std::exchange(events_owed, 0)}});
}

void TestTarget::SendBurst() {
  constexpr std::uint64_t kEventsPerPacket = 40;
  for (int packets = 0; packets < 12 && events_owed > 0; ++packets) {
    const std::uint64_t count = std::min(events_owed, kEventsPerPacket);
    events_owed -= count;
    TimelineMessages events = timeline.Events(burst_entity_, count, Timestamp());
    for (TimelineMessage& message : events.messages) {
      if (auto* event = std::get_if<Event>(&message))
        event->thread += events_owed / kEventsPerPacket % 4;
    }
    Send(events);
  }
  if (events_owed > 0) return;
  burst_entity_.clear();
  Print({{"ok", true}, {"dropped", 0}});
}

}  // namespace pipecheck::conformance::mutants
