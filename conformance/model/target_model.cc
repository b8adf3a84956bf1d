#include "conformance/model/target_model.h"

#include <fmt/format.h>

#include "conformance/monitor/describe.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {

using namespace rules;

TargetModel::TargetModel(Findings& findings, Monitor& monitor, const Patience& patience,
                         const Moment& connected)
    : findings_(findings), monitor_(monitor), patience_(patience), connected_(connected) {
  replies_.Add({.type = PacketType::kMetadata, .rule = &kMetadataFirst, .asked = connected});
  monitor_.timeline().meaning().ExpectNoGaps();
}

bool TargetModel::Obeys(PacketType command) const {
  return (metadata_ && metadata_->Lists(command)) ||
         (command == PacketType::kPeriodicSelection && echoes_);
}

bool TargetModel::HasTimeline() const {
  return Obeys(PacketType::kTimelineDirectory) || Obeys(PacketType::kTimelineMessages) ||
         monitor_.timeline().has_directory();
}

void TargetModel::Owe(PacketType type, const Rule& rule, const Place& command, const Moment& now) {
  const Duration period = captures_.uids().empty() ? 0s : captures_.period();
  replies_.Add({type, &rule, command, now, std::min(period, patience_(tolerance::kLongPeriod)),
                !captures_.Heavy(), command_});
}

void TargetModel::OnCommand(const Packet& command, const Place& place, const Moment& now) {
  using enum PacketType;
  const PacketType type = TypeOf(command);
  command_ = "Sent " + DescribeCommand(command) + ".";
  const bool timeline_on = timeline_.state() == TimelineFlow::State::kOn;
  reactions_.OnCommand(type == kAcknowledgement && answered_      ? &kSecondAck
                       : type == kActivateTimeline && timeline_on ? &kSecondActivation
                                                                  : nullptr,
                       place);
  if (std::holds_alternative<RawPacket>(command)) return;
  if (!acknowledged_) {
    acknowledged_ = type == kAcknowledgement;
    early_commands_ = early_commands_ || !acknowledged_;
    if (!acknowledged_) return;
    // A host also gets a directory that was sent too early.
    answered_ = directory_.has_value();
    answered_ ? findings_.Exercise(kDirectoryAfterAck)
              : Owe(kCounterDirectory, kDirectoryAfterAck, place, now);
    return reactions_.Excuse(now);
  }
  if (!Obeys(type)) {
    // Arm NN 20.05 obeys commands that it does not list, so anything may follow one.
    if (type == kPeriodicSelection || type == kJobSelection) ++unlisted_selections_;
    if (type == kPeriodicSelection) captures_.OnSelection();
    if (type == kActivateTimeline || type == kDeactivateTimeline) monitor_.timeline().Interrupt();
    if (type != kAcknowledgement) reactions_.Excuse(now);
    return;
  }
  switch (type) {
    case kDirectoryRequest:
      Owe(kCounterDirectory, kDirectoryOnRequest, place, now);
      if (HasTimeline()) Owe(kTimelineDirectory, kTimelineDirectoryOnRequest, place, now);
      break;
    case kPeriodicSelection:
      if (!distrusted_) Owe(type, kSelectionIsEchoed, place, now);
      captures_.OnSelection();
      break;
    case kJobSelection:
      if (!distrusted_) Owe(type, kJobEchoed, place, now);
      break;
    case kActivateTimeline:
      if (distrusted_ || timeline_on || !HasTimeline() || findings_.Failed(kDeactivation)) break;
      Owe(kTimelineDirectory, kActivation, place, now);
      timeline_.OnActivate(now);
      reactions_.Excuse(now);
      break;
    case kDeactivateTimeline:
      if (!distrusted_ && HasTimeline()) timeline_.OnDeactivate(now);
      break;
    default:
      break;
  }
}

void TargetModel::OnRead(const Moment& now) {
  timeline_.OnRead(now);
  reactions_.OnRead(now);
}

void TargetModel::OnPacket(const Packet& packet, const Place& place, const Moment& now) {
  const PacketType type = TypeOf(packet);
  if (type == PacketType::kMetadata) return OnMetadata(packet, place, now);
  if (!acknowledged_) {
    findings_.Fail(kSilentUntilAck, {"only metadata", "It sent " + NameOf(type) + ".", place});
    if (early_commands_) Distrust();
  }
  if (const auto* capture = std::get_if<PeriodicCapture>(&packet)) {
    captures_.OnCapture(*capture, place, now);
  } else if (type == PacketType::kPeriodicCapture) {
    captures_.GiveUp();
  } else if (type == PacketType::kCounterDirectory) {
    OnDirectory(packet, place, now);
  } else if (type == PacketType::kPeriodicSelection || type == PacketType::kJobSelection) {
    OnEcho(packet, place, now);
  } else if (FamilyOf(type) == 1 && IsKnown(type)) {
    OnTimelinePacket(type, place, now);
  }
}

void TargetModel::OnMetadata(const Packet& packet, const Place& place, const Moment& now) {
  replies_.Take(PacketType::kMetadata, place, now);
  const auto* const metadata = std::get_if<Metadata>(&packet);
  if (!metadata_ && metadata != nullptr) metadata_ = *metadata;
  findings_.Exercise(kMetadataPaced);
  // It may have waited for us to take its connection.
  const ClockWindow window = monitor_.clock().window().value_or(
      ClockWindow{connected_.ns() - patience_(tolerance::kStartUp).count()});
  const Duration age(now.ns() - window.start);
  ++metadata_copies_;
  if (answered_) ++copies_in_session_;
  if (metadata_copies_ >
      tolerance::kMetadataPerSecond + age / (Duration(1s) / tolerance::kMetadataPerSecond)) {
    findings_.Fail(kMetadataPaced,
                   {fmt::format("at most {} copies a second", tolerance::kMetadataPerSecond),
                    fmt::format("{} came in {}.", metadata_copies_, Describe(age)), place});
  } else if (copies_in_session_ > tolerance::kMetadataInFlight) {
    findings_.Fail(kMetadataPaced,
                   {"no more metadata once it is acknowledged", "Copies keep coming.", place});
  }
}

void TargetModel::OnDirectory(const Packet& packet, const Place& place, const Moment& now) {
  const bool was_owed = replies_.Take(PacketType::kCounterDirectory, place, now).has_value();
  answered_ = acknowledged_;
  const auto* const directory = std::get_if<CounterDirectory>(&packet);
  if (directory == nullptr) return;
  if (directory_ == *directory) {
    if (!was_owed) reactions_.OnRepeat(Reactions::kCounterDirectory, now);
    return;
  }
  directory_changed_ = directory_.has_value();
  directory_ = *directory;
  captures_.OnDirectory();
}

void TargetModel::OnEcho(const Packet& packet, const Place& place, const Moment& now) {
  const PacketType type = TypeOf(packet);
  const std::optional<OwedReplies::Reply> reply = replies_.Take(type, place, now);
  // A target may tell what a new directory has left of the selection.
  const bool may_be_unasked = directory_changed_ || distrusted_ || !acknowledged_;
  const bool answers_unlisted = !may_be_unasked && !reply && unlisted_selections_ > 0;
  const bool explained = may_be_unasked || answers_unlisted;
  directory_changed_ = false;
  if (answers_unlisted) --unlisted_selections_;
  const bool periodic = type == PacketType::kPeriodicSelection;
  if (!reply && !explained && (periodic || !findings_.Failed(kJobEchoed))) {
    findings_.Fail(periodic ? kEchoMatches : kJobEchoMatches,
                   {"one echo for each selection", "This one answers none.", place});
  }
  if (!periodic) return;
  echoes_ = true;
  const auto* const echo = std::get_if<PeriodicSelection>(&packet);
  if (echo == nullptr || !monitor_.trusts_commands()) return captures_.GiveUp();
  captures_.OnEcho(*echo, reply ? reply->asked : now, now, replies_.Has(type));
}

void TargetModel::OnTimelinePacket(PacketType type, const Place& place, const Moment& now) {
  if (type == PacketType::kTimelineDirectory) {
    if (const auto reply = replies_.Take(type, place, now)) {
      if (reply->rule != &kActivation) return;
      timeline_.OnActivated(now);
      return reactions_.Excuse(now);
    }
    reactions_.OnRepeat(Reactions::kTimelineDirectory, now);
    // An unlisted command may have switched it off and on.
    if (!Obeys(PacketType::kActivateTimeline)) monitor_.timeline().Interrupt();
  }
  if (acknowledged_ && !distrusted_) timeline_.OnPacket(place, now);
  const auto& repeats = monitor_.timeline().activity().repeats;
  for (std::size_t part = 0; part < repeats.size(); ++part) {
    if (repeats_.at(part) != repeats.at(part)) reactions_.OnRepeat(part, now);
  }
  repeats_ = repeats;
}

void TargetModel::Disturb(TimePoint until) {
  captures_.Disturb(until);
  monitor_.timeline().meaning().lives().Interrupt();
}

void TargetModel::Distrust() {
  distrusted_ = true;
  monitor_.DistrustCommands();
  captures_.GiveUp();
  timeline_.GiveUp();
  replies_.Forget(PacketType::kPeriodicSelection);
  replies_.Forget(PacketType::kJobSelection);
}

std::optional<Overdue> TargetModel::Check(const Moment& now) {
  if (std::optional<Overdue> overdue = replies_.Check(now)) return overdue;
  timeline_.Check(now);
  return captures_.Check(now);
}

bool TargetModel::Settled(const Moment& since, const Moment& now, Care care) {
  return !Owes(now, care) && reactions_.Settled(now) && captures_.Settled(since, now, care) &&
         timeline_.Settled(since, now, care);
}

void TargetModel::Finish() {
  reactions_.Finish();
  timeline_.Finish();
}

}  // namespace pipecheck::conformance
