// Generated walks: every order of commands, long sessions, and many commands.

#include <array>

#include "conformance/cases/case_lists.h"
#include "conformance/generator/command_generator.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

constexpr std::array<std::string_view, 8> kOrderIds{"order-1", "order-2", "order-3", "order-4",
                                                    "order-5", "order-6", "order-7", "order-8"};

Duration LengthOfASession(const WalkBuilder& walk) {
  return std::max<Duration>(8s, walk.facts().soak);
}

CommandGenerator Begin(WalkBuilder& walk, std::uint64_t seed) {
  walk.Acknowledge();
  walk.StartTimeline();
  return {walk, seed, walk.Uids()};
}

// The parts overlap by two commands, so that no triple falls between them.
void PlayPartOfAllTriples(WalkBuilder& walk, std::size_t part) {
  CommandGenerator commands = Begin(walk, part);
  const std::vector<Command> ring = AllTriples();
  const std::size_t share = ring.size() / kOrderIds.size();
  commands.Send(Command::kSameSelection);
  for (std::size_t i = part * share; i < (part + 1) * share + 2; ++i) {
    walk.Tally();
    commands.Send(ring[i % ring.size()]);
  }
  walk.set_budget(8s);
}

// The pauses put commands at every point between two samples, and joins make them meet.
void PlaySeededCommands(WalkBuilder& walk) {
  CommandGenerator commands = Begin(walk, 100);
  for (int i = 0; i < 100; ++i) {
    const Command command = commands.Any();
    Step* const step =
        commands.Send(command, commands.dice().OneIn(2) ? Wait::kEvidence : Wait::kReplies);
    if (step != nullptr && command < Command::kAcknowledge)
      step->set_joined(i > 0 && commands.dice().OneIn(4));
    if (commands.dice().OneIn(3)) walk.Pause(250us * commands.dice().Below(40), Wait::kNothing);
  }
  walk.set_budget(6s);
}

// All that there is flows for the whole time, through commands that must not disturb it.
void KeepBusy(WalkBuilder& walk) {
  CommandGenerator commands = Begin(walk, 101);
  if (walk.CanCapture()) walk.Send(walk.Selection(walk.Uids(), 10ms));
  constexpr std::array kHarmless{Command::kRequestDirectory, Command::kSelectJob,
                                 Command::kActivate, Command::kAcknowledge};
  const Duration length = LengthOfASession(walk);
  for (Duration time{}; time < length;) {
    // In the last stretch, each kind in turn comes faster than the samples.
    const Duration hurried = time % 8s - 5s;
    const Duration pause = hurried < 0s ? 100ms : 6ms;
    walk.Pause(pause, Wait::kNothing);
    time += pause + 1ms;
    commands.Send(kHarmless.at(hurried < 0s ? commands.dice().Below(kHarmless.size())
                                            : hurried * kHarmless.size() / 3s),
                  Wait::kReplies);
  }
  // The end of a session is held to the same standard as its start.
  walk.Pause(0s);
  for (const Command command : {Command::kNewSelection, Command::kDeactivate, Command::kStop,
                                Command::kActivate, Command::kNewSelection})
    commands.Send(command);
  walk.set_budget(2 * length);
}

void SayNothing(WalkBuilder& walk, bool capturing) {
  walk.Acknowledge();
  if (capturing) {
    walk.StartTimeline();
    if (walk.CanCapture()) walk.Send(walk.Selection(walk.Uids(500), 1ms));
  } else {
    walk.SendIfObeyed(DeactivateTimeline{});
  }
  walk.Pause(LengthOfASession(walk));
  if (walk.CanCapture()) walk.Send(walk.Selection(walk.Uids(2)));
  if (!capturing) walk.StartTimeline();
  walk.set_budget(2 * LengthOfASession(walk));
}

void SendManyCommands(WalkBuilder& walk) {
  CommandGenerator commands = Begin(walk, 102);
  for (int i = 1; i <= 3000; ++i) {
    const auto command =
        static_cast<Command>(commands.dice().Below(static_cast<std::size_t>(Command::kStop)));
    commands.Send(i % 8 == 0 ? Command::kRequestDirectory : command,
                  i % 500 == 0 ? Wait::kEvidence : Wait::kReplies);
  }
  walk.set_budget(5s);
}

// The commands have many lengths, so each kind meets the end of any buffer at every one of its
// bytes.
void SendBursts(WalkBuilder& walk) {
  CommandGenerator commands = Begin(walk, 103);
  walk.Require(walk.Obeys(PacketType::kPeriodicSelection), Cause::kNoSelections);
  for (const int count : {8, 40, 300, 300, 700, 700, 1500, 1500}) {
    for (int i = 0; i < count; ++i) {
      const auto command =
          static_cast<Command>(commands.dice().Below(static_cast<std::size_t>(Command::kStop)));
      commands.Send(command)->set_joined(i > 0);
    }
  }
  walk.set_budget(5s);
}

}  // namespace

std::vector<Case> LongWalks() {
  const std::vector<const Rule*> of_orders{&kSelectionIsEchoed,
                                           &kEchoMatches,
                                           &kCapturesFollow,
                                           &kOnlySelected,
                                           &kStops,
                                           &kCaptureRate,
                                           &kDirectoryOnRequest,
                                           &kTimelineDirectoryOnRequest,
                                           &kActivation,
                                           &kActivationResends,
                                           &kDeactivation,
                                           &kEventsFlow,
                                           &kRepliesInOrder};
  std::vector<Case> cases{
      PlainWalk(
          "session",
          "Capture every counter and the timeline for 8 s, while other commands keep coming.",
          {&kStaysUp, &kLength, &kReservedBits, &kKnownType, &kMaxDataLength, &kTableListsTraffic,
           &kReferencesResolve, &kCaptureRate, &kCapturesFollow, &kEventsFlow},
          KeepBusy, 9s),
      PlainWalk(
          "session-quiet", "Capture as fast as gator asks for 8 s, and say nothing.",
          {&kStaysUp, &kCaptureRate, &kCapturesFollow, &kEventsFlow, &kRunsEnd, &kMetadataPaced},
          [](WalkBuilder& walk) { SayNothing(walk, true); }, 8500ms),
      PlainWalk(
          "session-idle", "Select nothing and say nothing for 8 s, and then capture.",
          {&kStaysUp, &kOnlySelected}, [](WalkBuilder& walk) { SayNothing(walk, false); }, 8500ms),
      PlainWalk("order-seeded", "Send 100 seeded commands at uneven times.", of_orders,
                PlaySeededCommands, 3s),
      PlainWalk("many-commands", "Send 3,000 commands, each as soon as the last is answered.",
                {&kSelectionIsEchoed, &kEchoMatches, &kAnswersPromptly}, SendManyCommands, 2s),
      HarmfulWalk("command-bursts", "Send 5,000 selections in eight writes.",
                  {&kRepliesKept, &kRepliesInOrder}, SendBursts, 6s),
  };
  for (std::size_t part = 0; part < kOrderIds.size(); ++part) {
    cases.push_back(PlainWalk(
        kOrderIds.at(part), "Send an eighth of all sequences of three commands.", of_orders,
        [part](WalkBuilder& walk) { PlayPartOfAllTriples(walk, part); }, 5s));
  }
  for (Case& each : cases) each.generated = true;
  return cases;
}

}  // namespace pipecheck::conformance
