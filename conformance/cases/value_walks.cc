// A target is told through its adapter what to register, count and record. The ledger compares the
// wire with that.

#include <algorithm>

#include <fmt/format.h>

#include "conformance/cases/case_lists.h"
#include "conformance/walk/requests.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

void RequireFeature(WalkBuilder& walk, const char* feature) {
  walk.Require(walk.Supports(feature), {Cause::kAdapterLacks, feature});
}

void Register(WalkBuilder& walk, const requests::Counter& counter, Wait wait = Wait::kReplies) {
  RequireFeature(walk, "counters");
  walk.Request(requests::AddCounter(counter), wait);
}

std::vector<Uid> OurUids(WalkBuilder& walk) {
  std::vector<Uid> uids = requests::UidsOf(*walk.facts().directory);
  walk.Require(!uids.empty(), StoppedBy(kValuesDirectory.id));
  walk.Require(walk.Obeys(PacketType::kPeriodicSelection), Cause::kNoSelections);
  return uids;
}

void CaptureOurs(WalkBuilder& walk) {
  walk.Acknowledge();
  walk.Send(walk.Selection(OurUids(walk)));
}

void RegisterEveryKind(WalkBuilder& walk) {
  constexpr CounterClass kAbsolute = CounterClass::kAbsolute;
  Register(walk, {.name = "Plain", .interpolation = Interpolation::kStep});
  Register(
      walk,
      {.name = "Scaled level", .counter_class = kAbsolute, .units = "bytes", .multiplier = 0.1});
  Register(walk, {.name = "Plain", .category = "Pipecheck_2", .multiplier = 1024});
  // Each length of a text needs other padding.
  for (const std::size_t size : {1, 2, 3, 4, 255, 256}) {
    const std::string text(size, 'x');
    Register(walk, {.name = text,
                    .counter_class = kAbsolute,
                    .description = text,
                    .units = text,
                    .interpolation = Interpolation::kStep});
  }
  if (walk.Supports("devices")) {
    walk.Request(requests::AddDevice("pipecheck_single", 1), Wait::kReplies);
    walk.Request(requests::AddDevice("pipecheck_npu", 3), Wait::kReplies);
    Register(walk, {.name = "On one core", .device = "pipecheck_single"});
    Register(walk, {.name = "On a device", .device = "pipecheck_npu"});
  }
  if (walk.Supports("sets")) {
    // No count is likely to equal its set's uid, so a mix-up of the two shows.
    walk.Request(requests::AddSet("pipecheck_pmu", 6), Wait::kReplies);
    walk.Request(requests::AddSet("pipecheck_single", 1), Wait::kReplies);
    for (const char* name : {"In a small set", "One too many"})
      Register(walk, {.name = name, .set = "pipecheck_single"});
    Register(walk, {.name = "In a set", .set = "pipecheck_pmu"});
    if (walk.Supports("devices"))
      Register(walk, {.name = "In both", .device = "pipecheck_single", .set = "pipecheck_pmu"});
  }
  walk.Acknowledge();
  if (!walk.CanCapture()) return;
  // Each set has room of its own, whichever comes first, and then one of them is asked for too
  // much.
  std::vector<Uid> fitting = walk.Uids(2000);
  for (int turn = 0; turn < 2; ++turn) {
    walk.Send(walk.Selection(fitting));
    std::ranges::reverse(fitting);
  }
  walk.Send(walk.Selection(walk.RivalUids(2000)));
  walk.Send(walk.Selection(OurUids(walk)));
}

void CountAmounts(WalkBuilder& walk) {
  Register(walk, {.name = "Delta", .multiplier = 0.25});  // It is the host that applies it.
  CaptureOurs(walk);
  walk.Request(requests::Count({"Delta"}, 0, 7));
  for (const std::uint32_t amount : {1000, 0, 1})
    walk.Request(requests::Count({"Delta"}, 0, amount), Wait::kNothing);
  for (const std::uint32_t amount : {65536U, 0x89abcdefU, 0xffffffffU})
    walk.Request(requests::Count({"Delta"}, 0, amount));
  // Together they are more than one sample can hold.
  for (const Wait wait : {Wait::kNothing, Wait::kNothing, Wait::kEvidence})
    walk.Request(requests::Count({"Delta"}, 0, 0x90000001), wait);
  // Amounts come while a sample is being taken.
  walk.Send(walk.Selection(OurUids(walk), 1ms));
  for (int i = 0; i < 600; ++i) walk.Request(requests::Count({"Delta"}, 0, 1), Wait::kReplies);
  walk.Pause(0s);
}

void SetLevels(WalkBuilder& walk) {
  Register(walk, {"Level", CounterClass::kAbsolute});
  walk.Acknowledge();
  // No sample can see the first two, which lie on both sides of the one that stays.
  for (const std::uint32_t level : {900U, 3U, 50U})
    walk.Request(requests::Set({"Level"}, 0, level), Wait::kReplies);
  walk.Send(walk.Selection(OurUids(walk)));
  for (const std::uint32_t level : {42U, 0xfedcba98U, 7U, 0U, 0x10000U, 0xffffffffU})
    walk.Request(requests::Set({"Level"}, 0, level));
  walk.Pause(100ms);
}

void CountOnEachCore(WalkBuilder& walk) {
  constexpr int kCores = 3;
  constexpr int kManyCores = 70;  // More than a mask of 64 bits has room for.
  RequireFeature(walk, "devices");
  walk.Request(requests::AddDevice("pipecheck_npu", kCores), Wait::kReplies);
  walk.Request(requests::AddDevice("pipecheck_array", kManyCores), Wait::kReplies);
  Register(walk, {.name = "Cycles", .device = "pipecheck_npu"});
  Register(walk, {.name = "Stalls", .device = "pipecheck_array"});
  CaptureOurs(walk);
  for (int core = 0; core < kCores; ++core)
    walk.Request(requests::Count({"Cycles"}, core, 101 * (core + 1)));
  for (const int core : {8, 32, kManyCores - 1})
    walk.Request(requests::Count({"Stalls"}, core, core));
}

void CaptureAJob(WalkBuilder& walk) {
  constexpr std::uint64_t kObject = 0x1122'3344'5566'7788;
  RequireFeature(walk, "jobs");
  walk.Require(walk.Obeys(PacketType::kJobSelection), Cause::kNoJobs);
  Register(walk, {"Level", CounterClass::kAbsolute});
  walk.Acknowledge();
  walk.Send(JobSelection{kObject, OurUids(walk)});
  walk.Pause(2 * tolerance::kClockSlack);  // Any time that was read before is then too old.
  // The others differ from the selected job in one half of their id.
  for (std::uint32_t level = 5;
       const std::uint64_t id : {kObject, kObject ^ 1, kObject ^ std::uint64_t{1} << 40, kObject}) {
    for (const JobPhase phase : {JobPhase::kBefore, JobPhase::kAfter}) {
      walk.Request(requests::Set({"Level"}, 0, level + 1000), Wait::kReplies);
      walk.Request(requests::Set({"Level"}, 0, level += 4));
      walk.Request(requests::Job(phase, id));
    }
  }
  // No id stands for "no job".
  for (const std::uint64_t id : {std::uint64_t{0}, UINT64_MAX, kObject}) {
    walk.Send(JobSelection{id, OurUids(walk)});
    for (const JobPhase phase : {JobPhase::kBefore, JobPhase::kAfter})
      walk.Request(requests::Job(phase, id));
  }
  walk.Send(JobSelection{.empty = true});
  for (Count stray = 0; stray <= tolerance::kStrayJobCaptures; ++stray)
    walk.Request(requests::Job(stray % 2 == 0 ? JobPhase::kBefore : JobPhase::kAfter, kObject));
  walk.Pause(100ms);
}

void RegisterMany(WalkBuilder& walk, int count) {
  for (int i = 1; i <= count; ++i)
    Register(walk, {fmt::format("C{}", i)}, i == count ? Wait::kReplies : Wait::kNothing);
  walk.Acknowledge();
}

void CaptureMany(WalkBuilder& walk) {
  RegisterMany(walk, 1000);
  const std::vector<Uid> uids = OurUids(walk);
  const auto capture_a_job = [&](const std::vector<Uid>& selected) {
    constexpr std::uint64_t kObject = 0x7654'3210;
    if (!walk.Supports("jobs") || !walk.Obeys(PacketType::kJobSelection)) return;
    walk.Send(JobSelection{kObject, selected});
    for (const JobPhase phase : {JobPhase::kBefore, JobPhase::kAfter})
      walk.Request(requests::Job(phase, kObject));
  };
  // What goes wrong with one uid is no matter of size.
  capture_a_job({uids.front()});
  walk.Send(walk.Selection({uids.front()}));
  walk.Send(walk.Selection(uids, 150ms));
  for (const int i : {1, 256, 257, 682, 1000})
    walk.Request(requests::Count({fmt::format("C{}", i)}, 0, i), Wait::kNothing);
  walk.Pause(0s);
  walk.Send(PeriodicSelection{.empty = true});
  capture_a_job(uids);
}

// A socket takes a small packet whole or not at all. It takes these in parts, so that the target
// has half of one written while further replies and samples come due.
void StallOnLargePackets(WalkBuilder& walk) {
  RegisterMany(walk, 1000);
  const std::vector<Uid> uids = OurUids(walk);
  walk.Send(walk.Selection({uids.back()}, 10ms));
  walk.Pause(100ms);
  walk.Do(StallStep{});
  for (int round = 0; round < 12; ++round) {
    walk.Send(walk.Ping(), Wait::kRead);
    walk.Send(walk.Selection({uids[round % uids.size()]}, 10ms), Wait::kRead);
    walk.Pause(round == 7 ? 400ms : kUsualPeriod, Wait::kNothing);
  }
  walk.Do(ResumeStep{});
  walk.Pause(0s);
}

void BeginRecording(WalkBuilder& walk) {
  RequireFeature(walk, "timeline");
  walk.Acknowledge();
  walk.RequireTimeline();
  walk.Send(ActivateTimeline{});
}

bool CanToggle(const WalkBuilder& walk) {
  return walk.Obeys(PacketType::kDeactivateTimeline) && walk.Obeys(PacketType::kActivateTimeline);
}

void DeclareEntities(WalkBuilder& walk) {
  BeginRecording(walk);
  // Each length needs other padding.
  for (const std::size_t size : {9, 10, 11, 12, 255, 256, 5000}) {
    std::string name = "Name <&>\"";
    while (name.size() < size) name += static_cast<char>('a' + name.size() % 26);
    walk.Request(requests::AddEntity(name, fmt::format("pipecheck_type_{}", size)));
  }
  // Together they are more than a packet or a small table holds.
  for (int i = 0; i < 300; ++i)
    walk.Request(requests::AddEntity(fmt::format("Layer {}", i), "pipecheck_type_9"),
                 Wait::kReplies);
  walk.Pause(0s);
  if (!CanToggle(walk)) return;
  walk.Send(DeactivateTimeline{});
  walk.Request(requests::AddEntity("Added while off", "pipecheck_type_9"));
  walk.Send(ActivateTimeline{});
}

void Burst(WalkBuilder& walk, int threads, int count, Wait wait = Wait::kEvidence) {
  walk.Request(requests::Events("Burst", threads, count), wait);
}

void BeginBursts(WalkBuilder& walk) {
  BeginRecording(walk);
  AddBurstEntity(walk);
}

void RecordBursts(WalkBuilder& walk) {
  BeginBursts(walk);
  Burst(walk, 1, 1);
  Burst(walk, 4, 2000);
  if (!CanToggle(walk)) return;
  walk.Send(DeactivateTimeline{});
  walk.Send(ActivateTimeline{});
  walk.Pause(100ms);
  Burst(walk, 2, 3);
}

void RecordBurstInAStall(WalkBuilder& walk) {
  BeginBursts(walk);
  walk.Do(StallStep{});
  Burst(walk, 4, 10000, Wait::kNothing);
  walk.Pause(1s, Wait::kNothing);
  walk.Do(ResumeStep{});
  walk.Pause(0s);
}

Case AdapterWalk(std::string_view id, std::string_view summary, std::vector<const Rule*> rules,
                 std::function<void(WalkBuilder&)> write, Duration length = kShortCase) {
  Case test_case = PlainWalk(id, summary, std::move(rules), std::move(write), length);
  test_case.needs_adapter = true;
  return test_case;
}

}  // namespace

void AddBurstEntity(WalkBuilder& walk) {
  walk.Request(requests::AddEntity("Burst", "pipecheck_burst"));
  walk.Pause(100ms);  // The entity's own start of life is no part of a burst.
}

std::vector<Case> ValueWalks() {
  return {
      AdapterWalk("values-directory", "Register counters of every kind.",
                  {&kValuesDirectory, &kEchoMatches}, RegisterEveryKind),
      AdapterWalk("values-delta", "Count known amounts.", {&kValuesDelta}, CountAmounts),
      AdapterWalk("values-absolute", "Set an absolute counter.", {&kValuesAbsolute}, SetLevels),
      AdapterWalk("values-per-core", "Count on each core of a device.", {&kValuesPerCore},
                  CountOnEachCore),
      AdapterWalk("values-per-job", "Capture before and after a job.",
                  {&kValuesJob, &kCaptureClock}, CaptureAJob),
      AdapterWalk("values-big-directory", "Register 150 counters.", {&kBigDirectory},
                  [](WalkBuilder& walk) { RegisterMany(walk, 150); }),
      AdapterWalk("values-big-capture", "Register and select 1,000 counters.", {&kBigCapture},
                  CaptureMany),
      AdapterWalk("values-big-stalled", "Ask for a directory of 1,000 counters, and read nothing.",
                  {&kRepliesKept, &kStallSurvived}, StallOnLargePackets, 2s),
      AdapterWalk("values-labels", "Declare entities with short and long names.", {&kValuesLabel},
                  DeclareEntities),
      AdapterWalk("values-burst", "Record 8,000 events at once on four threads.",
                  {&kEventsAccounted, &kReferencesResolve, &kThreadIds}, RecordBursts, 1s),
      AdapterWalk("values-burst-stalled", "Record 40,000 events while the host stalls.",
                  {&kEventsAccounted, &kWorkGoesOn}, RecordBurstInAStall, 1500ms),
  };
}

}  // namespace pipecheck::conformance
