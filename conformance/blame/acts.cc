#include "conformance/blame/acts.h"

#include <algorithm>
#include <array>

#include "conformance/blame/host_blame.h"
#include "conformance/blame/removals.h"
#include "conformance/blame/target_blame.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

// A fault may be of several kinds.
enum FaultKind : unsigned {
  kLoss = 1 << 0,  // A death or a hang-up.
  kSilence = 1 << 1,
  kFailure = kLoss | kSilence,
  // Of a target.
  kNoDirectory = 1 << 2,
  kWrongBytes = 1 << 3,
  kMisreading = 1 << 4,
  kBrokenFraming = 1 << 5,
  kLostStructure = 1 << 6,
  kMissingContent = 1 << 7,  // It still answers, and leaves out part of its timeline.
  // Of a host.
  kDisobedience = 1 << 8,
  kWrongReports = 1 << 9,
  kWrongCommands = 1 << 10,
};

unsigned KindsOf(Symptom symptom, const Rule& rule) {
  const auto kind_if = [&](unsigned kind, RuleList among) {
    return std::ranges::count(among, &rule) != 0 ? kind : 0U;
  };
  if (IsLoss(symptom)) return kLoss;
  if (kind_if(1, {&kWorkGoesOn, &kFreesResources, &kSteadyMemory, &kRests, &kEndsCleanly}) != 0)
    return 0;
  if (rule.side == Side::kHost) {
    return kind_if(kSilence, {&kHostAcknowledges, &kHostKeepsSession}) |
           kind_if(kDisobedience, {&kHostSelectsWhenTold}) |
           kind_if(kWrongReports,
                   {&kHostDecodesValues, &kHostDecodesDirectory, &kHostDecodesTimeline}) |
           kind_if(kWrongCommands, {&kHostWellFormed, &kHostKnownCommands, &kHostAcknowledgesFirst,
                                    &kHostDeclaredUids, &kHostUniqueUids});
  }
  if (symptom == Symptom::kSilence &&
      kind_if(1, {&kEventsAccounted, &kValuesLabel, &kActivationResends, &kReferencesResolve}) != 0)
    return kMissingContent;
  if (symptom == Symptom::kSilence)
    return kSilence | kind_if(kNoDirectory, {&kDirectoryAfterAck, &kDirectoryOnRequest});
  // A second session must not turn a warning into a failure.
  return (rule.level == reports::Level::kMust ? kWrongBytes : 0U) |
         kind_if(kMisreading,
                 {&kEchoMatches, &kStops, &kEchoDropsUnknown, &kEchoDropsRepeated, &kEchoLength,
                  &kJobEchoed, &kJobEchoMatches, &kOnlySelected, &kDeactivation}) |
         kind_if(kBrokenFraming,
                 {&kLength, &kKnownType, &kReservedBits, &kNoStreamId, &kNoSequenceNumber,
                  &kMessagesAsDeclared, &kCaptureLength, &kCaptureHeader}) |
         kind_if(kLostStructure, {&kReferencesResolve, &kTimelineDirectoryFirst});
}

ActRow::Rules Rules(const Rule* death, const Rule* hang_up = nullptr, const Rule* silence = nullptr,
                    const Rule* bytes = nullptr) {
  return {death, hang_up, silence, bytes != nullptr ? bytes : silence};
}

ActRow::Rules All(const Rule& rule) { return {&rule, &rule, &rule, &rule}; }

}  // namespace

const ActRow& RowOf(Act act) {
  static const std::array kRows{
#define PIPECHECK_ACT(name, rules, explains, harm, rank, removal) \
  ActRow{rules, explains, ActRow::Harm::harm, rank, removals::removal},
#include "conformance/blame/acts.inc"
#undef PIPECHECK_ACT
  };
  return kRows.at(static_cast<std::size_t>(act));
}

bool CanExplain(Act act, Symptom symptom, const Rule& rule) {
  return (RowOf(act).explains & KindsOf(symptom, rule)) != 0;
}

const Rule& RuleAfter(Act act, Symptom symptom, const Rule* otherwise) {
  const ActRow::Rules& after = RowOf(act).rules;
  const Rule* const broken = IsDeath(symptom)               ? after.death
                             : symptom == Symptom::kHangUp  ? after.hang_up
                             : symptom == Symptom::kSilence ? after.silence
                                                            : after.bytes;
  return broken != nullptr ? *broken : *otherwise;
}

std::set<const Rule*> ProvokedBy(const Walk& walk) {
  if (walk.program == Side::kHost) return HostBlame(walk).Provoked(walk.steps.size());
  TargetBlame blame(walk.order);
  for (const trace::Chunk& write : TraceOf(walk)) {
    if (write.connection != walk.steps.front().connection) continue;
    write.bytes.empty() ? blame.OnHangUp() : blame.OnWrite(write.bytes);
  }
  return blame.provoked();
}

}  // namespace pipecheck::conformance
