// A small correct target, with its insides open to the test peers that change it.

#pragma once

#include "conformance/mutants/peer.h"
#include "conformance/mutants/test_timeline.h"

namespace pipecheck::conformance::mutants {

class TestTarget final : public Peer {
 public:
  explicit TestTarget(World& world);
  static CounterDirectory UsualDirectory();

  void Obey(const Packet& packet) override;
  void Unlist(std::initializer_list<PacketType> types);
  // The declared ones, once each.
  std::vector<Uid> Tidy(const std::vector<Uid>& uids) const;
  std::vector<CounterValue> Sample(const std::vector<Uid>& uids);
  void Capture();
  void StartTimeline();
  std::uint64_t Timestamp() { return world().RawNow().count(); }
  // One of the counters that it has from the start.
  CounterRecord& counter(std::size_t index) { return directory.categories[0].counters.at(index); }

  Metadata metadata;
  CounterDirectory directory = UsualDirectory();
  TimelineDirectory timeline_directory = StandardTimelineDirectory();
  TestTimeline timeline;
  std::chrono::microseconds minimum_period = 10ms;
  Duration inference_interval = 25ms;
  Hook<std::vector<Uid>> tidy_selection;  // In place of Tidy, unless the selection is a stop.
  bool reconnects = false;
  bool starts_with_timeline = true;

  std::map<Uid, std::uint64_t> values;
  PeriodicSelection selection;
  JobSelection job;
  TimePoint next_capture{};
  bool timeline_on = false;
  bool waits_for_room = false;    // Otherwise it drops the events of a burst that do not fit.
  std::uint64_t events_owed = 0;  // To the adapter's last burst.

 private:
  bool WantsAnother() override {
    if (sessions().empty() && !burst_entity_.empty()) DropBurst();
    return sessions().empty() && (reconnects || !introduced_);
  }
  void Work() override;
  Json Features() override {
    return {"counters", "devices", "sets", "jobs", "timeline", "late_counters"};
  }
  Json Perform(const Json& request) override;

  void Select(const PeriodicSelection& asked);
  void AddCounter(const Json& request);
  Uid UidOf(const Json& request) const;
  void SendBurst();
  void DropBurst();

  std::optional<TimePoint> introduced_;  // When the session that has had its metadata was opened.
  TimePoint next_inference_{};
  Uid next_uid_ = 100;
  std::string burst_entity_;
};

}  // namespace pipecheck::conformance::mutants
