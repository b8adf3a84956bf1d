#include "conformance/generator/session_generator.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "conformance/generator/declaration_generator.h"
#include "conformance/generator/timeline_generator.h"

namespace pipecheck::conformance {
namespace {

Manner AnyManner(Dice& dice) {
  // After 104 days, a time no longer fits into a double.
  constexpr std::int64_t kBeyondDoubles = (std::int64_t{1} << 53) + 1;
  return {.seed = 1 + dice.Below(1 << 20),
          .least_period = 1us * dice.OneOf<std::int64_t>({1, 10'000, 10'000, 25'000, UINT32_MAX}),
          .ahead = Duration(dice.OneOf<std::int64_t>({0, 0, kBeyondDoubles, 32 * kBeyondDoubles})),
          .timeline_off = dice.OneIn(4)};
}

// In either byte order.
bool IsMetadata(const Step& step) {
  return step.Is<SendStep>() && Load<std::uint32_t>(step.bytes().data(), kNativeOrder) == 0;
}

class SessionWriter {
 public:
  SessionWriter(HostWalkBuilder& walk, Dice& dice, SessionSize size)
      : walk_(walk),
        dice_(dice),
        size_(size),
        first_(walk.steps().size()),
        target_(walk.Connect(dice.OneOf({ByteOrder::kLittle, ByteOrder::kBig}), AnyManner(dice))),
        declarations_(dice) {}

  TargetSteps Write() {
    const bool brief = size_ == SessionSize::kBrief;
    const bool long_one = size_ == SessionSize::kLong;
    counters_ = size_ != SessionSize::kUsual || !dice_.OneIn(8);
    if (size_ != SessionSize::kUsual || !dice_.OneIn(4)) timeline_.emplace(dice_);
    Greet();
    SendDirectory(MakeDirectory());
    if (dice_.OneIn(3)) target_.Serve(0);
    if (timeline_) {
      target_.Send(timeline_->directory(), {.short_end = dice_.OneIn(3)});
      timeline_->AddNetwork(brief ? 0 : dice_.Below(4));
      SendMessages();
    }
    for (std::size_t rounds = brief ? 0 : long_one ? 400 : dice_.Below(7); rounds > 0; --rounds)
      AddRound();
    if (!brief) Cut();
    target_.Serve();
    if (!brief || dice_.OneIn(8)) {
      target_.Do(ProbeStep{});
      target_.Serve();
    }
    AnnounceLongestBody();
    return target_;
  }

 private:
  void Greet() {
    const Metadata metadata = declarations_.MakeMetadata(counters_, timeline_.has_value());
    const Layout layout = declarations_.MetadataLayout();
    target_.Greet(metadata, layout);
    for (std::size_t repeats = dice_.OneOf({0, 0, 0, 1, 3}); repeats > 0; --repeats) {
      walk_.steps().back().wait = dice_.OneOf({Wait::kNothing, Wait::kRead, Wait::kReplies});
      target_.Send(metadata, layout).wait = Wait::kReplies;
    }
  }

  CounterDirectory MakeDirectory() {
    if (!counters_) return declarations_.MakeDirectory(0);
    return declarations_.MakeDirectory(size_ == SessionSize::kUsual
                                           ? dice_.OneOf<std::size_t>({0, 1, 1, 2, 3, 5, 8, 17, 70})
                                           : 1 + dice_.Below(3));
  }

  void SendDirectory(const CounterDirectory& directory) {
    Step& step = target_.Send(directory_ = directory, declarations_.DirectoryLayout(directory));
    declarations_.Loosen(step.send().bytes, target_.order());
    most_uids_ = std::max(most_uids_, directory.Uids().size());
  }

  void SendMessages() {
    const bool joined = size_ == SessionSize::kBrief || dice_.OneIn(2);
    for (std::size_t i = 0; const TimelineMessages& packet : timeline_->TakePackets()) {
      target_.Send(packet).set_joined(joined && i % 200 != 0);
      ++i;
    }
  }

  void AddRound() {
    const std::uint32_t choice = dice_.Below(10);
    if (choice < 4 || (choice < 8 && !timeline_)) {
      const bool many = directory_.Uids().size() < 20 && dice_.OneIn(4);
      const bool joined = dice_.OneIn(2);
      target_.Serve(many ? 30 : dice_.Below(3)).set_joined(joined);
    } else if (choice < 8) {
      dice_.OneIn(5) ? timeline_->AddNetwork(dice_.Below(3)) : timeline_->AddInference();
      SendMessages();
    } else {
      // For a moment, a selection of all its uids may be longer than any packet of its own.
      if (counters_ && size_ == SessionSize::kUsual && dice_.OneIn(4))
        target_.Send(ArrayDirectory(3000)).wait = Wait::kReplies;
      SendDirectory(dice_.OneIn(4) ? CounterDirectory(directory_) : MakeDirectory());
    }
  }

  // Each session has a way of its own, or the first fault that cutting finds would end them all.
  void Cut() {
    const auto one_in =
        dice_.OneOf<std::size_t>({0, 0, 2, 6}) * (size_ == SessionSize::kLong ? 20 : 1);
    const bool joins = dice_.OneIn(3);
    for (std::size_t i = first_ + 1; i < walk_.steps().size(); ++i) {
      Step& step = walk_.steps()[i];
      const Step& before = walk_.steps()[i - 1];
      const bool greeting = before.bytes().size() < 4 || IsMetadata(before);
      if (joins && step.Is<SendStep>() && !greeting && dice_.OneIn(2)) step.set_joined(true);
      if (one_in == 0 || !dice_.OneIn(one_in) ||
          (step.Is<ServeStep>() && step.serve().samples > 2) || step.Is<ProbeStep>())
        continue;
      const std::size_t size = step.Is<SendStep>() ? step.bytes().size() : 24;
      std::set<std::size_t> cuts;
      for (std::size_t count = 1 + dice_.Below(3); count > 0; --count)
        cuts.insert(
            dice_.OneOf<std::size_t>({1 + dice_.Below(12), 1 + dice_.Below(size), size - 1}));
      step.set_cuts({cuts.begin(), cuts.lower_bound(size)});
    }
  }

  void AnnounceLongestBody() {
    const std::span steps = std::span(walk_.steps()).subspan(first_);
    std::size_t longest = std::max<std::size_t>(8 + 2 * most_uids_, 160);  // An echo, or a probe.
    for (const Step& step : steps)
      longest = std::max(longest, std::max(step.bytes().size(), kHeaderSize) - kHeaderSize);
    const auto announced = dice_.OneOf<std::size_t>(
        {longest, std::max<std::size_t>(longest, 4096), 0x7fffffff, 0x80000000, UINT32_MAX});
    for (Step& step : steps) {
      if (IsMetadata(step))
        Store(&step.send().bytes[kHeaderSize + 8], static_cast<std::uint32_t>(announced),
              target_.order());
    }
  }

  HostWalkBuilder& walk_;
  Dice& dice_;
  SessionSize size_;
  std::size_t first_;
  TargetSteps target_;
  DeclarationGenerator declarations_;
  std::optional<TimelineGenerator> timeline_;
  CounterDirectory directory_;
  std::size_t most_uids_ = 0;
  bool counters_ = true;
};

}  // namespace

TargetSteps AddSession(HostWalkBuilder& walk, Dice& dice, SessionSize size) {
  return SessionWriter(walk, dice, size).Write();
}

void Interleave(HostWalkBuilder& walk, std::size_t first, Dice& dice) {
  std::vector<Step>& steps = walk.steps();
  std::map<std::uint32_t, std::deque<Step>> by_connection;
  for (Step& step : std::span(steps).subspan(first))
    by_connection[step.connection].push_back(std::move(step));
  steps.resize(first);
  while (!by_connection.empty()) {
    const auto entry = std::next(by_connection.begin(), dice.Below(by_connection.size()));
    std::deque<Step>& rest = entry->second;
    // Metadata comes as soon as a target has connected.
    const bool connects = rest.front().Is<ConnectStep>();
    do {
      steps.push_back(std::move(rest.front()));
      rest.pop_front();
    } while (!rest.empty() && (steps.back().Is<ConnectStep>() ||
                               (rest.front().Is<SendStep>() && rest.front().joined())));
    Step& last = steps.back();
    if (!connects && last.Is<SendStep>() && last.wait == Wait::kRead && !IsMetadata(last))
      last.send().unfinished = !last.cuts().empty();
    if (rest.empty()) by_connection.erase(entry);
  }
}

}  // namespace pipecheck::conformance
