#include "conformance/cases/host_walk_builder.h"

#include <utility>

#include <fmt/format.h>

namespace pipecheck::conformance {

Step& TargetSteps::Add(Step step) {
  step.connection = connection_;
  return walk_->Add(std::move(step));
}

Step& TargetSteps::Greet(const Metadata& metadata, const Layout& layout) {
  return Add({.bytes = Encode(metadata, layout), .wait = Wait::kReplies, .handshake = true});
}

Step& TargetSteps::Send(const Packet& packet, const Layout& layout) {
  // No valid session lacks its first directory, so shrinking has to keep that.
  const bool first =
      std::holds_alternative<CounterDirectory>(packet) && !std::exchange(declared_, true);
  return Add({.bytes = Encode(packet, layout), .wait = Wait::kRead, .handshake = first});
}

Step& TargetSteps::SendFaulty(Bytes bytes, std::string remark) {
  return Add({.bytes = std::move(bytes),
              .wait = Wait::kRead,
              .faulty = true,
              .remark = std::move(remark)});
}

Step& TargetSteps::Serve(std::uint32_t samples) {
  return Add({.kind = Step::Kind::kServe, .time = 250ms, .samples = samples});
}

void TargetSteps::Check() {
  Serve();
  Do(Step::Kind::kProbe);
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
  target.Add({.kind = Step::Kind::kConnect,
              .wait = Step::Wait::kNothing,
              .handshake = true,
              .manner = manner});
  return target;
}

TargetSteps HostWalkBuilder::ConnectPlain() {
  TargetSteps target = Connect();
  target.Greet();
  target.Send(PlainDirectory());
  return target;
}

Step& HostWalkBuilder::Tell(bool capture) {
  const std::string_view request =
      capture ? R"({"op":"capture","period_us":20000})" : R"({"op":"stop"})";
  return Add({.kind = Step::Kind::kRequest, .bytes = {request.begin(), request.end()}});
}

void HangUpUnread(HostWalkBuilder& walk) {
  for (const bool hasty : {false, true}) {
    TargetSteps target = walk.Connect();
    target.Do(Step::Kind::kStall);
    target.Greet().wait = hasty ? Step::Wait::kNothing : Step::Wait::kRead;
    if (!hasty) {
      walk.Pause(150ms);
      target.Send(PlainDirectory());
      walk.Pause(150ms);
    }
    target.Do(Step::Kind::kHangUp);
    walk.Pause(250ms);
  }
}

}  // namespace pipecheck::conformance
