#include "conformance/model/target_model.h"

#include <functional>
#include <vector>

#include <gmock/gmock.h>

#include "conformance/model/test_support.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

TEST(TargetModel, KnowsWhatEachCommandIsOwed) {
  struct Row {
    const char* name;
    std::function<void(Session&)> play;
    Ids broken;  // Once the time for an answer is over.
  };
  const PeriodicSelection stop{.empty = true};
  const auto repeat_metadata = [](Session& session, int copies) {
    for (int i = 0; i < copies; ++i) session.Target(SampleMetadata());
  };
  for (const Row& row : std::vector<Row>{
           {"waits", [](Session&) {}, {}},
           {"begins", [](Session& s) { s.Begin(); }, {}},
           {"no directory", [](Session& s) { s.Host(Acknowledgement{}); },
            IdsOf({&kDirectoryAfterAck})},
           {"early directory",
            [](Session& s) { s.Target(PlainDirectory()).Host(Acknowledgement{}); },
            IdsOf({&kSilentUntilAck})},
           {"early command", [&](Session& s) { s.Host(stop).Begin(); }, {}},
           {"second 0/1", [](Session& s) { s.Begin().Host(Acknowledgement{}); }, {}},
           {"0/3", [](Session& s) { s.Begin().Host(DirectoryRequest{}); },
            IdsOf({&kDirectoryOnRequest})},
           {"0/3, half answered",
            [](Session& s) { s.Begin().Host(DirectoryRequest{}).Target(PlainDirectory()); },
            IdsOf({&kTimelineDirectoryOnRequest})},
           {"0/4", [&](Session& s) { s.Begin().Host(stop); }, IdsOf({&kSelectionIsEchoed})},
           {"0/4, echoed", [&](Session& s) { s.Begin().Host(stop).Target(stop); }, {}},
           {"0/4, echoed twice",
            [&](Session& s) { s.Begin().Host(stop).Target(stop).Target(stop); },
            IdsOf({&kEchoMatches})},
           {"0/5",
            [](Session& s) {
              s.Begin().Host(JobSelection{1, {11}});
            },
            IdsOf({&kJobEchoed})},
           {"0/6", [](Session& s) { s.Begin().Host(ActivateTimeline{}); }, IdsOf({&kActivation})},
           {"0/7", [](Session& s) { s.Begin().Host(DeactivateTimeline{}); }, {}},
           {"metadata in flight", [&](Session& s) { repeat_metadata(s.Begin(), 3); }, {}},
           {"metadata for ever", [&](Session& s) { repeat_metadata(s.Begin(), 4); },
            IdsOf({&kMetadataPaced})},
           {"a flood of metadata", [&](Session& s) { repeat_metadata(s, 100); },
            IdsOf({&kMetadataPaced})},
       }) {
    Session session;
    row.play(session);
    EXPECT_EQ(session.Wait(6s).Broken(), row.broken) << row.name;
  }
}

}  // namespace
}  // namespace pipecheck::conformance
