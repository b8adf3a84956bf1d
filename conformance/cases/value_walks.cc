// A target is told through its adapter what to register, count and record. The ledger compares the
// wire with that.

#include <algorithm>

#include <fmt/format.h>

#include "conformance/cases/case_lists.h"
#include "conformance/generator/command_generator.h"
#include "conformance/ledger/adapter_lines.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

constexpr const char* kCategory = "Pipecheck";

bool Supports(const WalkBuilder& walk, const char* feature) {
  return walk.facts().adapter_features.contains(feature);
}

void RequireFeature(WalkBuilder& walk, const char* feature) {
  walk.Require(Supports(walk, feature), {Cause::kAdapterLacks, feature});
}

void Register(WalkBuilder& walk, const std::string& name, const char* counter_class,
              const Json& more = {}, Wait wait = Wait::kReplies) {
  RequireFeature(walk, "counters");
  Json request{{"op", "add_counter"},    {"category", kCategory},
               {"name", name},           {"description", "About " + name},
               {"class", counter_class}, {"interpolation", "linear"},
               {"multiplier", 1.0},      {"units", ""}};
  if (more.is_object()) request.update(more);
  walk.Request(request.dump(), wait);
}

void AddDevice(WalkBuilder& walk, const char* name, int cores) {
  walk.Request(fmt::format(R"({{"op":"add_device","name":"{}","cores":{}}})", name, cores),
               Wait::kReplies);
}

void Change(WalkBuilder& walk, const char* op, const std::string& name, std::uint32_t value,
            Wait wait = Wait::kEvidence, int core = 0) {
  walk.Request(fmt::format(R"({{"op":"{}","category":"{}","name":"{}","core":{},"value":{}}})", op,
                           kCategory, name, core, value),
               wait);
}

void MarkJob(WalkBuilder& walk, const char* phase, std::uint64_t object_id) {
  walk.Request(fmt::format(R"({{"op":"job","phase":"{}","object_id":"{}"}})", phase, object_id));
}

// Of all counters in our category, in the order of their names.
std::vector<Uid> OurUids(WalkBuilder& walk) {
  std::map<std::string, const CounterRecord*> by_name;
  for (const CategoryRecord& category : walk.facts().directory->categories) {
    for (const CounterRecord& counter : category.counters) {
      if (category.name == kCategory) by_name[counter.name] = &counter;
    }
  }
  std::vector<Uid> uids;
  for (const auto& [name, counter] : by_name) {
    for (std::uint32_t uid = counter->first_uid; uid <= counter->last_uid; ++uid)
      uids.push_back(uid);
  }
  walk.Require(!uids.empty(), StoppedBy(kValuesDirectory.id));
  walk.Require(walk.Obeys(PacketType::kPeriodicSelection), Cause::kNoSelections);
  return uids;
}

void CaptureOurs(WalkBuilder& walk) {
  walk.Acknowledge();
  walk.Send(walk.Selection(OurUids(walk)));
}

void RegisterEveryKind(WalkBuilder& walk) {
  Register(walk, "Plain", "delta", {{"interpolation", "step"}});
  Register(walk, "Scaled level", "absolute", {{"multiplier", 0.1}, {"units", "bytes"}});
  Register(walk, "Plain", "delta", {{"category", "Pipecheck_2"}, {"multiplier", 1024.0}});
  // Each length of a text needs other padding.
  for (const std::size_t size : {1, 2, 3, 4, 255, 256}) {
    const std::string text(size, 'x');
    Register(walk, text, "absolute",
             {{"description", text}, {"units", text}, {"interpolation", "step"}});
  }
  if (Supports(walk, "devices")) {
    AddDevice(walk, "pipecheck_single", 1);
    AddDevice(walk, "pipecheck_npu", 3);
    Register(walk, "On one core", "delta", {{"device", "pipecheck_single"}});
    Register(walk, "On a device", "delta", {{"device", "pipecheck_npu"}});
  }
  if (Supports(walk, "sets")) {
    // No count is likely to equal its set's uid, so a mix-up of the two shows.
    walk.Request(R"({"op":"add_set","name":"pipecheck_pmu","count":6})", Wait::kReplies);
    walk.Request(R"({"op":"add_set","name":"pipecheck_single","count":1})", Wait::kReplies);
    Register(walk, "Alone in a set", "delta", {{"set", "pipecheck_single"}});
    Register(walk, "In a set", "delta", {{"set", "pipecheck_pmu"}});
    if (Supports(walk, "devices"))
      Register(walk, "In both", "delta",
               {{"set", "pipecheck_pmu"}, {"device", "pipecheck_single"}});
  }
  walk.Acknowledge();
}

void CountAmounts(WalkBuilder& walk) {
  Register(walk, "Delta", "delta", {{"multiplier", 0.25}});  // It is the host that applies it.
  CaptureOurs(walk);
  Change(walk, "count", "Delta", 7);
  for (const std::uint32_t amount : {1000, 0, 1})
    Change(walk, "count", "Delta", amount, Wait::kNothing);
  for (const std::uint32_t amount : {65536U, 0x89abcdefU, 0xffffffffU})
    Change(walk, "count", "Delta", amount);
  // Together they are more than one sample can hold.
  for (const Wait wait : {Wait::kNothing, Wait::kNothing, Wait::kEvidence})
    Change(walk, "count", "Delta", 0x90000001, wait);
}

void SetLevels(WalkBuilder& walk) {
  Register(walk, "Level", "absolute");
  walk.Acknowledge();
  // No sample can see the first two, which lie on both sides of the one that stays.
  for (const std::uint32_t level : {900U, 3U, 50U})
    Change(walk, "set", "Level", level, Wait::kReplies);
  walk.Send(walk.Selection(OurUids(walk)));
  for (const std::uint32_t level : {42U, 0xfedcba98U, 7U, 0U, 0x10000U, 0xffffffffU})
    Change(walk, "set", "Level", level);
  walk.Pause(100ms);
}

void CountOnEachCore(WalkBuilder& walk) {
  constexpr int kCores = 3;
  RequireFeature(walk, "devices");
  AddDevice(walk, "pipecheck_npu", kCores);
  Register(walk, "Cycles", "delta", {{"device", "pipecheck_npu"}});
  CaptureOurs(walk);
  for (int core = 0; core < kCores; ++core)
    Change(walk, "count", "Cycles", 101 * (core + 1), Wait::kEvidence, core);
}

void CaptureAJob(WalkBuilder& walk) {
  constexpr std::uint64_t kObject = 0x1122'3344'5566'7788;
  RequireFeature(walk, "jobs");
  walk.Require(walk.Obeys(PacketType::kJobSelection), Cause::kNoJobs);
  Register(walk, "Level", "absolute");
  walk.Acknowledge();
  walk.Send(JobSelection{kObject, OurUids(walk)});
  // The others differ from the selected job in one half of their id.
  for (std::uint32_t level = 5;
       const std::uint64_t id : {kObject, kObject ^ 1, kObject ^ std::uint64_t{1} << 40, kObject}) {
    for (const char* phase : {"before", "after"}) {
      Change(walk, "set", "Level", level + 1000, Wait::kReplies);
      Change(walk, "set", "Level", level += 4);
      MarkJob(walk, phase, id);
    }
  }
  walk.Send(JobSelection{.empty = true});
  MarkJob(walk, "before", kObject);
  walk.Pause(100ms);
}

// Amounts and levels change right before each command, so that it meets some that are not sent yet.
void KeepTheLedger(WalkBuilder& walk, std::uint64_t seed) {
  for (const char* name : {"A", "B", "C"}) Register(walk, name, "delta");
  Register(walk, "L", "absolute");
  walk.Acknowledge();
  CommandGenerator commands(walk, seed, OurUids(walk));
  const bool jobs = Supports(walk, "jobs") && walk.Obeys(PacketType::kJobSelection);
  for (std::uint32_t round = 1; round <= 70; ++round) {
    for (const char* name : {"A", "B", "C"})
      Change(walk, "count", name, 1 + commands.dice().Below(1000), Wait::kReplies);
    if (commands.dice().OneIn(2)) Change(walk, "set", "L", 1000 + round, Wait::kReplies);
    if (jobs && commands.job().object_id != 0 && commands.dice().OneIn(2)) {
      MarkJob(walk, "before", commands.job().object_id);
      Change(walk, "count", "A", round, Wait::kReplies);
      MarkJob(walk, "after", commands.job().object_id);
    }
    commands.Send(jobs && round % 8 == 1 ? Command::kSelectJob : commands.Any());
  }
  walk.set_budget(10s);
}

void RegisterMany(WalkBuilder& walk, int count) {
  for (int i = 1; i <= count; ++i)
    Register(walk, fmt::format("C{}", i), "delta", {},
             i == count ? Wait::kReplies : Wait::kNothing);
  walk.Acknowledge();
}

void CaptureMany(WalkBuilder& walk) {
  RegisterMany(walk, 1000);
  const std::vector<Uid> uids = OurUids(walk);
  walk.Send(walk.Selection({uids.front()}));
  walk.Send(walk.Selection(uids, 150ms));
  for (const int i : {1, 256, 257, 682, 1000})
    Change(walk, "count", fmt::format("C{}", i), i, Wait::kNothing);
  walk.Pause(0s);
}

// Unread replies fill the socket, and then the target's own queue.
void CountInAStall(WalkBuilder& walk) {
  Register(walk, "A level", "absolute");
  RegisterMany(walk, 20);
  walk.Send(walk.Selection(OurUids(walk), 10ms));
  walk.Do(StallStep{});
  for (std::uint32_t round = 1; round <= 40; ++round) {
    walk.SendPings();
    Change(walk, "count", fmt::format("C{}", 1 + round % 20), round, Wait::kNothing);
    Change(walk, "set", "A level", round, Wait::kNothing);
    walk.Pause(25ms, Wait::kNothing);
  }
  walk.Do(ResumeStep{});
  walk.Pause(0s);
}

void AddEntity(WalkBuilder& walk, const std::string& name, const std::string& type) {
  walk.Request(Json{{"op", "add_entity"}, {"name", name}, {"type", type}}.dump());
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
    AddEntity(walk, name, fmt::format("pipecheck_type_{}", size));
  }
  if (!CanToggle(walk)) return;
  walk.Send(DeactivateTimeline{});
  AddEntity(walk, "Added while off", "pipecheck_type_9");
  walk.Send(ActivateTimeline{});
}

void Burst(WalkBuilder& walk, int threads, int count, Wait wait = Wait::kEvidence) {
  walk.Request(
      fmt::format(R"({{"op":"events","entity":"Burst","threads":{},"count":{}}})", threads, count),
      wait);
}

void BeginBursts(WalkBuilder& walk) {
  BeginRecording(walk);
  AddEntity(walk, "Burst", "pipecheck_burst");
  walk.Pause(100ms);  // The entity's own start of life is no part of a burst.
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
  test_case.generated = length >= 5s;
  return test_case;
}

}  // namespace

std::vector<Case> ValueWalks() {
  const auto ledger = [](std::string_view id, std::uint64_t seed) {
    return AdapterWalk(
        id, "Count and set between 70 seeded commands and jobs.",
        {&kValuesDelta, &kValuesAbsolute, &kValuesJob},
        [seed](WalkBuilder& walk) { KeepTheLedger(walk, seed); }, 5s);
  };
  return {
      AdapterWalk("values-directory", "Register counters of every kind.", {&kValuesDirectory},
                  RegisterEveryKind),
      AdapterWalk("values-delta", "Count known amounts.", {&kValuesDelta}, CountAmounts),
      AdapterWalk("values-absolute", "Set an absolute counter.", {&kValuesAbsolute}, SetLevels),
      AdapterWalk("values-per-core", "Count on each core of a device.", {&kValuesPerCore},
                  CountOnEachCore),
      AdapterWalk("values-per-job", "Capture before and after a job.", {&kValuesJob}, CaptureAJob),
      ledger("values-ledger-1", 300),
      ledger("values-ledger-2", 301),
      AdapterWalk("values-stalled", "Count and set while the host stalls.",
                  {&kValuesDelta, &kValuesAbsolute}, CountInAStall, 2s),
      AdapterWalk("values-big-directory", "Register 150 counters.", {&kBigDirectory},
                  [](WalkBuilder& walk) { RegisterMany(walk, 150); }),
      AdapterWalk("values-big-capture", "Register and select 1,000 counters.", {&kBigCapture},
                  CaptureMany),
      AdapterWalk("values-labels", "Declare entities with short and long names.", {&kValuesLabel},
                  DeclareEntities),
      AdapterWalk("values-burst", "Record 8,000 events at once on four threads.",
                  {&kEventsAccounted, &kReferencesResolve}, RecordBursts, 1s),
      AdapterWalk("values-burst-stalled", "Record 40,000 events while the host stalls.",
                  {&kEventsAccounted}, RecordBurstInAStall, 1500ms),
  };
}

}  // namespace pipecheck::conformance
