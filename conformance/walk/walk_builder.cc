#include "conformance/walk/walk_builder.h"

#include <algorithm>

#include "conformance/walk/requests.h"
#include "reference/wire/encoder.h"

namespace pipecheck::conformance {

Script WalkBuilder::ScriptOf(std::function<void(WalkBuilder&)> write) {
  return [write = std::move(write)](const TargetFacts& facts) {
    WalkBuilder builder(facts);
    try {
      write(builder);
    } catch (const End&) {
      // The steps so far are played all the same.
    }
    return std::move(builder.walk_);
  };
}

WalkBuilder::WalkBuilder(const TargetFacts& facts)
    : facts_(facts), walk_{Side::kTarget, facts.order, {}, 15s} {
  if (!facts.directory) return;
  declared_.Replace(*facts.directory);
  uids_ = declared_.WithinSetLimits(facts.directory->Uids());
  std::stable_partition(uids_.begin(), uids_.end(),
                        [&](Uid uid) { return !declared_.IsInASet(uid); });
  const std::vector<Uid> ours = AsSet(requests::UidsOf(*facts.directory));
  std::stable_partition(uids_.begin(), uids_.end(), [&](Uid uid) {
    return !declared_.IsInASet(uid) && std::ranges::binary_search(ours, uid);
  });
}

void WalkBuilder::Require(bool condition, const Reason& reason) {
  if (condition) return;
  walk_.cut_short = reason;
  throw End{};
}

void WalkBuilder::EndEpisode(std::vector<std::string> played) {
  walk_.episodes.push_back({std::move(played), walk_.steps.back().number});
}

void WalkBuilder::RegisterTally() {
  if (!may_tally_ || !Supports("counters") ||
      std::ranges::any_of(walk_.steps, &Step::Is<RequestStep>))
    return;
  Request(requests::AddCounter({"Tally"}), Wait::kReplies);
  Request(requests::AddCounter({"Gauge", CounterClass::kAbsolute}), Wait::kReplies);
  tallies_ = true;
}

void WalkBuilder::Tally() {
  if (!tallies_) return;
  const auto number = static_cast<std::uint32_t>(walk_.steps.size());
  // The steps' numbers may be evenly spaced, so they can't choose the counter.
  ++tallied_;
  Request(tallied_ % 3 == 0 ? requests::Set({"Gauge"}, 0, number)
                            : requests::Count({"Tally"}, 0, number),
          Wait::kReplies);
}

Step& WalkBuilder::Add(Step step) {
  step.number = static_cast<std::uint32_t>(walk_.steps.size());
  return walk_.steps.emplace_back(std::move(step));
}

Bytes WalkBuilder::Encode(const Packet& packet) const {
  return Encoder(facts_.order).Encode(packet);
}

Step& WalkBuilder::Send(const Packet& packet, Wait wait) {
  return Add({SendStep{Encode(packet)}, wait});
}

void WalkBuilder::SendIfObeyed(const Packet& packet, Wait wait) {
  if (Obeys(TypeOf(packet))) Send(packet, wait);
}

Step& WalkBuilder::Request(std::string_view json, Wait wait) {
  return Add({RequestStep{std::string(json)}, wait});
}

void WalkBuilder::Acknowledge(const Cuts& cuts) {
  RegisterTally();
  Add({.action = SendStep{Encode(Acknowledgement{}), cuts, cuts.empty() ? 0ms : 20ms},
       .wait = Wait::kReplies,
       .handshake = true});
  Require(facts_.directory.has_value(), {Cause::kUndecodable, "counter directory"});
}

void WalkBuilder::StartTimeline(AwaitEventsStep await) {
  if (!facts_.has_timeline) return;
  Send(ActivateTimeline{}, Wait::kReplies);
  Add({await});
}

void WalkBuilder::RequireTimeline() { Require(facts_.has_timeline, Cause::kNoTimeline); }

Packet WalkBuilder::Ping() {
  if (Obeys(PacketType::kDirectoryRequest)) return DirectoryRequest{};
  Require(Obeys(PacketType::kPeriodicSelection), Cause::kNoAnsweredCommand);
  return PeriodicSelection{.empty = true};
}

std::vector<Uid> WalkBuilder::Uids(std::size_t most) const {
  return {uids_.begin(), uids_.begin() + static_cast<std::ptrdiff_t>(std::min(most, uids_.size()))};
}

std::vector<Uid> WalkBuilder::RivalUids(std::size_t most) const {
  std::vector<Uid> uids = facts_.directory->Uids();
  std::ranges::reverse(uids);
  uids = declared_.WithinSetLimits(uids);
  std::stable_partition(uids.begin(), uids.end(), [&](Uid uid) { return declared_.IsInASet(uid); });
  uids.resize(std::min(uids.size(), most));
  return uids;
}

std::vector<Uid> WalkBuilder::RequireUids(std::size_t most) {
  Require(!uids_.empty(), Cause::kNoCounters);
  Require(Obeys(PacketType::kPeriodicSelection), Cause::kNoSelections);
  return Uids(most);
}

std::vector<Uid> WalkBuilder::UnusedUids(std::size_t most) const {
  std::vector<Uid> unused;
  for (std::uint32_t uid = 0; uid <= UINT16_MAX && unused.size() < most; ++uid) {
    if (!Declares(uid)) unused.push_back(uid);
  }
  return unused;
}

void WalkBuilder::SendPings() {
  const Packet ping = Ping();
  const std::size_t count = std::clamp<std::size_t>(1200 / (Uids().size() + 1), 1, 12);
  for (std::size_t i = 0; i < count; ++i) Send(ping, Wait::kRead).set_joined(i > 0);
}

PeriodicSelection WalkBuilder::Selection(std::vector<Uid> uids, std::chrono::microseconds period) {
  const std::chrono::microseconds needed = 10us * std::ssize(uids);
  return {std::max(period, needed), std::move(uids)};
}

}  // namespace pipecheck::conformance
