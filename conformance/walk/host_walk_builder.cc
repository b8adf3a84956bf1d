#include "conformance/walk/host_walk_builder.h"

#include <utility>

#include <fmt/format.h>

namespace pipecheck::conformance {

Step& TargetSteps::Add(Step step) {
  step.connection = connection_;
  return walk_->Add(std::move(step));
}

Step& TargetSteps::Greet(const Metadata& metadata, const Layout& layout) {
  return Add(
      {.action = SendStep{Encode(metadata, layout)}, .wait = Wait::kReplies, .handshake = true});
}

Step& TargetSteps::Send(const Packet& packet, const Layout& layout) {
  // No valid session lacks its first directory, so shrinking has to keep that.
  const bool first = std::holds_alternative<CounterDirectory>(packet) && !declared_;
  declared_ = declared_ || first;
  return Add({.action = SendStep{Encode(packet, layout)}, .wait = Wait::kRead, .handshake = first});
}

Step& TargetSteps::SendFaulty(Bytes bytes, std::string remark) {
  return Add({SendStep{.bytes = std::move(bytes), .faulty = true, .remark = std::move(remark)},
              Wait::kRead});
}

Step& TargetSteps::Serve(std::uint32_t samples) { return Add({ServeStep{.samples = samples}}); }

void TargetSteps::Check() {
  Serve();
  Do(ProbeStep{});
  Serve();
}

HostWalkBuilder::HostWalkBuilder(const TargetFacts& facts)
    : facts_(facts), walk_{Side::kHost, ByteOrder::kLittle, {}, 8s} {}

Script HostWalkBuilder::ScriptOf(std::function<void(HostWalkBuilder&)> write, bool idle) {
  return [write = std::move(write), idle](const TargetFacts& facts) {
    HostWalkBuilder walk(facts);
    try {
      if (facts.has_adapter && !idle) walk.Tell(true).handshake = true;
      write(walk);
    } catch (const End&) {
      // The walk says why it is cut short.
    }
    for (std::uint32_t number = 0; Step & step : walk.walk_.steps) step.number = number++;
    return std::move(walk.walk_);
  };
}

Walk HostWalkBuilder::WalkOf(const std::function<void(HostWalkBuilder&)>& write) {
  return ScriptOf(write)({});
}

void HostWalkBuilder::Require(const std::string& feature) {
  if (facts_.adapter_features.contains(feature)) return;
  walk_.cut_short = {reports::Cause::kAdapterLacks, feature};
  throw End{};
}

Step& HostWalkBuilder::Add(Step step) { return walk_.steps.emplace_back(std::move(step)); }

TargetSteps HostWalkBuilder::Connect(ByteOrder order, const Manner& manner) {
  TargetSteps target(*this, connections_++, order);
  target.Add({.action = ConnectStep{.manner = manner}, .wait = Wait::kNothing, .handshake = true});
  return target;
}

TargetSteps HostWalkBuilder::ConnectPlain() {
  TargetSteps target = Connect();
  target.Greet();
  target.Send(PlainDirectory());
  return target;
}

Step& HostWalkBuilder::Tell(bool capture, std::chrono::microseconds period) {
  return Add({RequestStep{capture ? R"({"op":"capture","period_us":)" +
                                        std::to_string(period.count()) + "}"
                                  : R"({"op":"stop"})"}});
}

void HangUpUnread(HostWalkBuilder& walk) {
  for (const bool hasty : {false, true}) {
    TargetSteps target = walk.Connect();
    target.Do(StallStep{});
    target.Greet().wait = hasty ? Wait::kNothing : Wait::kRead;
    if (!hasty) {
      walk.Pause(150ms);
      target.Send(PlainDirectory());
      walk.Pause(150ms);
    }
    target.Do(HangUpStep{});
    walk.Pause(250ms);
  }
}

}  // namespace pipecheck::conformance
