// A target's timeline is read, switched off, and switched on.

#include <map>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include "conformance/cases/case_lists.h"
#include "conformance/cases/timeline_watch.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

constexpr const char* kNoEvents = "the program records no steady stream of events";

void TimelineIsRead(FakeHost& host) {
  TimelineWatch timeline(host);
  host.Handshake();
  timeline.RequireOn();
  timeline.AwaitWellKnownLabels();
  const bool flowing = timeline.AwaitEvents();
  timeline.SettleReferences();
  host->Require(flowing, kNoEvents);
}

void TimelineIsSwitchedOff(FakeHost& host) {
  TimelineWatch timeline(host);
  host.Handshake();
  timeline.RequireOn();
  host->Require(timeline.AwaitEvents(), kNoEvents);
  timeline.SwitchOff();
}

// Notices which parts of the structure are sent again.
class Repeats {
 public:
  void OnMessage(const TimelineMessage& message) {
    const auto note = [&](const char* part, Guid a, Guid b) {
      if (!seen_.emplace(part, a, b).second) parts.insert(part);
    };
    if (const auto* entity = std::get_if<Entity>(&message)) note("entities", entity->guid, 0);
    if (const auto* type = std::get_if<EventClass>(&message)) note("event classes", type->guid, 0);
    const auto* label = std::get_if<Label>(&message);
    if (label != nullptr && label->text == "end_of_life") note("well-known labels", label->guid, 0);
    const auto* link = std::get_if<Relationship>(&message);
    if (link != nullptr && link->type == RelationshipType::kRetention) {
      note("retention links", link->head, link->tail);
    }
  }

  std::set<std::string_view> parts;

 private:
  std::set<std::tuple<std::string_view, Guid, Guid>> seen_;
};

// Declaring things again is normal, so only what follows every 0/6, and only 0/6, counts.
void SecondActivationChangesNothing(FakeHost& host) {
  Repeats repeats;
  TimelineWatch timeline(host);
  timeline.on_message = [&](const auto& message, const Place&) { repeats.OnMessage(message); };
  host.Handshake();
  timeline.RequireOn();
  host->Require(host.Lists(PacketType::kActivateTimeline), "the target does not list 0/6");
  const auto watch = [&](Duration window) {
    const std::uint64_t directories = timeline.directories();
    repeats.parts.clear();
    host->Linger(host->Window(window));
    if (timeline.directories() > directories) repeats.parts.insert("timeline directory");
    return repeats.parts;
  };
  watch(150ms);
  host->Stake(kSecondActivation, "Sent 0/6 while the timeline was on.");
  std::optional<std::set<std::string_view>> suspects;
  for (const Duration window : {250ms, 170ms, 310ms}) {
    const auto unasked = watch(window);
    host.Send(ActivateTimeline{});
    auto answer = watch(window);
    std::erase_if(answer, [&](std::string_view part) {
      return unasked.contains(part) || (suspects && !suspects->contains(part));
    });
    if (answer.empty()) return;
    suspects = answer;
  }
  host->FailAndEnd(kSecondActivation,
                   {"no answer", fmt::format("It sent the {} again.", *suspects->rbegin()),
                    host.link().last_write()});
}

// Finds references to what was declared only before the timeline was switched on again.
class StaleReferences {
 public:
  void OnMessage(const TimelineMessage& message, const Place& place) {
    std::visit(
        [&](const auto& declared) {
          if constexpr (requires { declared.guid; }) guids_[declared.guid].round = round_;
        },
        message);
    if (const auto* type = std::get_if<EventClass>(&message); type != nullptr && type->name) {
      Refer(*type->name, place);
    }
    const auto* link = std::get_if<Relationship>(&message);
    if (link == nullptr) return;
    if (round_ == 1 && link->type == RelationshipType::kExecution) guids_[link->head].work = true;
    Refer(link->head, place);
    Refer(link->tail, place);
    if (link->attribute != 0) Refer(link->attribute, place);
  }

  void SwitchedOnAgain() { round_ = 2; }

  // The first such reference in a packet before this index.
  std::optional<std::pair<Guid, Place>> First(std::uint64_t before_packet) const {
    std::optional<std::pair<Guid, Place>> first;
    for (const auto& [guid, use] : uses_) {
      const auto known = guids_.find(guid);
      if (known == guids_.end() || known->second.round != 1) continue;
      // Work that was in flight is soon over, while structure is referred to again and again.
      if (use.first.packet >= before_packet || (known->second.work && use.packets < 3)) continue;
      if (!first || use.first.offset < first->second.offset) first = {guid, use.first};
    }
    return first;
  }

 private:
  struct Known {
    int round = 0;      // Of its last declaration.
    bool work = false;  // It had an event in the first round.
  };
  struct Use {
    Place first;
    std::uint64_t last_packet;
    int packets = 1;
  };

  void Refer(Guid guid, const Place& place) {
    const auto known = guids_.find(guid);
    if (round_ == 1 || known == guids_.end() || known->second.round != 1) return;
    Use& use = uses_.try_emplace(guid, Use{place, place.packet}).first->second;
    if (std::exchange(use.last_packet, place.packet) != place.packet) ++use.packets;
  }

  int round_ = 1;
  std::map<Guid, Known> guids_;
  std::map<Guid, Use> uses_;
};

void TimelineIsSwitchedOnAgain(FakeHost& host) {
  StaleReferences stale;
  TimelineWatch timeline(host);
  timeline.on_message = [&](const auto& message, const Place& at) { stale.OnMessage(message, at); };
  host.Handshake();
  timeline.RequireOn();
  timeline.AwaitWellKnownLabels();
  const bool flowing = timeline.AwaitEvents();
  timeline.SettleReferences();
  Findings& findings = host->findings();
  const bool sound = !findings.Failed(kReferencesResolve);
  // Declarations that were on their way when it stopped are owed only once it starts again.
  if (sound) findings.Blame({&kReferencesResolve}, kActivationResends);
  timeline.SwitchOff();
  host.link().monitor().timeline().ForgetUnresolved();

  stale.SwitchedOnAgain();
  timeline.SwitchOnAgain();
  timeline.AwaitWellKnownLabels();
  host->Require(!findings.Failed(kLabelsDeclared), "it breaks timeline.well-known-labels");
  host->Require(sound, "it breaks timeline.references-resolve");
  if (flowing) timeline.AwaitEvents();
  host->Linger(100ms);
  const std::uint64_t so_far = host.link().monitor().packets(Side::kTarget);
  host->WaitFor([&] { return !stale.First(so_far); }, host->Window(2s));
  findings.Exercise(kActivationResends);
  if (const auto first = stale.First(so_far)) {
    host->FailAndEnd(
        kActivationResends,
        {fmt::format("a new declaration of GUID {:#x}", first->first),
         "This packet refers to it, but it was declared only before the 0/7.", first->second});
  }
  timeline.SettleReferences();
}

}  // namespace

std::vector<Case> TimelineCases() {
  return {
      PlainCase(
          "timeline", "Read the timeline, after switching it on if need be.",
          {&kTimelineDirectoryLayout, &kTimelineDirectoryWhole, &kTimelineForm,
           &kTimelineDirectoryFirst, &kMessagesAsDeclared, &kRelationshipType, &kReferencesResolve,
           &kReferenceKinds, &kGuidOneMeaning, &kEventClock, &kLabelsDeclared, &kNoStreamId,
           &kNoSequenceNumber, &kActivation, &kCharacterSet, &kPadding},
          AsHost<TimelineIsRead>),
      PlainCase("timeline-on-twice", "Send 0/6 while the timeline is on.", {&kSecondActivation},
                AsHost<SecondActivationChangesNothing>, 700ms),
      PlainCase("timeline-off", "Switch the timeline off.", {&kDeactivation},
                AsHost<TimelineIsSwitchedOff>, 800ms),
      PlainCase("timeline-off-and-on", "Switch the timeline off, and on again.",
                {&kActivation, &kActivationResends, &kLabelsDeclared, &kReferencesResolve},
                AsHost<TimelineIsSwitchedOnAgain>, 1200ms),
  };
}

}  // namespace pipecheck::conformance
