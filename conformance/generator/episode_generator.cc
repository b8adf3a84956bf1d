#include "conformance/generator/episode_generator.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "conformance/walk/requests.h"

namespace pipecheck::conformance {

namespace {

using requests::Counter;

constexpr std::chrono::microseconds kShortestUsual = 10ms;
constexpr int kCores = 3;

// One for each value of the dimension "counter" but the last.
const std::vector<Counter>& Counters() {
  static const std::vector<Counter> kCounters{
      {.name = "Plain", .multiplier = 0.25},
      {"Level", CounterClass::kAbsolute},
      {.name = "Cycles", .device = "pipecheck_npu"},
      {.name = "In a set", .set = "pipecheck_pmu"},
      {.name = "Plain", .category = "Pipecheck_2"},
      {.name = "Heat", .counter_class = CounterClass::kAbsolute, .device = "pipecheck_npu"}};
  return kCounters;
}

// Its set has room for only one of the two.
const Counter& Rival() {
  static const Counter kRival{.name = "Rival", .set = "pipecheck_pmu"};
  return kRival;
}

class EpisodeWriter {
 public:
  explicit EpisodeWriter(WalkBuilder& walk) : walk_(walk) {}

  void Begin() {
    if (walk_.Supports("devices"))
      walk_.Request(requests::AddDevice("pipecheck_npu", kCores), Wait::kReplies);
    if (walk_.Supports("sets")) walk_.Request(requests::AddSet("pipecheck_pmu", 1), Wait::kReplies);
    for (const Counter& counter : Counters()) {
      if (walk_.Supports("counters") && (counter.device.empty() || walk_.Supports("devices")) &&
          (counter.set.empty() || walk_.Supports("sets")))
        walk_.Request(requests::AddCounter(counter), Wait::kReplies);
    }
    if (walk_.Supports("counters") && walk_.Supports("sets"))
      walk_.Request(requests::AddCounter(Rival()), Wait::kReplies);
    walk_.Acknowledge();
    walk_.StartTimeline();
    if (Records()) walk_.Request(requests::AddEntity("Burst", "pipecheck_burst"));
  }

  // It leaves as much behind as a session can.
  void EndFirstSession() {
    row_ = Row(EpisodeTable());
    row_.Set("counter", Counters().size());
    row_.Set("selection", 3);
    row_.Set("amount", 1);
    Fit();
    SetUp();
    Change();
    Reconnect();
  }

  void Play(const Row& row) {
    row_ = row;
    Fit();
    Change();  // While the last episode's selection holds.
    SetUp();
    BeginDisturbance();
    Work();
    if (row_.Is("session", "broken-off")) {
      if (row_.Is("disturbance", "cut")) BeginACommand();
      Reconnect();
      SetUp();
      Work();
    } else if (row_.Is("disturbance", "stall")) {
      walk_.Do(ResumeStep{});
      stalled_ = false;
    }
    walk_.Pause(0s);
    Change();
    RunJobs();
    walk_.Pause(0s);
    walk_.EndEpisode(row_.Words());
  }

 private:
  bool Records() const { return walk_.Supports("timeline") && walk_.facts().has_timeline; }

  // Among the target's own counters, for one without an adapter.
  std::vector<Uid> OwnUids(const Counter& like) const {
    for (const CategoryRecord& category : walk_.facts().directory->categories) {
      for (const CounterRecord& each : category.counters) {
        if (each.counter_class != like.counter_class || (each.device == 0) != like.device.empty() ||
            (each.set == 0) != like.set.empty() || like.category != Counter{}.category)
          continue;
        return each.first_uid == each.last_uid || each.set != 0
                   ? std::vector{each.first_uid}
                   : std::vector{each.first_uid, each.last_uid};
      }
    }
    return {};
  }

  // Forgoes what this target can't do, and finds the counters.
  void Fit() {
    counters_.clear();
    uids_.clear();
    for (std::size_t i = 0; i < Counters().size(); ++i) {
      if (row_["counter"] != i && !row_.Is("counter", "all")) continue;
      const std::vector<Uid> ours = requests::UidsOf(*walk_.facts().directory, Counters()[i]);
      if (!ours.empty()) counters_.push_back(&Counters()[i]);
      std::ranges::copy(walk_.Supports("counters") ? ours : OwnUids(Counters()[i]),
                        std::back_inserter(uids_));
    }
    if (uids_.empty()) {
      row_.Forgo("counter");
      uids_ = walk_.Uids(1);
    }
    const bool jobs = walk_.Obeys(PacketType::kJobSelection);
    if (!walk_.CanCapture() || (row_.IsAny("selection", {"job", "both"}) && !jobs))
      row_.Forgo("selection");
    if (counters_.empty() && !row_.Is("amount", "none")) row_.Forgo("amount");
    if (row_.Is("declared", "late") && !walk_.Supports("late_counters")) row_.Forgo("declared");
    const bool switches =
        walk_.Obeys(PacketType::kActivateTimeline) && walk_.Obeys(PacketType::kDeactivateTimeline);
    if (!walk_.facts().has_timeline || (row_.IsAny("timeline", {"off", "switched"}) && !switches) ||
        (row_.IsAny("timeline", {"burst", "threads"}) && !Records()))
      row_.Forgo("timeline");
  }

  void Command(const Packet& command, Wait wait = Wait::kEvidence) {
    if (!walk_.Obeys(TypeOf(command))) return;
    Step& step = walk_.Send(command, wait);
    if (row_.Is("disturbance", "cut")) step.set_cuts({1 + dice_.Below(step.bytes().size() - 1)});
    if (row_.Is("disturbance", "joined") && walk_.Obeys(PacketType::kDirectoryRequest))
      walk_.Send(DirectoryRequest{}, wait).set_joined(true);
  }

  void BeginACommand() {
    Bytes start = walk_.Encode(Periodic());
    start.resize(1 + dice_.Below(start.size() - 1));
    walk_.Add({SendStep{std::move(start)}, Wait::kRead});
  }

  PeriodicSelection Periodic() const {
    if (row_.IsAny("selection", {"none", "job"})) return {.empty = true};
    // A period that is long enough to stop and start in.
    return WalkBuilder::Selection(
        uids_, row_.Is("selection", "restarted") ? 4 * kShortestUsual : kShortestUsual);
  }

  void SetUp() {
    if (walk_.facts().has_timeline)
      Command(row_.Is("timeline", "off") ? Packet(DeactivateTimeline{}) : ActivateTimeline{});
    const bool selects_job = row_.IsAny("selection", {"job", "both"});
    if (selects_job) job_ = dice_.Any() | 1;
    // In either order, since one may undo the other.
    std::vector<Packet> selections{
        Periodic(), selects_job ? JobSelection{job_, uids_} : JobSelection{.empty = true}};
    dice_.Shuffle(selections);
    for (const Packet& selection : selections) Command(selection);
    // An entity's own start of life is no part of a burst.
    if (row_.IsAny("timeline", {"burst", "threads"}))
      walk_.Pause(walk_.facts().patience(tolerance::kDrain));
  }

  void BeginDisturbance() {
    if (row_.Is("disturbance", "second-ack")) walk_.Send(Acknowledgement{});
    stalled_ = row_.Is("disturbance", "stall");
    if (stalled_) walk_.Do(StallStep{});
    // The replies alone are enough to fill the socket.
    for (int round = 0; stalled_ && round < 30; ++round) walk_.SendPings();
    if (stalled_) walk_.Pause(4 * kShortestUsual);
  }

  std::string Changing(const Counter& counter, std::uint32_t value) const {
    const int core = counter.device.empty() ? 0 : static_cast<int>(job_ % kCores);
    return counter.counter_class == CounterClass::kDelta ? requests::Count(counter, core, value)
                                                         : requests::Set(counter, core, value);
  }

  // The amounts go to all counters of the row, and only to those.
  void Change() {
    if (row_.Is("amount", "none")) return;
    const std::uint32_t least =
        std::array{0U, 1U, 0x10000U, 0x80000000U, 0x90000000U}.at(row_["amount"]);
    for (const Counter* counter : counters_) {
      for (int times = row_.Is("amount", "past-32-bits") ? 2 : 1; times > 0; --times)
        walk_.Request(Changing(*counter, least + dice_.Below(1000)), Wait::kReplies);
    }
  }

  // The latest job that was selected runs, whether it still is or not, and so does another.
  void RunJobs() {
    if (!walk_.Supports("jobs") || !walk_.Obeys(PacketType::kJobSelection)) return;
    walk_.Request(requests::Job(JobPhase::kBefore, job_));
    Change();
    walk_.Request(requests::Job(JobPhase::kBefore, job_ - 1), Wait::kReplies);
    walk_.Request(requests::Job(JobPhase::kAfter, job_ - 1), Wait::kReplies);
    walk_.Request(requests::Job(JobPhase::kAfter, job_));
  }

  void Work() {
    Change();
    RunJobs();
    if (row_.Is("declared", "late")) UseALateCounter();
    WorkOnTheTimeline();
    // From here on, each command meets amounts that have not been sampled yet.
    Change();
    if (row_.Is("selection", "restarted")) {
      Command(PeriodicSelection{.empty = true}, Wait::kReplies);
      Command(Periodic(), Wait::kReplies);
    } else if (row_.Is("selection", "replaced")) {
      std::vector<Uid> uids = walk_.Uids(2);
      const std::vector<Uid> rival = requests::UidsOf(*walk_.facts().directory, Rival());
      uids.push_back(row_.Is("counter", "in-set") && !rival.empty() ? rival[0] : uids_.back());
      Command(WalkBuilder::Selection(AsSet(uids)), Wait::kReplies);
    }
    if (row_.Is("disturbance", "flood")) Flood();
  }

  // In a stall its uid is not known in time, and it is only counted.
  void UseALateCounter() {
    // It is of the row's kind, and every other one begins a category.
    Counter late = counters_.empty() ? Counter{} : *counters_.back();
    late.name = fmt::format("Late {}", walk_.steps().size());
    late.set.clear();
    ++late_counters_;
    if (late_counters_ % 2 == 0) late.category = fmt::format("Pipecheck_late_{}", late_counters_);
    walk_.Request(requests::AddCounter(late), Wait::kReplies);
    Command(DirectoryRequest{});
    if (!walk_.CanCapture()) return;
    std::vector<Uid> uids = uids_;
    if (const auto& directory = walk_.facts().later_directory)
      std::ranges::copy(requests::UidsOf(*directory, late), std::back_inserter(uids));
    Command(WalkBuilder::Selection(uids, kShortestUsual), Wait::kReplies);
    walk_.Request(Changing(late, 1 + dice_.Below(1000)));
    Command(Periodic(), Wait::kReplies);
  }

  void WorkOnTheTimeline() {
    if (row_.IsAny("timeline", {"burst", "threads"})) {
      const bool threads = row_.Is("timeline", "threads");
      walk_.Request(requests::Events("Burst", threads ? 4 : 1, stalled_ && threads ? 10'000 : 1000),
                    Wait::kReplies);
    }
    if (!row_.Is("timeline", "switched") && !(stalled_ && row_.Is("timeline", "on"))) return;
    if (stalled_) walk_.Pause(2 * kShortestUsual);  // The commands then meet samples that wait.
    Command(DeactivateTimeline{});
    if (Records())
      walk_.Request(requests::AddEntity(fmt::format("Added in step {}", walk_.steps().size()),
                                        "pipecheck_added"),
                    Wait::kReplies);
    Command(ActivateTimeline{});
  }

  void Flood() {
    constexpr int kFlood = 48;
    const Packet selection = walk_.CanCapture() ? Periodic() : walk_.Ping();
    for (int i = 0; i < kFlood; ++i)
      walk_.Send(i % 8 == 0 ? walk_.Ping() : selection).set_joined(i > 0);
  }

  void Reconnect() {
    walk_.Do(HangUpStep{});
    stalled_ = false;
    Change();
    walk_.Do(ConnectStep{tolerance::kSlowReconnection.usual});
    walk_.Send(Acknowledgement{});
    // Whatever is left of the last session shows now.
    RunJobs();
    walk_.Pause(4 * kShortestUsual);
  }

  WalkBuilder& walk_;
  Dice dice_{400, 0};
  Row row_{EpisodeTable()};
  std::vector<const Counter*> counters_;  // Those that were registered.
  std::vector<Uid> uids_;
  std::uint64_t job_ = 1;
  int late_counters_ = 0;
  bool stalled_ = false;
};

}  // namespace

void PlayEpisodes(WalkBuilder& walk, std::span<const Row> rows) {
  EpisodeWriter writer(walk);
  writer.Begin();
  if (!rows.empty() && !rows.front().Is("session", "first")) writer.EndFirstSession();
  for (const Row& row : rows) writer.Play(row);
  walk.set_budget(4s + 1500ms * std::ssize(rows));
}

}  // namespace pipecheck::conformance
