#include "conformance/blame/acts.h"

#include <functional>
#include <vector>

#include <gmock/gmock.h>

#include "conformance/blame/host_blame.h"
#include "conformance/blame/target_blame.h"
#include "conformance/rules/rules.h"
#include "conformance/walk/host_walk_builder.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

Step Send(const Packet& command, Cuts cuts = {}, bool joined = false) {
  return {SendStep{Encoder().Encode(command), std::move(cuts), {}, joined}};
}

std::vector<Provocation> SuspectsOfACrash(const Walk& walk) {
  if (walk.program == Side::kHost) return SuspectsIn(walk, Symptom::kCrash, kHostAcknowledges, {});
  TargetBlame blame(walk.order);
  for (const trace::Chunk& write : TraceOf(walk)) {
    blame.set_step(static_cast<std::uint32_t>(walk.steps.size() - 1));
    write.bytes.empty() ? blame.OnHangUp() : blame.OnWrite(write.bytes);
  }
  return blame.Suspects(Symptom::kCrash, kStaysUp);
}

void ExpectFirstAndRemovable(Act act, const Walk& walk) {
  SCOPED_TRACE(RowOf(act).rules.death->id);
  const std::vector<Provocation> suspects = SuspectsOfACrash(walk);
  ASSERT_FALSE(suspects.empty());
  EXPECT_EQ(suspects.front().act, act);
  EXPECT_EQ(
      std::ranges::count(SuspectsOfACrash(Without(suspects.front(), walk)), act, &Provocation::act),
      0);
}

TEST(Acts, OnATargetAreFoundAndCanBeTakenOut) {
  for (const auto& [act, last] : std::vector<std::pair<Act, Step>>{
           {Act::kSecondAck, Send(Acknowledgement{})},
           {Act::kSplitHeader, Send(DirectoryRequest{}, {4})},
           {Act::kSplitBody, Send(PeriodicSelection{10ms, {1}}, {9})},
           {Act::kJoin, Send(DirectoryRequest{}, {}, true)},
           {Act::kUnknownPacket, Send(RawPacket{MakePacketType(9, 9)})},
           {Act::kMalformed, Send(RawPacket{PacketType::kPeriodicSelection, Bytes(1)})},
           {Act::kRepeatedUid, Send(PeriodicSelection{10ms, {1, 1}})},
           {Act::kTinyPeriod, Send(PeriodicSelection{1us, {1}})},
           {Act::kHangUp, {HangUpStep{}}},
       }) {
    Walk walk{.steps = {Send(Acknowledgement{}), last}};
    walk.steps[0].handshake = true;
    walk.steps[1].number = 1;
    ExpectFirstAndRemovable(act, walk);
  }
}

TEST(Acts, OnAHostAreFoundAndCanBeTakenOut) {
  using Write = std::function<void(HostWalkBuilder&)>;
  for (const auto& [act, write] : std::vector<std::pair<Act, Write>>{
           {Act::kMalformedTarget,
            [](auto& walk) {
              walk.ConnectPlain().Send(RawPacket{PacketType::kPeriodicCapture, Bytes(3)});
            }},
           {Act::kSilentTarget, [](auto& walk) { walk.Connect(); }},
           {Act::kStalledTarget, [](auto& walk) { walk.ConnectPlain().Do(StallStep{}); }},
           {Act::kTargetsInTurn, [](auto& walk) { walk.ConnectPlain().Do(HangUpStep{}); }},
           {Act::kSeveralTargets,
            [](auto& walk) {
              walk.ConnectPlain();
              walk.ConnectPlain();
            }},
           {Act::kQuiet,
            [](auto& walk) {
              walk.ConnectPlain();
              walk.Pause(2s);
            }},
           {Act::kSplitPackets, [](auto& walk) { walk.Connect().Greet().set_cuts({3}); }},
           {Act::kJoinPackets, [](auto& walk) { walk.ConnectPlain().Serve().set_joined(true); }},
           {Act::kRepeatMetadata, [](auto& walk) { walk.ConnectPlain().Send(SampleMetadata()); }},
           {Act::kShortDirectory,
            [](auto& walk) {
              walk.ConnectPlain().Send(StandardTimelineDirectory(), {.short_end = true});
            }},
           {Act::kOddDirectory, [](auto& walk) { walk.ConnectPlain().Send(RichDirectory()); }},
           {Act::kBigEndian, [](auto& walk) { walk.Connect(ByteOrder::kBig).Greet(); }},
       }) {
    ExpectFirstAndRemovable(act, HostWalkBuilder::WalkOf(write));
  }
}

TEST(Acts, ExplainOnlyWhatTheyCanCause) {
  struct Row {
    Act act;
    Symptom symptom;
    const Rule* by_itself;
    const Rule* blamed;  // Null if the act can't explain it.
  };
  for (const Row& row : std::vector<Row>{
           {Act::kSplitBody, Symptom::kBytes, &kEchoMatches, &kSplitBody},
           {Act::kSplitBody, Symptom::kBytes, &kPadding, nullptr},
           {Act::kLateAck, Symptom::kBytes, &kReferencesResolve, &kLateAckStructure},
           {Act::kLateAck, Symptom::kSilence, &kDirectoryAfterAck, &kLateAck},
           {Act::kUnknownPacket, Symptom::kCrash, &kStaysUp, &kUnknownSurvived},
           {Act::kUnknownPacket, Symptom::kHangUp, &kStaysUp, &kUnknownSkipped},
           {Act::kManyCounters, Symptom::kSilence, &kDirectoryAfterAck, &kBigDirectory},
           {Act::kManyCounters, Symptom::kSilence, &kSelectionIsEchoed, nullptr},
           {Act::kLeaveLongPeriod, Symptom::kCrash, &kStaysUp, nullptr},
           {Act::kBigEndian, Symptom::kBytes, &kHostWellFormed, &kHostBigEndian},
           {Act::kBigEndian, Symptom::kBytes, &kHostDecodesValues, nullptr},
       }) {
    const bool explains = CanExplain(row.act, row.symptom, *row.by_itself);
    EXPECT_EQ(explains ? &RuleAfter(row.act, row.symptom, row.by_itself) : nullptr, row.blamed)
        << static_cast<int>(row.act) << ", " << NameOf(row.symptom) << ", " << row.by_itself->id;
  }
}

}  // namespace
}  // namespace pipecheck::conformance
