#include "conformance/blame/target_blame.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "conformance/monitor/describe.h"
#include "conformance/monitor/findings.h"
#include "conformance/rules/rules.h"
#include "reference/wire/encoder.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

std::string Sent(const Frame& frame, const char* how = "") {
  return fmt::format("Sent {}{} with a body of {} bytes.", how, NameOf(frame.type),
                     frame.body.size());
}

}  // namespace

void TargetBlame::Provoke(Act act, std::string context) {
  Provocation provocation{act, std::move(context)};
  const auto earlier = std::ranges::find(provocations_, act, &Provocation::act);
  if (earlier != provocations_.end()) {
    provocation.steps = std::move(earlier->steps);
    provocation.plain = std::move(earlier->plain);
    provocations_.erase(earlier);
  }
  provocation.steps.insert(step_);
  provocation.place = place_;
  provocations_.push_back(std::move(provocation));
  for (const Rule* rule : {RowOf(act).rules.death, RowOf(act).rules.silence}) {
    if (rule != nullptr) provoked_.insert(rule);
  }
}

std::vector<const Rule*> TargetBlame::Survived() {
  std::vector<const Rule*> kept;
  std::erase_if(provocations_, [&](const Provocation& provocation) {
    const ActRow& row = RowOf(provocation.act);
    for (const Rule* rule : {row.rules.death, row.rules.silence}) {
      if (rule != nullptr) kept.push_back(rule);
    }
    return row.harm == ActRow::Harm::kAtOnce;
  });
  return kept;
}

std::vector<Provocation> TargetBlame::Suspects(Symptom symptom, const Rule& rule) const {
  std::vector<Provocation> suspects;
  std::copy_if(provocations_.rbegin(), provocations_.rend(), std::back_inserter(suspects),
               [&](const Provocation& each) { return CanExplain(each.act, symptom, rule); });
  return suspects;
}

const ActRow::Rules* TargetBlame::RulesOfALoss() const {
  const auto latest = std::find_if(
      provocations_.rbegin(), provocations_.rend(),
      [](const Provocation& each) { return CanExplain(each.act, Symptom::kCrash, kStaysUp); });
  return latest != provocations_.rend() ? &RowOf(latest->act).rules : nullptr;
}

std::optional<Provocation> TargetBlame::CutIn(const Provocation& cause) const {
  const auto is_cut = [](Act act) { return act == Act::kSplitHeader || act == Act::kSplitBody; };
  const auto found = std::ranges::find_if(provocations_, [&](const Provocation& each) {
    return is_cut(each.act) && each.steps.contains(*cause.steps.rbegin());
  });
  if (found == provocations_.end() || is_cut(cause.act)) return std::nullopt;
  return *found;
}

void TargetBlame::OnWrite(ByteView bytes, const std::optional<reports::Place>& place) {
  if (framer_.refusal()) return;
  place_ = place;
  framer_.Feed(bytes);
  int with_replies = 0;
  for (int packets = 1; const std::optional<Frame> frame = framer_.Next(); ++packets) {
    Defects defects;
    const Packet packet = decoder_.Decode(*frame, defects);
    std::erase_if(defects, [&](const Defect& defect) {
      return defect.kind == DefectKind::kUnknownType || defect.kind == DefectKind::kWrongSender;
    });
    framed_ = framed_ && frame->header_bits == 0 && !frame->sequence;
    if (frame->type != PacketType::kDeactivateTimeline) ++with_replies;
    if (packets > 1) {
      Provoke(with_replies > tolerance::kOrdinaryJoins ? Act::kBurst : Act::kJoin,
              fmt::format("Sent {} commands in one write.", packets));
    }
    OnCommand(*frame, packet, !defects.empty());
  }
  OnUnfinished();
  place_.reset();
}

void TargetBlame::OnHangUp(const std::optional<reports::Place>& place) {
  place_ = place;
  Provoke(Act::kHangUp,
          between_packets() ? "Closed the connection." : "Closed the connection inside a command.");
  place_.reset();
}

void TargetBlame::OnUnfinished() {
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

void TargetBlame::OnCommand(const Frame& frame, const Packet& packet, bool defective) {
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
      (frame.body.size() > tolerance::kOrdinaryCommand && !own_counters)) {
    malformed_ = true;
    return Provoke(known || !framed_ ? Act::kMalformed : Act::kUnknownPacket,
                   Sent(frame, "a malformed or very long "));
  }
  if (frame.type == PacketType::kAcknowledgement) {
    if (greeted_) Provoke(Act::kSecondAck, "Sent the acknowledgement again.");
    greeted_ = true;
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
  if (!periodic->Stops() && periodic->period < tolerance::kTinyPeriod) provoke(Act::kTinyPeriod);
  // A target that waits out a period is slow, not dead. Arm NN waits out that of a stop too.
  const bool was_long =
      std::exchange(long_period_, periodic->period > tolerance::kLongPeriod.usual);
  if (long_period_) provoked_.insert(&kAnswersPromptly);
  if ((was_long && !long_period_) || (long_period_ && periodic->Stops()))
    Provoke(Act::kLeaveLongPeriod, "Selected a period of over " +
                                       Describe(tolerance::kLongPeriod.usual) +
                                       ", and did not wait for its end.");
}

bool TargetBlame::IsDeclared(Uid uid) const {
  return declared_ == nullptr || declared_->EverHad(uid);
}

JobSelection TargetBlame::Plain(JobSelection selection) const {
  selection.uids = AsSet(selection.uids);
  std::erase_if(selection.uids, [&](Uid uid) { return !IsDeclared(uid); });
  return selection;
}

PeriodicSelection TargetBlame::Plain(PeriodicSelection selection) const {
  if (!selection.Stops() && selection.period < tolerance::kTinyPeriod) selection.period = 10ms;
  selection.uids = Plain(JobSelection{0, selection.uids}).uids;
  return selection;
}

}  // namespace pipecheck::conformance
