// Targets with a faulty timeline.

#include <algorithm>

#include "conformance/mutants/test_peers.h"

namespace pipecheck::conformance::mutants {

namespace {

constexpr Uid kLastRun = 60000;  // A free place in the target's values.

void EditLinks(TestTarget& t, const char* attribute, const Peer::Hook<Relationship>& edit) {
  EditMessages<Relationship>(t, [&t, attribute, edit](auto& link) {
    if (link.attribute == t.timeline.LabelOf(attribute)) edit(link);
  });
}

void RekeyLayerName(TestTarget& t, const char* key) {
  EditMessages<Relationship>(t, [&t, key](auto& link) {
    if (link.tail == t.timeline.LabelOf("Pool")) link.attribute = t.timeline.LabelOf(key);
  });
}

void EditInferences(TestTarget& t, const Peer::Hook<std::vector<TimelineMessage>>& edit) {
  t.Edit<TimelineMessages>([&t, edit](auto& packet) {
    const auto* const link =
        packet.messages.size() > 2 ? std::get_if<Relationship>(&packet.messages[2]) : nullptr;
    if (link != nullptr && link->attribute == t.timeline.LabelOf("execution_of"))
      edit(packet.messages);
  });
}

// An inference ends with this event, and then its link.
auto EndOf(std::vector<TimelineMessage>& inference) {
  const auto is_event = [](auto& message) { return std::holds_alternative<Event>(message); };
  return std::find_if(inference.rbegin(), inference.rend(), is_event).base() - 1;
}

}  // namespace

TestPeers TimelineMutants() {
  using namespace rules;
  using enum PacketType;
  return {
      {"HasStreamVersionThree",
       {&kTimelineDirectoryLayout},
       [](TestTarget& t) { t.timeline_directory.stream_version = 3; }},
      {"SendsItsTimelineDirectoryShort",
       {&kTimelineDirectoryWhole},
       [](TestTarget& t) { t.Lay(kTimelineDirectory, {.short_end = true}); }},
      {"SendsTheOldTimeline",
       {&kTimelineForm},
       [](TestTarget& t) {
         t.timeline_directory = StandardTimelineDirectory(8, TimelineForm::kOld);
         t.on_send = [&t](Packet& packet) {
           if (auto* messages = std::get_if<TimelineMessages>(&packet))
             *messages = t.timeline.InOldIdiom(*messages);
         };
       }},
      {"SendsLabelsBeforeTheirDirectory",
       {&kTimelineDirectoryFirst},
       [](TestTarget& t) {
         t.Edit<TimelineDirectory>([&t](auto&) {
           if (t.timeline_on) t.Send(t.timeline.WellKnown());
         });
       }},
      {"DeclaresWiderThreadIdsThanItSends",
       {&kMessagesAsDeclared},
       [](TestTarget& t) {
         t.Patch(kTimelineDirectory, [](Bytes& bytes) { bytes.at(kHeaderSize + 2) ^= 4 ^ 8; });
       }},
      {"HasAFifthRelationshipType",
       {&kRelationshipType},
       [](TestTarget& t) {
         EditMessages<Relationship>(t, [&t](auto& link) {
           if (link.attribute == t.timeline.LabelOf("child")) link.type = RelationshipType{4};
         });
       }},
      {"NeverDeclaresItsNetwork",
       {&kReferencesResolve, &kActivationResends},
       [](TestTarget& t) {
         t.Withhold<TimelineMessages>(
             [&t](auto& packet) { return t.timeline.IsStructure(packet); });
       }},
      {"TakesALabelForAnEventClass",
       {&kReferenceKinds},
       [](TestTarget& t) {
         EditMessages<Relationship>(t, [&t](auto& link) {
           if (link.type == RelationshipType::kExecution)
             link.attribute = t.timeline.LabelOf("end_of_life");
         });
       }},
      {"GivesEveryLinkOneGuid",
       {&kGuidOneMeaning},
       [](TestTarget& t) { EditMessages<Relationship>(t, [](auto& link) { link.guid = 0; }); }},
      {"TimesEventsInMicroseconds",
       {&kEventClock},
       [](TestTarget& t) { EditMessages<Event>(t, [](auto& event) { event.timestamp /= 1000; }); },
       "in microseconds"},
      {"GivesItsLayerALabelAsParent",
       {&kLinkEnds},
       [](TestTarget& t) {
         EditLinks(t, "child", [&t](auto& link) { link.head = t.timeline.LabelOf("network"); });
       }},
      {"LinksFromChildToParent",
       {&kLinkDirection},
       [](TestTarget& t) {
         EditLinks(t, "child", [](auto& link) { std::swap(link.head, link.tail); });
       }},
      {"MakesItsLayerItsOwnParent",
       {&kContainment},
       [](TestTarget& t) { EditLinks(t, "child", [](auto& link) { link.head = link.tail; }); }},
      {"GivesNamesAsTypes", {&kEntityType}, [](TestTarget& t) { RekeyLayerName(t, "type"); }},
      {"NamesNoLayer", {&kProperties}, [](TestTarget& t) { RekeyLayerName(t, "index"); }},
      {"SendsAnEventOfNothing",
       {&kEventOwner},
       [](TestTarget& t) {
         EditInferences(t, [](auto& messages) {
           Event stray = std::get<Event>(*EndOf(messages));
           stray.guid += Guid{1} << 40;
           messages.emplace_back(stray);
         });
       }},
      {"EndsBeforeItStarts",
       {&kLives},
       [](TestTarget& t) {
         EditInferences(
             t, [](auto& messages) { std::get<Event>(*EndOf(messages)).timestamp -= 600'000; });
       }},
      {"EndsNoInference",
       {&kRunsEnd},
       [](TestTarget& t) {
         EditInferences(t, [](auto& messages) { messages.erase(EndOf(messages), messages.end()); });
       }},
      {"NestsEachInferenceInTheLast",
       {&kRunsNest},
       [](TestTarget& t) {
         t.Before<ActivateTimeline>([&t](auto&) { t.values.erase(kLastRun); });
         EditInferences(t, [&t](auto& messages) {
           const Guid run = std::get<Entity>(messages.front()).guid;
           if (const Guid last = std::exchange(t.values[kLastRun], run); last != 0 && t.timeline_on)
             messages.emplace_back(
                 Relationship{RelationshipType::kRetention, run + (Guid{1} << 40), last, run, 0});
         });
       }},
      {"StopsRecordingAtItsThirdSelection",
       {&kEventsFlow},
       [](TestTarget& t) {
         t.After<PeriodicSelection>([&t, count = 0](auto&) mutable {
           if (++count == 3) t.inference_interval = 1h;
         });
       }},
      {"MisspellsAWellKnownLabel",
       {&kLabelsDeclared},
       [](TestTarget& t) {
         EditMessages<Label>(t, [](auto& label) {
           if (label.text == "backendId") label.text = "backend_id";
         });
       },
       "backendId"},
      {"AnswersARequestWithOneDirectory",
       {&kTimelineDirectoryOnRequest},
       [](TestTarget& t) {
         t.Ignore<DirectoryRequest>([&t](auto&) {
           if (t.session().acknowledged) t.Send(t.directory);
           return true;
         });
       }},
      {"IgnoresActivation",
       {&kActivation, &kActivationResends},
       [](TestTarget& t) { t.Ignore<ActivateTimeline>(); }},
      {"StartsOffAndIgnoresActivation",
       {&kActivation},
       [](TestTarget& t) {
         t.starts_with_timeline = false;
         t.Ignore<ActivateTimeline>();
       }},
      {"SendsItsStructureOnce",
       {&kActivationResends},
       [](TestTarget& t) {
         t.Withhold<TimelineMessages>([&t, sent = false](auto& packet) mutable {
           return t.timeline.IsStructure(packet) && std::exchange(sent, true);
         });
       }},
      {"SendsItsStructureOnEachActivation",
       {&kSecondActivation},
       [](TestTarget& t) {
         t.Before<ActivateTimeline>([&t](auto&) {
           if (t.timeline_on) t.Send(t.timeline.Structure());
         });
       }},
      {"IgnoresDeactivation",
       {&kDeactivation, &kActivation},
       [](TestTarget& t) { t.Ignore<DeactivateTimeline>(); }},
  };
}

}  // namespace pipecheck::conformance::mutants
