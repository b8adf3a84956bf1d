// Targets with a faulty timeline.

#include "conformance/mutants/specimen.h"

namespace pipecheck::conformance::mutants {

Specimens TimelineMutants() {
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
         t.Patch(kTimelineDirectory, [](Bytes& bytes) { bytes.at(kHeaderSize + 2) = 8; });
       }},
      {"HasAFifthRelationshipType",
       {&kRelationshipType},
       [](TestTarget& t) {
         EditMessages<Relationship>(t, [&t](auto& link) {
           if (link.attribute == t.timeline.LabelOf("child")) link.type = RelationshipType{4};
         });
       }},
      {"NeverDeclaresItsNetwork",
       {&kReferencesResolve},
       [](TestTarget& t) {
         t.Withhold<TimelineMessages>(
             [&t](auto& packet) { return packet == t.timeline.Structure(); });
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
      {"IgnoresActivation", {&kActivation}, [](TestTarget& t) { t.Ignore<ActivateTimeline>(); }},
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
           return packet == t.timeline.Structure() && std::exchange(sent, true);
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
       {&kDeactivation},
       [](TestTarget& t) { t.Ignore<DeactivateTimeline>(); }},
  };
}

}  // namespace pipecheck::conformance::mutants
