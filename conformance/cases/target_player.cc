// Plays the host to a target.

#include <algorithm>
#include <list>

#include <fmt/format.h>

#include "conformance/cases/adapter.h"
#include "conformance/cases/ledger.h"
#include "conformance/cases/player.h"
#include "conformance/model/target_model.h"
#include "conformance/monitor/describe.h"
#include "conformance/rules/rules.h"
#include "pipecheck/wire/encoder.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;
using Wait = Step::Wait;

// One connection, with what has been done and seen on it.
struct Line {
  Link& link;
  Moment opened;
  std::optional<Blame> blame{};  // Once its byte order is known.
  std::optional<TargetModel> model{};
  bool stalled = false;
};

class TargetPlayer {
 public:
  TargetPlayer(Trial& trial, const Script& script, const PlayOptions& options)
      : trial_(trial), script_(script), options_(options) {}

  Playing Run() {
    trial_.Run([this](Trial&) { PlayAll(); });
    if (const auto& loss = trial_.loss()) {
      playing_.lost_after = loss->after;
      playing_.end_unexplained = !loss->ending.known;
      NoteFault(*loss->rule, loss->symptom);
    }
    NoteFaults();
    if (line_ == nullptr) return std::move(playing_);
    const TimelineFlow& timeline = line_->model->timeline();
    playing_.directory = line_->model->directory();
    for (const TimePoint time : timeline.arrivals()) playing_.events.push_back(time - began_);
    if (const auto& lull = timeline.lull(); lull && !reconnected_)
      playing_.lull = {lull->from - began_, lull->to - began_};
    return std::move(playing_);
  }

 private:
  struct WalkIsOver {};

  void PlayAll() {
    line_ = &Open(trial_.Start());
    began_ = trial_.Now();
    trial_.on_tick = [this] { Tick(); };
    trial_.on_normal_end = [this] { GoOnWithAnotherProcess(); };
    findings_.measures = true;
    if (options_.adapter) {
      ledger_.emplace(findings_, adapter_.emplace(trial_), patience_);
      adapter_->on_answer = [this](const Json& answer) { ledger_->OnAnswer(answer, Now()); };
    }
    for (;;) {
      try {
        return PlayOnce();
      } catch (const WalkIsOver&) {
        playing_.walk.steps.clear();
      }
    }
  }

  void PlayOnce() {
    Walk walk = script_(AwaitMetadata());
    playing_.walk = {walk.program, walk.order, {}, walk.budget};
    DemandSameOrder(walk);
    by_number_ = {{walk.steps.empty() ? 0 : walk.steps.front().connection, line_}};
    const TimePoint start = trial_.Watched();
    bool completed = false;
    for (std::size_t next = 0; next < walk.steps.size();) {
      const Duration spent = trial_.Watched() - start;
      if (walk.budget > 0s && spent > patience_.Window(2 * walk.budget) &&
          !trial_.options().debugged) {
        findings_.Note(
            "The target answers slowly, so the long walks were not played to their end.");
        break;
      }
      const bool behind =
          walk.budget > 0s && spent > 2s + patience_.Window(walk.budget) * next / walk.steps.size();
      care_ = behind ? Care::kHurried : Care::kUsual;
      if (!PlayStep(walk, next)) break;
      if (!completed && line_->model->acknowledged() && !playing_.walk.steps.empty() &&
          playing_.walk.steps.back().handshake &&
          playing_.walk.steps.back().wait >= Wait::kReplies) {
        completed = true;
        walk = script_(LearnFacts());
        playing_.walk.budget = walk.budget;
        trial_.AllowBytes(kMaxBytesRead * std::max<std::int64_t>(walk.budget / 4s - 1, 0));
      }
    }
    Conclude();
    if (!walk.cut_short.empty()) trial_.Abandon(walk.cut_short);
  }

  Line& Open(Link& link) {
    Line& line = lines_.emplace_back(Line{link, Now()});
    line.model.emplace(findings_, link.monitor(), patience_, Now());
    link.on_own_packet = [this, &line](const Packet& packet, const Place& place) {
      line.model->OnCommand(packet, place, Now());
      if (ledger_ && &line == line_) ledger_->OnCommand(packet, *line.model);
    };
    link.monitor().set_copies_messages(options_.adapter);
    link.on_packet = [this, &line](const Packet& packet, const Place& place) {
      const std::uint64_t replies = line.model->replies();
      line.model->OnPacket(packet, place, Now());
      // What we have asked for is no flood.
      if (line.model->replies() != replies) trial_.AllowBytes(place.length);
      if (ledger_ && &line == line_) ledger_->OnPacket(packet, place, Now());
    };
    return line;
  }

  TargetFacts AwaitMetadata() {
    Line& line = *line_;
    Until([&] { return !line.model->Owes(Now(), Care::kLast); });
    const std::optional<Metadata>& metadata = line.model->metadata();
    trial_.Require(metadata.has_value(), "its stream metadata (0/0) could not be decoded");
    trial_.Require(metadata->magic == kMagic, "its byte order is unknown");
    if (!line.blame) line.blame.emplace(Facts().order, &line.link.monitor().declared());
    return Facts();
  }

  TargetFacts Facts() const {
    using enum PacketType;
    const TargetModel& model = *line_->model;
    TargetFacts facts{
        line_->link.monitor().order().value_or(kNativeOrder), {}, model.HasTimeline()};
    for (const PacketType type : {kDirectoryRequest, kPeriodicSelection, kJobSelection,
                                  kActivateTimeline, kDeactivateTimeline}) {
      if (model.Obeys(type)) facts.commands.insert(type);
    }
    facts.commands.insert(kAcknowledgement);
    if (adapter_) facts.adapter_features = adapter_->features();
    facts.soak = options_.soak;
    return facts;
  }

  TargetFacts LearnFacts() {
    const TargetModel& model = *line_->model;
    const auto has_counters = [&] {
      return !model.directory() || !model.directory()->Uids().empty();
    };
    // A program may register its counters after it has connected, and obey more than it lists.
    if (!playing_.walk.steps.empty() && playing_.walk.budget > 0s) {
      if (!has_counters()) trial_.WaitFor(has_counters, trial_.Window(500ms));
      if (has_counters() && !model.Obeys(PacketType::kPeriodicSelection)) {
        Write(*line_, PeriodicSelection{.empty = true});
        trial_.WaitFor([&] { return model.Obeys(PacketType::kPeriodicSelection); },
                       trial_.Window(1s));
      }
    }
    TargetFacts facts = Facts();
    facts.directory = model.directory();
    return facts;
  }

  void DemandSameOrder(const Walk& walk) const {
    const ByteOrder order = Facts().order;
    if (walk.order == order || std::ranges::count(walk.steps, true, &Step::handshake) == 0) return;
    throw NoVerdict(fmt::format("The target is {}-endian, and the recording is not.",
                                order == ByteOrder::kBig ? "big" : "little"));
  }

  // Plays the step at `next` and those that share its write. False if the walk can't go on.
  bool PlayStep(const Walk& walk, std::size_t& next) {
    const std::size_t first = next++;
    const Step& step = walk.steps[first];
    while (step.kind == Step::Kind::kSend && next < walk.steps.size() && walk.steps[next].joined &&
           walk.steps[next].kind == Step::Kind::kSend) {
      ++next;
    }
    const std::span steps(&step, next - first);
    playing_.walk.steps.insert(playing_.walk.steps.end(), steps.begin(), steps.end());
    if (step.kind != Step::Kind::kPause && !TurnTo(step.connection)) return true;
    Line& line = *line_;
    line.blame->set_step(step.number);
    switch (step.kind) {
      case Step::Kind::kSend:
        if (line.link.open()) Send(steps, walk);
        break;
      case Step::Kind::kPause:
        Pause(step.time);
        break;
      case Step::Kind::kAwaitEvents:
        trial_.WaitFor([&] { return line.model->timeline().steady(); }, trial_.Window(step.time));
        break;
      case Step::Kind::kStall:
      case Step::Kind::kResume:
        if (!SetStalled(step.kind == Step::Kind::kStall)) return false;
        break;
      case Step::Kind::kHangUp:
        HangUp(line);
        break;
      case Step::Kind::kConnect:
        if (!Reconnect(step)) return false;
        break;
      case Step::Kind::kRequest:
        Request(step);
        break;
      case Step::Kind::kServe:
      case Step::Kind::kProbe:
        throw NoVerdict("The steps serve and probe are for a host, and this walk is for a target.");
    }
    Await(steps.back().wait);
    return true;
  }

  // A recording may have several connections.
  bool TurnTo(std::uint32_t number) {
    const auto [entry, is_new] = by_number_.try_emplace(number, nullptr);
    if (is_new) {
      entry->second = NextLine(patience_.ForAnswer());
      if (entry->second == nullptr)
        findings_.Note(
            fmt::format("There was no connection {}, so its part was not played.", number));
    }
    if (entry->second == nullptr) return false;
    line_ = entry->second;
    if (!line_->blame) AwaitMetadata();
    return true;
  }

  Line* NextLine(Duration timeout) {
    Link* const link = trial_.Connect(timeout);
    return link != nullptr ? &Open(*link) : nullptr;
  }

  Bytes Encode(const Packet& packet) const {
    return Encoder(line_->link.monitor().order().value_or(kNativeOrder)).Encode(packet);
  }

  void Send(std::span<const Step> steps, const Walk& walk) {
    Line& line = *line_;
    const auto sent = [&](const Step& step, std::size_t size) {
      return "Sent " + Describe(step, walk, size) + ".";
    };
    if (!line.model->acknowledged() && std::ranges::count(steps, true, &Step::handshake) != 0) {
      const Duration waited = trial_.Now() - line.opened.real;
      findings_.Exercise(kSilentUntilAck);
      Keep(line.blame->Survived());
      if (waited > 2s)
        line.blame->Provoke(Act::kLateAck,
                            "Acknowledged the metadata after " + Describe(waited) + ".");
    }
    if (line.stalled)
      line.blame->Provoke(Act::kCommandInStall,
                          "Sent commands while it read nothing, and then went on reading.");
    Bytes piece;
    for (const Step& step : steps) {
      line.blame->set_step(step.number);
      if (line.model->timeline().state() == TimelineFlow::State::kOn &&
          step.bytes == Encode(ActivateTimeline{}))
        line.blame->Provoke(Act::kSecondActivation, "Sent 0/6 while the timeline was on.");
      if (ledger_ && step.bytes.size() > 1024)
        line.blame->Provoke(Act::kBigSelection, sent(step, SIZE_MAX));
      auto from = step.bytes.begin();
      for (const std::size_t cut : step.cuts) {
        const auto to = step.bytes.begin() + static_cast<std::ptrdiff_t>(cut);
        piece.insert(piece.end(), std::exchange(from, to), to);
        Write(line, std::exchange(piece, {}), sent(step, cut));
        // A program may also leave the bytes where they are until it has enough of them.
        reads_pieces_ = reads_pieces_ && AwaitRead(line);
        trial_.Linger(step.time);
      }
      piece.insert(piece.end(), from, step.bytes.end());
    }
    Write(line, piece,
          "Sent " + Describe(steps.front(), walk) +
              (steps.size() > 1 ? ", and more in the same write." : "."));
  }

  void Write(Line& line, const Packet& command) {
    const Step step{.bytes = Encode(command)};
    Write(line, step.bytes, "Sent " + Describe(step, playing_.walk) + ".");
  }

  // `done` is what a finding says once these bytes have been written.
  void Write(Line& line, ByteView bytes, const std::string& done) {
    if (!line.link.open()) return;
    // Only what has been written can be to blame.
    std::size_t left = bytes.size();
    line.link.on_write = [&](ByteView written) {
      left -= written.size();
      doing_ = left == 0 ? done : fmt::format("Had {} bytes of a longer write left to send.", left);
      line.blame->OnWrite(written, trial_.last_act());
      if (line.blame->malformed()) OnMalformed(line);
      Stake();
    };
    const bool written = trial_.Write(line.link, bytes);
    line.link.on_write = nullptr;
    if (written || line.link.refuses_writes()) return;
    if (line.blame->malformed()) return HangUp(line);
    FailForSilence(kStaysUp,
                   {"the program to read what it is sent",
                    "That did not happen within " + Describe(patience_.ForAnswer()) + "."});
  }

  void OnMalformed(Line& line) {
    line.model->Distrust();
    findings_.Excuse(
        {&kEchoDropsUnknown, &kEchoDropsRepeated, &kOnlySelected, &kUidOnce, &kMaxDataLength});
  }

  bool AwaitRead(Line& line) {
    return trial_.WaitFor([&] { return !line.link.open() || line.link.PeerHasRead(); },
                          line.stalled ? 10ms : trial_.Window(1s));
  }

  void Pause(Duration time) {
    Line& line = *line_;
    if (!line.model->acknowledged() && line.link.open()) {
      line.blame->Provoke(Act::kWithholdAck, "Had not acknowledged the metadata yet.");
      findings_.Exercise(kSilentUntilAck);
      Stake();
    }
    trial_.Linger(time);
  }

  bool SetStalled(bool stalled) {
    Line& line = *line_;
    if (std::exchange(line.stalled, stalled) == stalled) return true;
    line.link.reading = !stalled;
    if (stalled) {
      stalled_at_ = trial_.Now();
      away_before_stall_ = Now().away;
      line.blame->Provoke(Act::kStall, "Read nothing for a while, and then went on reading.");
      Stake();
      return true;
    }
    stall_total_ =
        away_before_stall_ + (trial_.Now() - *std::exchange(stalled_at_, {})) - trial_.away();
    if (!line.link.open()) return true;
    // It may have given up on this host, if it then offers a new session.
    line.link.vital = false;
    line.model->Disturb(trial_.Now() + trial_.Window(1s));
    trial_.Linger(200ms);
    Until([&] { return !line.link.open() || !line.model->Owes(Now(), Care::kUsual); });
    line.model->Disturb({});
    if (!line.link.open() && trial_.Connect(patience_.ForAnswer()) != nullptr) return false;
    line.link.vital = true;
    return true;
  }

  void HangUp(Line& line) {
    if (!line.link.open()) return;
    line.link.HangUp();
    line.blame->OnHangUp(trial_.last_act());
    doing_ = "Closed the connection.";
    if (line.stalled) SetStalled(false);
    Stake();
    // It may notice only when it next writes.
    const Duration period =
        line.model->captures().uids().empty() ? 0s : line.model->captures().period();
    dies_by_ = trial_.Now() + trial_.Window(1s) + 2 * std::min<Duration>(period, 3s);
  }

  bool Reconnect(const Step& step) {
    Line* next = nullptr;
    trial_.WaitFor([&] { return next != nullptr || (next = NextLine({})) != nullptr; },
                   trial_.Window(step.time));
    if (next == nullptr) {
      findings_.Skip(kStartsAfresh, "the target does not connect again");
      return false;
    }
    Keep(line_->blame->Survived());
    by_number_[step.connection] = line_ = next;
    reconnected_ = true;
    AwaitMetadata();
    next->blame->set_step(step.number);
    next->blame->Provoke(Act::kReconnect, "Closed the connection, and accepted its next one.");
    Stake();
    return true;
  }

  void Request(const Step& step) {
    trial_.Require(ledger_.has_value(), "it needs an adapter");
    doing_ = "Made " + Describe(step, playing_.walk) + ".";
    if (const std::optional<Act> act = ledger_->Request(step.bytes, Now()))
      line_->blame->Provoke(*act, doing_);
    Stake();
  }

  void Await(Wait wait) {
    Line& line = *line_;
    if (wait == Wait::kNothing || !line.link.open()) return;
    const bool only_reads = wait == Wait::kRead || !line.blame->between_packets();
    if (line.stalled || only_reads) {
      reads_writes_ = reads_writes_ && (AwaitRead(line) || line.stalled);
      return;
    }
    Until([&] { return !line.model->Owes(Now(), care_) && (!ledger_ || !ledger_->Owes()); });
    // The next command must not join this one by chance.
    if (reads_writes_) reads_writes_ = AwaitRead(line);
    line.model->OnRead(Now());
    if (wait == Wait::kReplies) return;
    const Moment since = Now();
    Until([&] {
      return line.model->Settled(since, Now(), care_) &&
             (!ledger_ || ledger_->Settled(*line.model, Now()));
    });
    if (!line.model->acknowledged() || care_ == Care::kHurried) return;
    // Only an answer shows that it still understands us.
    if (std::exchange(replies_seen_, line.model->replies()) != line.model->replies())
      Keep(line.blame->Survived());
    Stake();
  }

  // The model sets the deadlines, and Tick ends the walk when one has passed.
  void Until(const Condition& condition) {
    const TimePoint give_up =
        Now().watched() + std::max(patience_.Window(20s), patience_.ForAnswer());
    trial_.WaitFor([&] { return condition() || Now().watched() > give_up; }, Duration::max());
  }

  void Keep(const std::vector<const Rule*>& kept) {
    for (const Rule* rule : kept) {
      if (rule == &kLateAck && line_->model->HasTimeline()) findings_.Exercise(kLateAckStructure);
      findings_.Exercise(*rule);
    }
  }

  Moment Now() const {
    const TimePoint now = trial_.Now();
    return {now,
            stalled_at_ ? away_before_stall_ + (now - *stalled_at_) : trial_.away() + stall_total_,
            trial_.lateness()};
  }

  // Tells the trial what a death or a hang-up would break now.
  void Stake() {
    if (!line_->blame) return;
    const Rule& usual = kStaysUp;
    const Provocation* const cause = line_->blame->Explain(Symptom::kDeath, usual);
    const bool may_close =
        line_->blame->malformed() || (cause != nullptr && cause->hang_up == nullptr);
    trial_.Stake({cause != nullptr ? cause->death : &usual, may_close          ? nullptr
                                                            : cause != nullptr ? cause->hang_up
                                                                               : &usual},
                 doing_);
  }

  // After each look at the connections.
  void Tick() {
    Line& line = *line_;
    NoteFaults();
    if (!line.model->timeline().lull()) playing_.steps_at_lull = playing_.walk.steps.size();
    ServeOtherConnections();
    if (!line.link.open() || !line.link.reading) return;
    if (line.link.lagged()) line.model->Disturb({});
    const Moment now = Now();
    if (line.model->timeline().state() == TimelineFlow::State::kOff && line.link.PeerHasRead())
      line.model->OnRead(now);
    std::optional<Overdue> overdue = line.model->Check(now);
    if (!overdue && ledger_) overdue = ledger_->Check(*line.model, now);
    NoteFaults();
    if (overdue) FailForSilence(*overdue->rule, overdue->breach);
    for (const Rule* rule : {&kEchoMatches, &kStops, &kEchoLength}) {
      if (!line.link.monitor().trusts_commands() && findings_.Failed(*rule))
        trial_.Abandon(fmt::format("it breaks {}", rule->id));
    }
  }

  // A program may have more connections than the one that is walked, and may wait for them. They
  // are acknowledged, and what they send is judged.
  void ServeOtherConnections() {
    constexpr std::size_t kMostOthers = 64;
    const bool walk_needs_it = !line_->link.open() || line_->stalled || by_number_.size() != 1 ||
                               playing_.walk.budget == 0s;
    if (trial_.Now() >= next_look_ && !walk_needs_it && others_.size() < kMostOthers &&
        trial_.subject().sight().fresh) {
      next_look_ = trial_.Now() + 20ms;
      if (Link* const link = trial_.Connect({})) {
        link->vital = false;
        others_.push_back(&Open(*link));
      }
    }
    for (Line* other : others_) {
      const std::optional<ByteOrder> order = other->link.monitor().order();
      if (!other->model->metadata() || other->model->acknowledged() || !order ||
          trial_.Now() < other->opened.real + 50ms)
        continue;
      const Bytes acknowledgement = Encoder(*order).Encode(Acknowledgement{});
      other->blame.emplace(*order, &other->link.monitor().declared()).OnWrite(acknowledgement);
      other->link.Write(acknowledgement);
    }
  }

  // The process that had connected has ended normally, and the program lives on.
  void GoOnWithAnotherProcess() {
    constexpr int kMostHelpers = 8;
    if (++helpers_ > kMostHelpers) return;
    line_->link.vital = false;
    trial_.subject().FollowAnother();
    Line* next = NextLine({});
    // One that has been acknowledged already will do, unless counters have to be registered first.
    const auto open =
        std::ranges::find_if(others_, [](const Line* other) { return other->link.open(); });
    if (next == nullptr && open != others_.end() && !(ledger_ && (*open)->model->acknowledged())) {
      next = *open;
      others_.erase(open);
    }
    if (next == nullptr) next = NextLine(patience_.ForAnswer());
    if (next == nullptr || (ledger_ && ledger_->used())) return;
    next->link.vital = true;
    line_ = next;
    stalled_at_.reset();
    throw WalkIsOver{};
  }

  [[noreturn]] void FailForSilence(const Rule& rule, Breach breach) {
    trial_.CheckThatFramingHolds();
    findings_.Fail(rule, std::move(breach));
    // These wait in vain for the right bytes, while wrong ones have come.
    const bool wrong =
        &rule == &kRepliesInOrder || &rule == &kValuesDelta || &rule == &kValuesAbsolute;
    NoteFault(rule, wrong ? Symptom::kBytes : Symptom::kSilence);
    trial_.Abandon(fmt::format("it breaks {}", rule.id));
  }

  void NoteFault(const Rule& rule, Symptom symptom) {
    const bool lost = symptom == Symptom::kDeath || symptom == Symptom::kHangUp;
    Fault fault{symptom, lost ? &kStaysUp : &rule, {}, playing_.walk.steps.size()};
    const Provocation* const cause = line_ != nullptr && line_->blame
                                         ? line_->blame->Explain(symptom, *fault.by_itself)
                                         : nullptr;
    if (cause != nullptr) {
      fault.provocation = *cause;
      if (const Provocation* const cut = line_->blame->CutIn(*cause)) fault.cut = *cut;
    }
    playing_.faults[std::string(rule.id)] = std::move(fault);
  }

  // For what the monitor and the model have found since the last time.
  void NoteFaults() {
    playing_.ForNewFindings(findings_.outcome().findings, [&](const reports::Finding& finding) {
      NoteFault(*FindRule(finding.rule), Symptom::kBytes);
    });
  }

  void Conclude() {
    Line& line = *line_;
    if (line.stalled && !SetStalled(false)) return;
    if (!line.link.open() || !line.blame->between_packets()) {
      // A death may take a moment to show.
      trial_.Linger(line.link.open() ? trial_.Window(options_.last_wait) : dies_by_ - trial_.Now());
      trial_.Linger(began_ + options_.at_least - trial_.Now());
      const Provocation* const cause = line.blame->Explain(Symptom::kDeath, kStaysUp);
      if (cause != nullptr) findings_.Exercise(*cause->death);
      return;
    }
    if (!line.model->acknowledged()) return Keep(line.blame->Survived());
    trial_.Linger(began_ + options_.at_least - trial_.Now());
    care_ = Care::kUsual;
    Await(Wait::kReplies);
    if (line.model->Obeys(PacketType::kDirectoryRequest)) Write(line, DirectoryRequest{});
    care_ = Care::kLast;
    Await(Wait::kEvidence);
    line.model->Finish();
    Keep(line.blame->Survived());
    findings_.Exercise(kStaysUp);
  }

  Trial& trial_;
  const Script& script_;
  const PlayOptions& options_;
  Findings& findings_ = trial_.findings();
  Patience patience_{trial_.options().timeout_scale, trial_.options().patience};
  Playing playing_;

  std::list<Line> lines_;
  Line* line_ = nullptr;  // Where the walk acts.
  std::map<std::uint32_t, Line*> by_number_;
  std::vector<Line*> others_;
  std::optional<Adapter> adapter_;
  std::optional<Ledger> ledger_;

  TimePoint began_ = trial_.Now();
  TimePoint next_look_{};
  TimePoint dies_by_{};
  std::optional<TimePoint> stalled_at_;
  Duration away_before_stall_{};
  Duration stall_total_{};
  Care care_ = Care::kUsual;
  std::string doing_;
  std::uint64_t replies_seen_ = 0;
  int helpers_ = 0;
  bool reconnected_ = false;
  bool reads_pieces_ = true;
  bool reads_writes_ = true;
};

}  // namespace

Playing PlayAgainstTarget(Trial& trial, const Script& script, const PlayOptions& options) {
  return TargetPlayer(trial, script, options).Run();
}

}  // namespace pipecheck::conformance
