#include <algorithm>
#include <functional>

#include "conformance/blame/removals.h"
#include "reference/wire/encoder.h"

namespace pipecheck::conformance::removals {
namespace {

bool MayDrop(const Step& step, const Provocation& provocation) {
  return provocation.steps.contains(step.number) && !step.handshake;
}

auto LatestStep(const Provocation& provocation, Walk& walk) {
  return std::ranges::find(walk.steps, *provocation.steps.rbegin(), &Step::number);
}

}  // namespace

Walk AcknowledgeAtOnce(const Provocation& provocation, Walk walk) {
  const auto latest = LatestStep(provocation, walk);
  if (latest != walk.steps.end() &&
      std::any_of(walk.steps.begin(), latest, std::mem_fn(&Step::Is<ConnectStep>))) {
    auto first = latest;
    while (!first->Is<ConnectStep>()) --first;
    walk.steps.erase(std::remove_if(first, latest + 1, std::mem_fn(&Step::Is<PauseStep>)),
                     latest + 1);
    return walk;
  }
  const auto greeting = std::ranges::find(walk.steps, true, &Step::handshake);
  if (greeting == walk.steps.end()) {
    walk.steps.insert(walk.steps.begin(),
                      {.action = SendStep{Encoder(walk.order).Encode(Acknowledgement{})},
                       .handshake = true,
                       .number = UINT32_MAX});
  } else {
    std::stable_partition(walk.steps.begin(), greeting + 1,
                          [](const Step& step) { return !step.Is<PauseStep>(); });
  }
  return walk;
}

Walk DropItsSteps(const Provocation& provocation, Walk walk) {
  // Of many requests only the last may wait for the answers, which the next step still needs.
  for (std::size_t i = walk.steps.size(); i > 1; --i) {
    const Step& step = walk.steps[i - 1];
    Step& before = walk.steps[i - 2];
    if (MayDrop(step, provocation) && step.Is<RequestStep>() && before.Is<RequestStep>())
      before.wait = std::max(before.wait, step.wait);
  }
  std::erase_if(walk.steps, [&](const Step& step) { return MayDrop(step, provocation); });
  return walk;
}

Walk DropItsCuts(const Provocation& provocation, Walk walk) {
  // A step without cuts that did it is the start of a packet.
  std::erase_if(walk.steps, [&](const Step& step) {
    return MayDrop(step, provocation) && step.cuts().empty();
  });
  for (Step& step : walk.steps) {
    if (!step.Is<SendStep>()) continue;
    std::erase_if(step.send().cuts, [&](std::size_t cut) {
      return (cut < kHeaderSize) == (provocation.act == Act::kSplitHeader);
    });
  }
  return walk;
}

Walk CommandOneByOne(const Provocation& /*provocation*/, Walk walk) {
  for (Step& step : walk.steps) {
    step.set_joined(false);
    step.wait = std::max(step.wait, Wait::kReplies);
  }
  return walk;
}

Walk SelectPlainly(const Provocation& provocation, Walk walk) {
  for (Step& step : walk.steps) {
    const auto plain = provocation.plain.find(step.bytes());
    if (plain != provocation.plain.end()) step.send().Replace(plain->second);
  }
  return walk;
}

Walk KeepReading(const Provocation& /*provocation*/, Walk walk) {
  std::erase_if(walk.steps, [](const Step& step) {
    return step.Is<StallStep>() || step.Is<SipStep>() || step.Is<ResumeStep>();
  });
  return walk;
}

Walk EndBeforeIt(const Provocation& provocation, Walk walk) {
  walk.steps.erase(LatestStep(provocation, walk), walk.steps.end());
  return walk;
}

// What the adapter has registered stays.
Walk KeepOneSession(const Provocation& provocation, Walk walk) {
  const auto latest = LatestStep(provocation, walk);
  if (latest == walk.steps.end()) return walk;
  const auto of_earlier_sessions = [](const Step& step) {
    return !step.Is<RequestStep>() ||
           step.As<RequestStep>()->json.find(R"("op":"add_)") == std::string::npos;
  };
  walk.steps.erase(std::remove_if(walk.steps.begin(), latest + 1, of_earlier_sessions), latest + 1);
  return walk;
}

}  // namespace pipecheck::conformance::removals
