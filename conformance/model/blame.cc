#include "conformance/model/blame.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "conformance/model/host_blame.h"
#include "conformance/monitor/describe.h"
#include "conformance/monitor/findings.h"
#include "conformance/rules/rules.h"
#include "reference/wire/encoder.h"

namespace pipecheck::conformance {
namespace {

using namespace std::chrono_literals;
using namespace rules;

// A target may take a longer command for absurd, unless it selects the target's own counters.
constexpr std::size_t kLongestOrdinaryCommand = 4096;

// With more commands at once, a missing reply points to the room for replies, not to the reading.
constexpr int kMostOrdinaryJoins = 7;

// Which faults in the program's bytes an act can cause.
enum class Causes : std::uint8_t { kNone, kMisreading, kBrokenFraming, kLostStructure, kAnything };
// Whether its harm may still show after the program has answered again.
enum class Harm : std::uint8_t { kAtOnce, kLater };

struct ActRules {
  const Rule* death;
  const Rule* hang_up;
  const Rule* failure;
  Causes causes;
  Harm harm;
};

ActRules RulesOf(Act act) {
  using enum Causes;
  using enum Harm;
  const auto all = [](const Rule& rule, Causes causes, Harm harm) {
    return ActRules{&rule, &rule, &rule, causes, harm};
  };
  // clang-format off
  switch (act) {
    case Act::kWithholdAck:      return {&kNoAckSurvived, nullptr, nullptr, kNone, kAtOnce};
    case Act::kEarlyCommand:     return {&kNoAckSurvived, &kSilentUntilAck, &kSilentUntilAck, kMisreading, kLater};
    case Act::kLateAck:          return {&kLateAck, nullptr, &kLateAck, kLostStructure, kLater};
    case Act::kSecondAck:        return all(kSecondAck, kNone, kAtOnce);
    case Act::kSecondActivation: return all(kSecondActivation, kNone, kAtOnce);
    case Act::kSplitHeader:      return all(kSplitHeader, kMisreading, kAtOnce);
    case Act::kSplitBody:        return all(kSplitBody, kMisreading, kAtOnce);
    case Act::kJoin:             return all(kJoinedCommands, kMisreading, kAtOnce);
    case Act::kBurst:            return all(kRepliesKept, kMisreading, kAtOnce);
    case Act::kUnknownPacket:    return {&kUnknownSurvived, &kUnknownSkipped, &kUnknownSkipped, kMisreading, kAtOnce};
    case Act::kMalformed:        return {&kMalformedSurvived, nullptr, &kMalformedSurvived, kNone, kLater};
    case Act::kUndeclaredUid:    return {&kMalformedSurvived, &kEchoDropsUnknown, &kMalformedSurvived, kNone, kAtOnce};
    case Act::kRepeatedUid:      return {&kMalformedSurvived, &kEchoDropsRepeated, &kMalformedSurvived, kNone, kLater};
    case Act::kTinyPeriod:       return all(kTinyPeriodSurvived, kNone, kLater);
    case Act::kLeaveLongPeriod:  return {nullptr, nullptr, &kAnswersPromptly, kNone, kLater};
    case Act::kHugeLength:       return {&kHugeLengthSurvived, nullptr, nullptr, kNone, kLater};
    case Act::kStall:            return all(kStallSurvived, kBrokenFraming, kLater);
    case Act::kCommandInStall:   return {&kRepliesKept, &kStallSurvived, &kRepliesKept, kBrokenFraming, kLater};
    case Act::kHangUp:           return {&kHangUpSurvived, nullptr, nullptr, kNone, kLater};
    case Act::kReconnect:        return {&kHangUpSurvived, nullptr, &kStartsAfresh, kAnything, kLater};
    case Act::kManyCounters:     return all(kBigDirectory, kNone, kLater);
    case Act::kBigSelection:     return all(kBigCapture, kMisreading, kLater);
    case Act::kDeclareEntity:    return all(kValuesLabel, kNone, kAtOnce);
    case Act::kEventBurst:       return all(kEventsAccounted, kNone, kLater);
    default:                    break;
  }
  // clang-format on
  return {nullptr, nullptr, nullptr, kNone, kLater};
}

bool CanCause(Causes causes, const Rule& rule) {
  const auto among = [&](RuleList list) { return std::ranges::count(list, &rule) != 0; };
  switch (causes) {
    case Causes::kMisreading:
      return among({&kEchoMatches, &kStops, &kEchoDropsUnknown, &kEchoDropsRepeated, &kEchoLength,
                    &kJobEchoed, &kJobEchoMatches, &kOnlySelected, &kDeactivation});
    case Causes::kBrokenFraming:
      return among({&kLength, &kKnownType, &kReservedBits, &kNoStreamId, &kNoSequenceNumber,
                    &kMessagesAsDeclared, &kCaptureLength, &kCaptureHeader});
    case Causes::kLostStructure:
      return among({&kReferencesResolve, &kTimelineDirectoryFirst});
    default:
      return causes == Causes::kAnything;
  }
}

std::string Sent(const Frame& frame, const char* how = "") {
  return fmt::format("Sent {}{} with a body of {} bytes.", how, NameOf(frame.type),
                     frame.body.size());
}

}  // namespace

void Blame::Provoke(Act act, std::string context) {
  const ActRules of_act = RulesOf(act);
  Provocation provocation{act, of_act.death, of_act.hang_up, of_act.failure, std::move(context)};
  const auto earlier = std::ranges::find(provocations_, act, &Provocation::act);
  if (earlier != provocations_.end()) {
    provocation.steps = std::move(earlier->steps);
    provocation.plain = std::move(earlier->plain);
    provocations_.erase(earlier);
  }
  provocation.steps.insert(step_);
  provocation.place = place_;
  provocations_.push_back(std::move(provocation));
  for (const Rule* rule : {of_act.death, of_act.failure}) {
    if (rule != nullptr) provoked_.insert(rule);
  }
}

std::vector<const Rule*> Blame::Survived() {
  std::vector<const Rule*> kept;
  std::erase_if(provocations_, [&](const Provocation& provocation) {
    for (const Rule* rule : {provocation.death, provocation.failure}) {
      if (rule != nullptr) kept.push_back(rule);
    }
    return RulesOf(provocation.act).harm == Harm::kAtOnce;
  });
  return kept;
}

const Provocation* Blame::Explain(Symptom symptom, const Rule& rule) const {
  const bool of_directory = &rule == &kDirectoryAfterAck || &rule == &kDirectoryOnRequest;
  const auto found =
      std::find_if(provocations_.rbegin(), provocations_.rend(), [&](const Provocation& each) {
        if (symptom == Symptom::kBytes) return CanCause(RulesOf(each.act).causes, rule);
        if (symptom != Symptom::kSilence) return each.death != nullptr;
        return each.failure != nullptr && (each.act != Act::kManyCounters || of_directory);
      });
  return found != provocations_.rend() ? &*found : nullptr;
}

const Provocation* Blame::CutIn(const Provocation& cause) const {
  const auto is_cut = [](Act act) { return act == Act::kSplitHeader || act == Act::kSplitBody; };
  const auto found = std::ranges::find_if(provocations_, [&](const Provocation& each) {
    return is_cut(each.act) && each.steps.contains(*cause.steps.rbegin());
  });
  return found != provocations_.end() && !is_cut(cause.act) ? &*found : nullptr;
}

void Blame::OnWrite(ByteView bytes, const std::optional<reports::Place>& place) {
  if (framer_.refusal()) return;
  place_ = place;
  framer_.Feed(bytes);
  for (int packets = 1; const std::optional<Frame> frame = framer_.Next(); ++packets) {
    Defects defects;
    const Packet packet = decoder_.Decode(*frame, defects);
    std::erase_if(defects, [&](const Defect& defect) {
      return defect.kind == DefectKind::kUnknownType || defect.kind == DefectKind::kWrongSender;
    });
    framed_ = framed_ && frame->header_bits == 0 && !frame->sequence;
    if (packets > 1) {
      Provoke(packets > kMostOrdinaryJoins ? Act::kBurst : Act::kJoin,
              fmt::format("Sent {} commands in one write.", packets));
    }
    OnCommand(*frame, packet, !defects.empty());
  }
  OnUnfinished();
  place_.reset();
}

void Blame::OnHangUp(const std::optional<reports::Place>& place) {
  place_ = place;
  Provoke(Act::kHangUp,
          between_packets() ? "Closed the connection." : "Closed the connection inside a command.");
  place_.reset();
}

void Blame::OnUnfinished() {
  const std::size_t size = framer_.partial().size();
  if (framer_.refusal()) {
    malformed_ = true;
    framed_ = false;
    const char* const context = "Sent a header that claims a body of over 16 MiB.";
    provoked_.insert(&kSplitBody);  // A target that can't wait for any body dies of this too.
    Provoke(Act::kHugeLength, context);
  } else if (size > 0) {
    const std::string context =
        fmt::format("Sent only the first {} of a packet's bytes in one write.", size);
    Provoke(size < kHeaderSize ? Act::kSplitHeader : Act::kSplitBody, context);
  }
}

void Blame::OnCommand(const Frame& frame, const Packet& packet, bool defective) {
  const bool known = IsSentBy(frame.type, Side::kHost);
  const auto* const periodic = std::get_if<PeriodicSelection>(&packet);
  const auto* const job = std::get_if<JobSelection>(&packet);
  const std::vector<Uid>* const uids = periodic != nullptr ? &periodic->uids
                                       : job != nullptr    ? &job->uids
                                                           : nullptr;
  const bool all_declared =
      uids == nullptr || std::ranges::all_of(*uids, [&](Uid uid) { return IsDeclared(uid); });
  const bool own_counters = uids != nullptr && declared_ != nullptr && all_declared &&
                            AsSet(*uids).size() == uids->size();
  if (!framed_ || (known && defective) ||
      (frame.body.size() > kLongestOrdinaryCommand && !own_counters)) {
    malformed_ = true;
    return Provoke(known || !framed_ ? Act::kMalformed : Act::kUnknownPacket,
                   Sent(frame, "a malformed or very long "));
  }
  if (frame.type == PacketType::kAcknowledgement) {
    if (std::exchange(greeted_, true)) Provoke(Act::kSecondAck, "Sent the acknowledgement again.");
    return;
  }
  if (!greeted_) Provoke(Act::kEarlyCommand, "Sent commands before the acknowledgement.");
  if (!known) return Provoke(Act::kUnknownPacket, Sent(frame));
  if (!greeted_ || uids == nullptr) return;
  const std::string context =
      "Selected " + (job != nullptr ? Describe(*job) : Describe(*periodic)) + ".";
  const auto provoke = [&](Act act) {
    Provoke(act, context);
    Encoder encoder(frame.order);
    provocations_.back().plain.emplace(
        encoder.Encode(packet),
        encoder.Encode(periodic != nullptr ? Packet(Plain(*periodic)) : Plain(*job)));
  };
  if (!all_declared) provoke(Act::kUndeclaredUid);
  if (AsSet(*uids).size() < uids->size()) provoke(Act::kRepeatedUid);
  if (periodic == nullptr) return;
  if (!periodic->Stops() && periodic->period < 1ms) provoke(Act::kTinyPeriod);
  // A target that waits out a period is slow, not dead. Arm NN waits out that of a stop too.
  const bool was_long = std::exchange(long_period_, periodic->period > 5s);
  if (long_period_) provoked_.insert(&kAnswersPromptly);
  if ((was_long && !long_period_) || (long_period_ && periodic->Stops()))
    Provoke(Act::kLeaveLongPeriod, "Selected a period of over 5 s, and did not wait for its end.");
}

bool Blame::IsDeclared(Uid uid) const { return declared_ == nullptr || declared_->EverHad(uid); }

JobSelection Blame::Plain(JobSelection selection) const {
  selection.uids = AsSet(selection.uids);
  std::erase_if(selection.uids, [&](Uid uid) { return !IsDeclared(uid); });
  return selection;
}

PeriodicSelection Blame::Plain(PeriodicSelection selection) const {
  if (!selection.Stops() && selection.period < 1ms) selection.period = 10ms;
  selection.uids = Plain(JobSelection{0, selection.uids}).uids;
  return selection;
}

std::set<const Rule*> ProvokedBy(const Walk& walk) {
  if (walk.program == Side::kHost) return HostBlame(walk).Provoked(walk.steps.size());
  Blame blame(walk.order);
  for (const trace::Chunk& write : TraceOf(walk)) {
    if (write.connection != walk.steps.front().connection) continue;
    write.bytes.empty() ? blame.OnHangUp() : blame.OnWrite(write.bytes);
  }
  return blame.provoked();
}

Walk Without(const Provocation& provocation, Walk walk) {
  using enum Step::Kind;
  std::vector<Step>& steps = walk.steps;
  const auto did_it = [&](const Step& step) { return provocation.steps.contains(step.number); };
  const auto latest = std::ranges::find(steps, *provocation.steps.rbegin(), &Step::number);
  const auto greeting = std::ranges::find(steps, true, &Step::handshake);
  switch (provocation.act) {
    case Act::kWithholdAck:
    case Act::kLateAck:
      if (greeting == steps.end()) {
        Bytes acknowledgement(kHeaderSize);
        StoreHeader(acknowledgement.data(), PacketType::kAcknowledgement, 0, walk.order);
        steps.insert(steps.begin(),
                     {.bytes = acknowledgement, .handshake = true, .number = UINT32_MAX});
      } else {
        std::stable_partition(steps.begin(), greeting + 1,
                              [](const Step& step) { return step.kind != kPause; });
      }
      break;
    case Act::kSplitHeader:
    case Act::kSplitBody:
      // A step without cuts that did it is the start of a packet.
      std::erase_if(steps, [&](const Step& step) {
        return did_it(step) && step.cuts.empty() && !step.handshake;
      });
      for (Step& step : steps) {
        std::erase_if(step.cuts, [&](std::size_t cut) {
          return (cut < kHeaderSize) == (provocation.act == Act::kSplitHeader);
        });
      }
      break;
    case Act::kJoin:
    case Act::kBurst:
      for (Step& step : steps) {
        step.joined = false;
        step.wait = std::max(step.wait, Step::Wait::kReplies);
      }
      break;
    case Act::kUndeclaredUid:
    case Act::kRepeatedUid:
    case Act::kTinyPeriod:
      for (Step& step : steps) {
        const auto plain = provocation.plain.find(step.bytes);
        if (plain == provocation.plain.end()) continue;
        step.bytes = plain->second;
        std::erase_if(step.cuts, [&](std::size_t cut) { return cut >= step.bytes.size(); });
      }
      break;
    case Act::kStall:
      std::erase_if(steps, [](const Step& step) {
        return step.kind == kStall || step.kind == kSip || step.kind == kResume;
      });
      break;
    case Act::kHangUp:
      steps.erase(latest, steps.end());
      break;
    case Act::kReconnect:
      steps.erase(steps.begin(), latest == steps.end() ? steps.begin() : latest + 1);
      break;
    default:
      std::erase_if(steps, [&](const Step& step) { return did_it(step) && !step.handshake; });
  }
  return walk;
}

}  // namespace pipecheck::conformance
