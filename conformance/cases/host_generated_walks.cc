// A host is played generated targets: many, long, large and quiet ones.

#include <fmt/format.h>

#include "conformance/cases/case_lists.h"
#include "conformance/generator/flaw_generator.h"
#include "conformance/generator/session_generator.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

constexpr std::size_t kBodyThatMustFit = tolerance::kBodyThatMustFit;

// Sometimes it leaves as soon as its last samples are written.
void Leave(TargetSteps& target, Dice& dice) {
  if (!dice.OneIn(4)) return void(target.Do(HangUpStep{}));
  // With a directory first, the host writes to a closed connection while much is still unread.
  const bool redeclares = dice.OneIn(2);
  Step& last = target.Serve(redeclares ? 400 : 3);
  last.wait = Wait::kNothing;
  last.set_joined(true);
  last.serve().redeclares = redeclares;
  target.Do(HangUpStep{}).wait = Wait::kNothing;
}

constexpr std::size_t kVariedCases = 3;

// Each of the cases has all pairs in rows of its own, or a part of all triples.
std::vector<Row> VariedRows(std::size_t number, bool soak) {
  std::vector<Row> rows = Cover(SessionTable(), soak ? 3 : 2, soak ? 0 : number);
  if (soak) {
    const auto at = [&](std::size_t part) {
      return rows.begin() + static_cast<std::ptrdiff_t>(rows.size() * part / kVariedCases);
    };
    rows = std::vector(at(number - 1), at(number));
  }
  std::stable_partition(rows.begin(), rows.end(),
                        [](const Row& row) { return row.Is("company", "none"); });
  return rows;
}

void PlayVariedTargets(HostWalkBuilder& walk, std::size_t number) {
  walk.set_budget(15s + walk.facts().soak);
  Dice dice(number, 0);
  std::optional<TargetSteps> earlier;
  for (const Row& row : VariedRows(number, walk.facts().soak > 0s)) {
    const std::size_t first = walk.steps().size();
    TargetSteps target = AddSession(walk, dice, SessionSize::kUsual, row);
    if (row.Is("company", "other")) {
      TargetSteps other = AddSession(walk, dice, SessionSize::kUsual);
      Interleave(walk, first, dice);
      // One stays while the next ones come and go.
      if (earlier) earlier->Serve();
      if (earlier) Leave(*earlier, dice);
      earlier = other;
    }
    // The host's orders meet each kind of target.
    if (walk.facts().has_adapter) {
      for (const bool capture : {false, true}) {
        walk.Tell(capture);
        target.Serve();
      }
    }
    Leave(target, dice);
    walk.EndEpisode(row.Words());
  }
}

void PlayLongSession(HostWalkBuilder& walk) {
  walk.set_budget(15s + walk.facts().soak);
  Dice dice(7, 0);
  TargetSteps target = AddSession(walk, dice, SessionSize::kLong);
  target.Serve(4200).set_joined(true);
  target.Check();
}

TargetSteps ConnectForLargePackets(HostWalkBuilder& walk) {
  Metadata metadata = SampleMetadata();
  metadata.max_data_length = UINT32_MAX;
  // Its timeline can't be switched off.
  std::erase_if(metadata.versions, [](const PacketVersion& entry) {
    return entry.type == PacketType::kActivateTimeline ||
           entry.type == PacketType::kDeactivateTimeline;
  });
  TargetSteps target = walk.Connect(ByteOrder::kLittle, {.least_period = 1min});
  target.Greet(metadata);
  target.Send(PlainDirectory());
  target.Send(StandardTimelineDirectory());
  return target;
}

// A multiple of 4 bytes, from 20 up.
TimelineMessages LabelOfSize(std::size_t size) {
  return {{Label{size, std::string(size - 17, 'x')}}};
}

void SendEachSize(HostWalkBuilder& walk) {
  walk.set_budget(15s);
  TargetSteps target = ConnectForLargePackets(walk);
  for (std::size_t size = 256; size <= kBodyThatMustFit; size *= 2) {
    for (const std::size_t near : {size - 12, size - 8, size - 4, size, size + 4}) {
      if (near <= kBodyThatMustFit) target.Send(LabelOfSize(near));
    }
  }
  TimelineMessages many;
  for (Guid guid = 1 << 20; many.messages.size() < 1500; ++guid)
    many.messages.emplace_back(Label{guid, "a"});
  target.Send(many);
  // Every uid there is, which makes the longest selection.
  CounterDirectory full = ArrayDirectory(UINT16_MAX);
  full.categories.push_back(ProbeDirectory(UINT16_MAX).categories.front());
  target.Send(full);
  target.Serve(0);
  // A capture that is longer than 64 KiB.
  target.Send(ArrayDirectory(11'000));
  target.Serve(1);
  target.Do(ProbeStep{});
  target.Serve();
  // It leaves with as much unread as a socket holds.
  target.Send(ArrayDirectory(2000));
  target.Serve(1);
  Step& last = target.Serve(14);
  last.wait = Wait::kNothing;
  last.set_joined(true);
  target.Do(HangUpStep{}).wait = Wait::kNothing;
}

// More of each thing than 16 bits can count.
void SendGreatNumbers(HostWalkBuilder& walk) {
  constexpr std::uint32_t kPerStep = 1100;
  walk.set_budget(15s);
  TargetSteps target = ConnectForLargePackets(walk);
  target.Do(ProbeStep{});
  for (Guid guid = 1; guid < 1 << 16;) {
    TimelineMessages packet;
    while (packet.messages.size() < kPerStep) packet.messages.emplace_back(Label{guid++, "a"});
    target.Send(packet).wait = Wait::kEvidence;
    // With an adapter, to compare the values too would take as long again.
    target.Serve(walk.facts().has_adapter ? 1 : kPerStep).set_joined(true);
  }
  target.Check();
}

void SendLargePackets(HostWalkBuilder& walk) {
  walk.set_budget(15s);
  TargetSteps witness = walk.ConnectPlain();
  for (const std::size_t size :
       {kBodyThatMustFit + 4, (std::size_t{1} << 20) + 4, (std::size_t{16} << 20) - 4}) {
    TargetSteps target = ConnectForLargePackets(walk);
    target.Send(LabelOfSize(size)).wait = Wait::kReplies;
    if (size < 1 << 20) {
      CounterDirectory directory = LargeDirectory();
      for (CounterRecord& counter : directory.categories[0].counters)
        counter.description.resize(20'000, 'x');
      target.Send(directory).wait = Wait::kReplies;
    }
    witness.Check();
    target.Do(HangUpStep{});
  }
  walk.ConnectPlain().Check();
}

void StayQuiet(HostWalkBuilder& walk) {
  // Longer than the 10 s that many programs take for a timeout.
  const Duration length = std::max<Duration>(12s, walk.facts().soak);
  walk.set_budget(length + 10s);
  std::vector<TargetSteps> targets;
  for (const std::size_t cut : {0, 5, 30}) {
    TargetSteps& target =
        targets.emplace_back(walk.Connect(ByteOrder::kLittle, {.least_period = 1h}));
    target.Greet();
    target.Send(PlainDirectory());
    target.Serve();
    if (cut == 0) continue;
    SendStep& step = target.Send(OtherDirectory()).send();
    step.cuts = {cut};
    step.unfinished = true;
  }
  // This one takes nearly as long over its first directory as it may.
  const Duration unready = tolerance::kAnswer.usual - 1s;
  targets.emplace_back(walk.Connect(ByteOrder::kLittle, {.least_period = 1h})).Greet();
  walk.Pause(unready);
  targets.back().Send(PlainDirectory());
  targets.back().Serve();
  walk.Pause(length - unready);
  for (TargetSteps& target : targets) target.Check();
}

void PlayCrowd(HostWalkBuilder& walk) {
  constexpr std::size_t kCrowd = 72;
  walk.set_budget(20s);
  Dice dice(11, 0);
  std::vector<TargetSteps> targets;
  targets.reserve(kCrowd);
  for (std::size_t i = 0; i < kCrowd; ++i)
    targets.push_back(AddSession(walk, dice, SessionSize::kBrief));
  for (TargetSteps& target : targets) target.Serve();
  // Those that leave make gaps in whatever holds the sessions.
  for (std::size_t i = 1; i < kCrowd; i += 2) targets[i].Do(HangUpStep{});
  for (std::size_t i = 0; i < kCrowd; i += 2) targets[i].Check();
  for (std::size_t i = 2; i < kCrowd; i += 2) targets[i].Do(HangUpStep{});
  walk.ConnectPlain().Check();
  targets.front().Check();
}

Bytes StartOf(Bytes packet, Dice& dice) {
  packet.resize(1 + dice.Below(dice.OneIn(2) ? kHeaderSize : packet.size() - 1));
  return packet;
}

// Each way to end a session comes often enough for a leak in it to show.
void PlayAndEnd(HostWalkBuilder& walk, Dice& dice, std::size_t ending,
                const std::vector<FlawedSession>& flawed) {
  TargetSteps target = ending < 2 ? walk.Connect() : AddSession(walk, dice, SessionSize::kBrief);
  if (ending == 0) {
    target.SendFaulty(StartOf(target.Encode(SampleMetadata()), dice));
  } else if (ending == 1) {
    const FlawedSession& session = flawed[dice.Below(flawed.size())];
    target.SendFaulty(session.rest, session.flaw);
  } else if (ending < 6) {
    target.SendFaulty(StartOf(target.Encode(PlainDirectory()), dice));
  } else if (ending < 9) {
    const PacketType type = dice.OneOf({PacketType::kCounterDirectory, PacketType::kPeriodicCapture,
                                        PacketType::kTimelineMessages});
    target.SendFaulty(target.Encode(RawPacket{type, Bytes(3)}));
  } else if (ending < 12) {
    target.Do(StallStep{});
    target.Send(ProbeDirectory(9));
  }
  target.Do(HangUpStep{});
}

void PlayInTurn(HostWalkBuilder& walk) {
  constexpr std::size_t kTargets = 2100;
  constexpr std::size_t kKinds = 144;
  walk.set_budget(25s + walk.facts().soak);
  Dice dice(13, 0);
  const std::vector<FlawedSession> flawed = FlawedSessions(FlawIn::kMetadata);
  std::vector<std::vector<Step>> kinds(kKinds);
  for (std::size_t i = 0; i < kKinds; ++i) {
    const auto write = [&](HostWalkBuilder& one) { PlayAndEnd(one, dice, i % 24, flawed); };
    kinds[i] = HostWalkBuilder::WalkOf(write).steps;
  }
  TargetSteps witness = walk.ConnectPlain();
  for (std::size_t i = 0; i < kTargets; ++i) {
    const std::vector<Step>& steps = kinds[i % kKinds];
    TargetSteps target = walk.Connect(
        ByteOrder::kLittle, std::get<ConnectStep>(steps.front().action).manner.value_or(Manner{}));
    for (const Step& step : std::span(steps).subspan(1)) target.Add(step);
    if (i % 10 == 9) witness.Serve();
    if (i % 100 == 99) witness.Check();
  }
  walk.ConnectPlain().Check();
}

Case Generated(std::string_view id, std::string_view summary, std::vector<const Rule*> rules,
               std::function<void(HostWalkBuilder&)> write, Duration length, bool harmful = true) {
  Case test_case = HostWalk(id, summary, std::move(rules), std::move(write), length);
  test_case.generated = true;
  test_case.harmful = harmful;
  return test_case;
}

Case Varied(std::string_view id, std::size_t number) {
  Case test_case = Generated(
      id, "Play valid targets that cross each choice of the specification with every other.",
      {&kHostDirectories, &kHostCaptures, &kHostTimeline, &kHostSeveralTargets, &kHostTargetsInTurn,
       &kHostDecodesValues, &kHostDecodesDirectory, &kHostDecodesTimeline, &kHostShortDirectory,
       &kHostBigEndian},
      [number](HostWalkBuilder& walk) { PlayVariedTargets(walk, number); }, 5s);
  test_case.rows = [number](bool soak) { return VariedRows(number, soak); };
  return test_case;
}

Case LargePackets() {
  return {.id = "host-large-packets",
          .summary = "Send bodies of up to 16 MiB, which a host may refuse.",
          .rules = {&kHostLargePackets, &kHostCleanLimits},
          .usual_length = 3s,
          // An adapter's line is too short for them.
          .script = HostWalkBuilder::ScriptOf(SendLargePackets, /*idle=*/true),
          .harmful = true};
}

}  // namespace

std::vector<Case> HostGeneratedWalks() {
  return {
      Varied("host-varied-1", 1),
      Varied("host-varied-2", 2),
      Varied("host-varied-3", 3),
      Generated("host-long-session", "Send thousands of packets, values and GUIDs in one session.",
                {&kHostCaptures, &kHostTimeline, &kHostDirectories}, PlayLongSession, 6s, false),
      Generated("host-sizes", "Send bodies around each power of 2, up to 256 KiB.",
                {&kHostTimeline, &kHostCaptures}, SendEachSize, 3s, false),
      Generated("host-great-numbers", "Send over 65,536 GUIDs and packets in one session.",
                {&kHostTimeline, &kHostCaptures}, SendGreatNumbers, 7s, false),
      LargePackets(),
      HostWalk("host-quiet", "Send nothing for 12 s, between packets and inside them.",
               {&kHostKeepsSession}, StayQuiet, 13s),
      Generated("host-crowd", "Play 72 targets at once.", {&kHostManyTargets, &kHostCleanLimits},
                PlayCrowd, 4s),
      Generated("host-targets-in-turn",
                "Play 2,100 targets in turn, and watch the host for growth.",
                {&kHostTargetsInTurn, &kHostFreesSessions, &kHostSteadyMemory}, PlayInTurn, 10s),
  };
}

}  // namespace pipecheck::conformance
