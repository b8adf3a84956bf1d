#include "conformance/mutants/test_target.h"

#include <algorithm>

namespace pipecheck::conformance::mutants {

TestTarget::TestTarget(World& world) : Peer(world, Side::kTarget) {
  metadata = {.pid = 4321,
              .info = "pipecheck",
              .software_version = "test target",
              .process_name = "pipecheck-mutant",
              .versions = FullVersionTable()};
  values = {{3, 700'000}};
}

CounterDirectory TestTarget::UsualDirectory() {
  using enum CounterClass;
  using enum Interpolation;
  return {.devices = {{1, 2, "npu"}},
          .sets = {{1, 4, "pmu"}},
          .categories = {{"Work",
                          {{0, 0, 0, 0, kDelta, kStep, 1, "Jobs", "Jobs run"},
                           {3, 3, 0, 0, kAbsolute, kLinear, 2, "Queue", "In use", "bytes"},
                           {5, 6, 1, 0, kDelta, kLinear, 1, "Cycles", "On each core"},
                           {9, 9, 0, 1, kDelta, kLinear, 1, "Stalls", "Waits"},
                           {12, 12, 0, 0, kDelta, kLinear, 1, "Faults", "Retries"}}}}};
}

void TestTarget::Unlist(std::initializer_list<PacketType> types) {
  std::erase_if(metadata.versions,
                [&](const PacketVersion& entry) { return std::ranges::count(types, entry.type); });
}

std::vector<Uid> TestTarget::Tidy(const std::vector<Uid>& uids) const {
  const std::vector<Uid> declared = directory.Uids();
  std::vector<Uid> kept;
  for (const Uid uid : uids) {
    if (std::ranges::binary_search(declared, uid) && std::ranges::count(kept, uid) == 0) {
      kept.push_back(uid);
    }
  }
  return kept;
}

void TestTarget::Obey(const Packet& packet) {
  const bool has_timeline = metadata.Lists(PacketType::kTimelineDirectory);
  if (!session().acknowledged) {
    if (!std::holds_alternative<Acknowledgement>(packet)) return;
    session().acknowledged = true;
    Send(directory);
    if (has_timeline && starts_with_timeline) StartTimeline();
  } else if (const auto* periodic = std::get_if<PeriodicSelection>(&packet)) {
    Select(*periodic);
  } else if (const auto* asked = std::get_if<JobSelection>(&packet)) {
    job = {asked->object_id, Tidy(asked->uids), asked->empty};
    if (metadata.Lists(PacketType::kJobSelection)) Send(job);
  } else if (std::holds_alternative<DirectoryRequest>(packet)) {
    Send(directory);
    if (has_timeline) Send(timeline_directory);
  } else if (std::holds_alternative<ActivateTimeline>(packet)) {
    if (has_timeline && !timeline_on) StartTimeline();
  } else if (std::holds_alternative<DeactivateTimeline>(packet)) {
    timeline_on = false;
  }
}

void TestTarget::Select(const PeriodicSelection& asked) {
  selection = {asked.period, asked.uids};
  if (tidy_selection && !asked.Stops()) {
    tidy_selection(selection.uids);
  } else {
    selection.uids = Tidy(asked.uids);
  }
  if (asked.period > 0us) selection.period = std::max(asked.period, minimum_period);
  next_capture = Now() + selection.period;
  Send(selection);
}

std::vector<CounterValue> TestTarget::Sample(const std::vector<Uid>& uids) {
  std::vector<CounterValue> sample;
  for (const Uid uid : uids) {
    sample.push_back(
        {uid, static_cast<std::uint32_t>(std::min<std::uint64_t>(values[uid], UINT32_MAX))});
    if (values[uid] == 0) continue;
    const CounterRecord* const record = directory.Find(uid);
    if (record != nullptr && record->counter_class == CounterClass::kDelta)
      values[uid] -= sample.back().value;
  }
  return sample;
}

void TestTarget::Capture() { Send(PeriodicCapture{Timestamp(), Sample(selection.uids)}); }

void TestTarget::StartTimeline() {
  timeline_on = true;
  Send(timeline_directory);
  Send(timeline.WellKnown());
  Send(timeline.Structure());
}

void TestTarget::Work() {
  if (std::exchange(introduced_, session().opened) != session().opened) {
    selection = {};
    job = {};
    timeline_on = false;
    Send(metadata);
  }
  // While the host lags, nothing new is recorded.
  if (session().unsent.size() > std::size_t{32} << 10) {
    if (!burst_entity_.empty() && !waits_for_room && Now() > session().last_flushed + 50ms)
      DropBurst();
    return;
  }
  if (!selection.Stops() && Now() >= next_capture) {
    next_capture = std::max(next_capture + selection.period, Now());
    Capture();
  }
  if (!burst_entity_.empty()) {
    SendBurst();
  } else if (timeline_on && Now() >= next_inference_) {
    next_inference_ = Now() + inference_interval;
    Send(timeline.Inference(Timestamp()));
  }
}

}  // namespace pipecheck::conformance::mutants
