#include "conformance/generator/session_generator.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "conformance/generator/declaration_generator.h"
#include "conformance/generator/timeline_generator.h"

namespace pipecheck::conformance {
namespace {

Manner AnyManner(Dice& dice, const Row& row) {
  // After 104 days, a time no longer fits into a double.
  constexpr std::int64_t kBeyondDoubles = (std::int64_t{1} << 53) + 1;
  return {.seed = 1 + dice.Below(1 << 20),
          .least_period = 1us * dice.OneOf<std::int64_t>({1, 10'000, 10'000, 25'000, UINT32_MAX}),
          .ahead = Duration(
              row.Is("clock", "same") ? 0 : dice.OneOf({kBeyondDoubles, 32 * kBeyondDoubles})),
          .timeline_off = row.Is("timeline", "off-at-first"),
          .strays = row.Is("strays", "some")};
}

// In either byte order.
bool IsMetadata(const Step& step) {
  return step.Is<SendStep>() && Load<std::uint32_t>(step.bytes().data(), kNativeOrder) == 0;
}

class SessionWriter {
 public:
  SessionWriter(HostWalkBuilder& walk, Dice& dice, SessionSize size, const Row& row)
      : walk_(walk),
        dice_(dice),
        size_(size),
        row_(row),
        first_(walk.steps().size()),
        target_(walk.Connect(row.Is("order", "big") ? ByteOrder::kBig : ByteOrder::kLittle,
                             AnyManner(dice, row))),
        declarations_(dice, row) {}

  TargetSteps Write() {
    const bool brief = size_ == SessionSize::kBrief;
    const bool long_one = size_ == SessionSize::kLong;
    counters_ = !row_.Is("counters", "none") || dice_.OneIn(2);
    if (!row_.Is("timeline", "none")) timeline_.emplace(dice_, row_);
    Greet();
    SendDirectory(MakeDirectory());
    if (dice_.OneIn(3)) target_.Serve(0);
    if (timeline_) {
      target_.Send(timeline_->directory(), {.short_end = row_.Is("timeline-directory", "short")});
      timeline_->AddNetwork(brief ? 0 : dice_.Below(4));
      SendMessages();
    }
    for (std::size_t rounds = brief ? 0 : long_one ? 400 : dice_.Below(7); rounds > 0; --rounds)
      AddRound();
    if (!brief && row_.Is("counters", "changing")) {
      target_.Serve();
      SendDirectory(MakeDirectory());
    }
    if (!brief && row_.Is("timeline", "redeclared")) {
      timeline_->Redeclare();
      target_.Send(timeline_->directory());
      timeline_->AddInference();
      SendMessages();
    }
    if (!brief) Cut();
    target_.Serve().serve().jobs = !brief && lists_jobs_;
    if (!brief || dice_.OneIn(3)) {
      target_.Do(ProbeStep{});
      target_.Serve();
    }
    AnnounceLongestBody();
    return target_;
  }

 private:
  bool Joins() const { return row_.IsAny("writes", {"joined", "cut-and-joined"}); }

  void Greet() {
    Metadata metadata = declarations_.MakeMetadata(counters_, timeline_.has_value());
    lists_jobs_ = metadata.Lists(PacketType::kJobSelection) &&
                  metadata.Lists(PacketType::kPreJobCapture) &&
                  metadata.Lists(PacketType::kPostJobCapture);
    const Layout layout = declarations_.MetadataLayout();
    const bool shares_text = row_.Is("metadata", "reordered") && dice_.OneIn(2);
    if (shares_text) metadata.software_version = metadata.hardware_version;
    Bytes& bytes = target_.Greet(metadata, layout).send().bytes;
    constexpr std::size_t kHardwareOffset = kHeaderSize + 20;  // The software's is the next word.
    if (shares_text) std::copy_n(&bytes[kHardwareOffset], 4, &bytes[kHardwareOffset + 4]);
    for (std::size_t repeats = row_.Is("metadata", "repeated") ? dice_.OneOf({1, 3}) : 0;
         repeats > 0; --repeats) {
      walk_.steps().back().wait = dice_.OneOf({Wait::kNothing, Wait::kRead, Wait::kReplies});
      target_.Send(metadata, layout).wait = Wait::kReplies;
    }
  }

  CounterDirectory MakeDirectory() {
    if (row_.Is("counters", "none")) return declarations_.MakeDirectory(0);
    const bool many = size_ == SessionSize::kUsual && row_.IsAny("counters", {"many", "changing"});
    return declarations_.MakeDirectory(many ? dice_.OneOf<std::size_t>({5, 8, 17, 70})
                                            : 1 + dice_.Below(3));
  }

  void SendDirectory(const CounterDirectory& directory) {
    Step& step = target_.Send(directory_ = directory, declarations_.DirectoryLayout(directory));
    declarations_.Loosen(step.send().bytes, target_.order());
    most_uids_ = std::max(most_uids_, directory.Uids().size());
  }

  void SendMessages() {
    const bool joined = size_ != SessionSize::kUsual || Joins();
    for (std::size_t i = 0; const TimelineMessages& packet : timeline_->TakePackets()) {
      target_.Send(packet).set_joined(joined && i % 200 != 0);
      ++i;
    }
  }

  void AddRound() {
    const std::uint32_t choice = dice_.Below(10);
    if (choice < 4 || (choice < 8 && !timeline_)) {
      const bool many = directory_.Uids().size() < 20 && dice_.OneIn(4);
      const bool joined = Joins() && !dice_.OneIn(4);
      target_.Serve(many ? 30 : dice_.Below(3)).set_joined(joined);
    } else if (choice < 8) {
      dice_.OneIn(5) ? timeline_->AddNetwork(dice_.Below(3)) : timeline_->AddInference();
      SendMessages();
    } else {
      // For a moment, a selection of all its uids may be longer than any packet of its own.
      if (row_.Is("counters", "changing") && size_ == SessionSize::kUsual && dice_.OneIn(2))
        target_.Send(ArrayDirectory(3000)).wait = Wait::kReplies;
      SendDirectory(dice_.OneIn(4) ? CounterDirectory(directory_) : MakeDirectory());
    }
  }

  // Each session has a way of its own, or the first fault that cutting finds would end them all.
  void Cut() {
    const auto one_in =
        (row_.IsAny("writes", {"cut", "cut-and-joined"}) ? dice_.OneOf<std::size_t>({2, 6}) : 0) *
        (size_ == SessionSize::kLong ? 20 : 1);
    const bool joins = Joins();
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
  const Row& row_;
  std::size_t first_;
  TargetSteps target_;
  DeclarationGenerator declarations_;
  std::optional<TimelineGenerator> timeline_;
  CounterDirectory directory_;
  std::size_t most_uids_ = 0;
  bool counters_ = true;
  bool lists_jobs_ = false;
};

}  // namespace

TargetSteps AddSession(HostWalkBuilder& walk, Dice& dice, SessionSize size, const Row& row) {
  return SessionWriter(walk, dice, size, row).Write();
}

TargetSteps AddSession(HostWalkBuilder& walk, Dice& dice, SessionSize size) {
  Row row(SessionTable(), dice);
  if (row.Is("counters", "none")) row.Set("counters", 0);
  if (row.Is("timeline", "none")) row.Set("timeline", 0);
  return AddSession(walk, dice, size, row);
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
