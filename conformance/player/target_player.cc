// Plays the host to a target.

#include <algorithm>

#include <fmt/format.h>

#include "conformance/blame/target_blame.h"
#include "conformance/ledger/ledger.h"
#include "conformance/model/health.h"
#include "conformance/model/target_model.h"
#include "conformance/monitor/describe.h"
#include "conformance/player/adapter.h"
#include "conformance/player/player.h"
#include "conformance/player/queue_filler.h"
#include "conformance/player/target_sessions.h"
#include "conformance/player/work_watch.h"
#include "conformance/rules/rules.h"
#include "reference/wire/encoder.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

constexpr const char* kStalled = "Read nothing for a while.";

// It ends a sentence.
const char* Circumstance(const SessionWithTarget& session) {
  if (!session.connection.open()) return "after the host had left";
  if (session.stalled) return "while the host was not reading";
  return session.model->acknowledged() ? "during a capture" : "before the acknowledgement";
}

class TargetPlayer {
 public:
  TargetPlayer(CaseRun& run, const Script& script, const PlayOptions& options)
      : run_(run), script_(script), options_(options) {}

  Playback Run() {
    run_.Run([this](CaseRun&) { PlayAll(); });
    if (const auto& loss = run_.loss()) {
      playback_.lost_after = loss->after;
      playback_.end_unexplained = !loss->ending.known || loss->ending.normal;
      playback_.others_live = loss->others_live;
      NoteFault(*loss->rule, loss->symptom);
    }
    playback_.length = run_.Now() - began_;
    NoteFaults();
    if (session_ != nullptr) NoteSession();
    scenario_->Finish();
    return std::move(playback_);
  }

 private:
  struct WalkIsOver {};

  void NoteSession() {
    const TimelineFlow& timeline = session_->model->timeline();
    playback_.directory = session_->model->directory();
    if (playback_.directory) playback_.has_timeline = session_->model->HasTimeline();
    for (const TimePoint time : timeline.arrivals()) playback_.events.push_back(time - began_);
    playback_.events_stopped = std::ranges::any_of(
        sessions_.all(),
        [](const SessionWithTarget& each) { return each.model->timeline().lull().has_value(); });
    if (const auto& lull = timeline.lull(); lull && !reconnected_)
      playback_.lull = {lull->from - began_, lull->to - began_};
  }

  void PlayAll() {
    sessions_.on_command = [this](const SessionWithTarget& session, const Packet& packet) {
      if (ledger_ && &session == session_) ledger_->OnCommand(packet, *session.model);
    };
    sessions_.on_packet = [this](SessionWithTarget& session, const Packet& packet,
                                 const Place& place) {
      if (ledger_ && &session == session_)
        ledger_->OnPacket(packet, place, Now(), session.connection.monitor().clock());
    };
    session_ = &sessions_.Open(run_.Start());
    began_ = run_.Now();
    run_.on_tick = [this] { Tick(); };
    run_.on_normal_end = [this] { GoOnWithAnotherProcess(); };
    findings_.measures = true;
    if (options_.adapter || run_.subject().adapter() != nullptr) {
      adapter_.emplace(run_);
      ledger_.emplace(
          findings_, [this](const Json& request) { adapter_->Tell(request); }, patience_);
      adapter_->on_answer = [this](const Json& answer) { ledger_->OnAnswer(answer, Now()); };
      scenario_->Listen(*adapter_);
    }
    for (;;) {
      try {
        return PlayOnce();
      } catch (const WalkIsOver&) {
        playback_.walk.steps.clear();
      }
    }
  }

  void PlayOnce() {
    Walk walk = script_(AwaitMetadata());
    playback_.walk = {walk.program, walk.order, {}, walk.budget};
    DemandSameOrder(walk);
    by_number_ = {{walk.steps.empty() ? 0 : walk.steps.front().connection, session_}};
    const TimePoint start = run_.Unhindered();
    Duration paused{};
    std::optional<TargetFacts> facts;  // Once the handshake is over.
    for (std::size_t next = 0; next < walk.steps.size();) {
      const bool has_budget =
          walk.budget > 0s && next >= reports::kLeastDepth && !run_.options().debugged;
      const Duration spent = run_.Unhindered() - start;
      const Duration budget = patience_(Window{walk.budget});
      const bool behind =
          has_budget &&
          spent - paused > tolerance::kBehindBudget +
                               budget * static_cast<std::int64_t>(next) / std::ssize(walk.steps);
      const bool over = has_budget && spent > tolerance::kBudgets * budget;
      if (behind || over) {
        const auto steps = static_cast<std::uint32_t>(walk.steps.size());
        findings_.outcome().depth = {over ? static_cast<std::uint32_t>(next) : steps, steps};
      }
      if (over) break;
      care_ = behind ? Care::kHurried : Care::kUsual;
      if (const auto* const pause = walk.steps[next].As<PauseStep>()) paused += pause->length;
      scenario_->Prepare(walk, next, &session_->connection);
      if (!PlayStep(walk, next)) {
        walk.cut_short = {};  // It has not got that far.
        break;
      }
      if (!facts && session_->model->acknowledged() && !playback_.walk.steps.empty() &&
          playback_.walk.steps.back().handshake &&
          playback_.walk.steps.back().wait >= Wait::kReplies) {
        run_.subject().FindChildren();
        walk = script_(facts.emplace(LearnFacts()));
        playback_.walk.budget = walk.budget;
        run_.AllowBytes(kMaxBytesRead * std::max<std::int64_t>(walk.budget / 4s - 1, 0));
      } else if (facts && ledger_ && ledger_->has_late_counters() &&
                 facts->later_directory != session_->model->directory()) {
        facts->later_directory = session_->model->directory();
        walk = script_(*facts);
      }
    }
    health_.Finish();
    Conclude();
    if (walk.cut_short) run_.Abandon(walk.cut_short);
  }

  TargetFacts AwaitMetadata() {
    SessionWithTarget& session = *session_;
    Until([&] { return !session.model->Owes(Now(), Care::kLast); });
    const std::optional<Metadata>& metadata = session.model->metadata();
    run_.Require(metadata.has_value(), {Cause::kUndecodable, "stream metadata (0/0)"});
    run_.Require(metadata->magic == kMagic, {Cause::kUndecodable, "byte order"});
    if (!session.blame)
      session.blame.emplace(Facts().order, &session.connection.monitor().declared());
    return Facts();
  }

  TargetFacts Facts() const {
    using enum PacketType;
    const TargetModel& model = *session_->model;
    TargetFacts facts{
        session_->connection.monitor().order().value_or(kNativeOrder), {}, model.HasTimeline()};
    for (const PacketType type : {kDirectoryRequest, kPeriodicSelection, kJobSelection,
                                  kActivateTimeline, kDeactivateTimeline}) {
      if (model.Obeys(type)) facts.commands.insert(type);
    }
    facts.commands.insert(kAcknowledgement);
    facts.has_adapter = adapter_.has_value();
    if (adapter_) facts.adapter_features = adapter_->features();
    facts.soak = options_.soak;
    facts.patience = patience_;
    return facts;
  }

  TargetFacts LearnFacts() {
    const TargetModel& model = *session_->model;
    const auto has_counters = [&] {
      return !model.directory() || !model.directory()->Uids().empty();
    };
    // A program may register its counters after it has connected, and obey more than it lists.
    if (!playback_.walk.steps.empty() && playback_.walk.budget > 0s) {
      if (!has_counters()) run_.WaitFor(has_counters, tolerance::kFirstCounters);
      if (has_counters() && !model.Obeys(PacketType::kPeriodicSelection)) {
        Write(*session_, PeriodicSelection{.empty = true});
        run_.WaitFor([&] { return model.Obeys(PacketType::kPeriodicSelection); },
                     tolerance::kPrompt);
      }
    }
    TargetFacts facts = Facts();
    facts.directory = model.directory();
    return facts;
  }

  void DemandSameOrder(const Walk& walk) const {
    const ByteOrder order = Facts().order;
    if (walk.order == order || std::ranges::count(walk.steps, true, &Step::handshake) == 0) return;
    throw process::NoVerdict(fmt::format("The target is {}-endian, and the recording is not.",
                                         order == ByteOrder::kBig ? "big" : "little"));
  }

  // Plays the step at `next` and those that share its write. False if the walk can't go on.
  bool PlayStep(const Walk& walk, std::size_t& next) {
    const std::size_t first = next++;
    const Step& step = walk.steps[first];
    while (step.Is<SendStep>() && next < walk.steps.size() && walk.steps[next].Is<SendStep>() &&
           walk.steps[next].joined()) {
      ++next;
    }
    const std::span steps(&step, next - first);
    playback_.walk.steps.insert(playback_.walk.steps.end(), steps.begin(), steps.end());
    if (!step.Is<PauseStep>() && !TurnTo(step.connection)) return true;
    SessionWithTarget& session = *session_;
    session.blame->set_step(step.number);
    // The look takes so long that the target would have answered before the hang-up.
    if (step.Is<SendStep>() && next < walk.steps.size() && walk.steps[next].Is<HangUpStep>()) {
      run_.subject().FindChildren();
      has_looked_ = steps.back().wait == Wait::kNothing;
    }
    const bool hangs_up = next < walk.steps.size() && walk.steps[next].Is<HangUpStep>();
    const std::size_t then = hangs_up && step.Is<SendStep>() ? next + 1 : next;
    awaits_hang_up_ = then < walk.steps.size() && walk.steps[then].Is<ConnectStep>();
    bool goes_on = true;
    const auto for_a_host = [] {
      throw process::NoVerdict(
          "The steps serve, probe and limit are for a host, and this walk is for a target.");
    };
    std::visit(
        Overloaded{
            [&](const SendStep&) { Send(steps, walk); },
            [&](const PauseStep& pause) { Pause(pause.length); },
            [&](const AwaitEventsStep& await) {
              run_.WaitFor([&] { return session.model->timeline().steady(); },
                           Window{await.patience});
            },
            [&](const StallStep&) { SetStalled(true); }, [&](const SipStep&) { Sip(session); },
            [&](const FloodStep&) { Flood(step); },
            [&](const ResumeStep&) { goes_on = SetStalled(false); },
            [&](const HangUpStep& hang_up) {
              if (hang_up.for_good) run_.subject().StopListening();
              HangUp(session);
            },
            [&](const ConnectStep& connect) {
              goes_on = Reconnect(step, Window{connect.patience});
            },
            [&](const RequestStep& request) { Request(step, request.json); },
            [&](const ScenarioStep&) { scenario_->Play(step, &session.connection); },
            [&](const LookStep& look) { Look(look); },
            [&](const EndStep&) { work_.AwaitEnd(adapter_.has_value(), Circumstance(session)); },
            [&](const auto&) { for_a_host(); }},
        step.action);
    if (goes_on) Await(steps.back().wait);
    return goes_on;
  }

  // A recording may have several connections.
  bool TurnTo(std::uint32_t number) {
    const auto [entry, is_new] = by_number_.try_emplace(number, nullptr);
    if (is_new) {
      entry->second = sessions_.Next(patience_.ForAnswer());
      if (entry->second == nullptr)
        findings_.outcome().unfinished = {Cause::kMissingConnection, std::to_string(number)};
    }
    if (entry->second == nullptr) return false;
    session_ = entry->second;
    if (!session_->blame) AwaitMetadata();
    return true;
  }

  Bytes Encode(const Packet& packet) const {
    return Encoder(session_->connection.monitor().order().value_or(kNativeOrder)).Encode(packet);
  }

  void Send(std::span<const Step> steps, const Walk& walk) {
    SessionWithTarget& session = *session_;
    if (!session.connection.open()) return;
    const auto sent = [&](const Step& step, std::size_t size) {
      return "Sent " + Describe(step, walk, size) + ".";
    };
    const auto greets = [&](const Step& step) {
      return step.handshake || step.bytes() == Encode(Acknowledgement{});
    };
    if (!session.model->acknowledged() && std::ranges::any_of(steps, greets)) {
      const Duration waited = run_.Now() - session.opened.real;
      findings_.Exercise(kSilentUntilAck);
      Keep(session.blame->Survived());
      if (waited > tolerance::kLateAcknowledgement)
        session.blame->Provoke(Act::kLateAck,
                               "Acknowledged the metadata after " + Describe(waited) + ".");
    }
    if (session.stalled)
      session.blame->Provoke(Act::kCommandInStall,
                             "Sent commands while it read nothing, and then went on reading.");
    Bytes piece;
    for (const Step& step : steps) {
      const SendStep& send = step.send();
      session.blame->set_step(step.number);
      if (session.model->timeline().state() == TimelineFlow::State::kOn &&
          send.bytes == Encode(ActivateTimeline{}))
        session.blame->Provoke(Act::kSecondActivation,
                               "Switched the timeline on (0/6) while it was on already.");
      if (options_.adapter && send.bytes.size() > tolerance::kBigSelection)
        session.blame->Provoke(Act::kBigSelection, sent(step, SIZE_MAX));
      auto from = send.bytes.begin();
      for (const std::size_t cut : send.cuts) {
        const auto to = send.bytes.begin() + static_cast<std::ptrdiff_t>(cut);
        piece.insert(piece.end(), std::exchange(from, to), to);
        Write(session, std::exchange(piece, {}), sent(step, cut));
        // A program may also leave the bytes where they are until it has enough of them.
        reads_pieces_ = reads_pieces_ && AwaitRead(session);
        run_.Linger(send.pause);
      }
      piece.insert(piece.end(), from, send.bytes.end());
    }
    Write(session, piece,
          "Sent " + Describe(steps.front(), walk) +
              (steps.size() > 1 ? ", and more in the same write." : "."));
  }

  void Write(SessionWithTarget& session, const Packet& command) {
    const Step step{SendStep{Encode(command)}};
    Write(session, step.bytes(), "Sent " + Describe(step, playback_.walk) + ".");
  }

  // `done` is what a finding says once these bytes have been written.
  void Write(SessionWithTarget& session, ByteView bytes, const std::string& done) {
    if (!session.connection.open()) return;
    // Only what has been written can be to blame.
    std::size_t left = bytes.size();
    before_ = doing_;
    session.connection.on_write = [&](ByteView written) {
      left -= written.size();
      doing_ = left == 0 ? done : fmt::format("Had {} bytes of a longer write left to send.", left);
      session.blame->OnWrite(written, run_.last_act());
      if (session.blame->malformed()) OnMalformed(session);
      UpdateLossRules();
    };
    const bool written = run_.Write(session.connection, bytes);
    session.connection.on_write = nullptr;
    if (written || session.connection.over()) return;
    const bool may_refuse = session.connection.refuses_writes() && !session.connection.vital;
    if (session.blame->malformed() || may_refuse) return HangUp(session);
    FailForSilence(kStaysUp, run_.NotInTime("the program to read what it is sent"));
  }

  void OnMalformed(SessionWithTarget& session) {
    session.model->Distrust();
    if (ledger_) ledger_->Distrust();
    findings_.Excuse(
        {&kEchoDropsUnknown, &kEchoDropsRepeated, &kOnlySelected, &kUidOnce, &kMaxDataLength});
  }

  bool AwaitRead(SessionWithTarget& session) {
    return run_.WaitFor(
        [&] { return !session.connection.open() || session.connection.PeerHasRead(); },
        session.stalled ? tolerance::kReadInAStall : patience_(tolerance::kRead));
  }

  void Pause(Duration time) {
    SessionWithTarget& session = *session_;
    if (!session.model->acknowledged() && session.connection.open()) {
      session.blame->Provoke(Act::kWithholdAck, "Had not acknowledged the metadata yet.");
      findings_.Exercise(kSilentUntilAck);
      UpdateLossRules();
    }
    run_.Linger(time);
  }

  void Look(const LookStep& look) {
    constexpr Duration kInterval = 50ms;
    const TimePoint give_up = run_.Watched() + run_.FullPatience();
    while (std::optional<process::Usage> usage = run_.subject().CurrentUsage()) {
      const TimePoint now = run_.Now();
      if (run_.Watched() >= give_up || !health_.MaySpinOrWork(look.since, *usage, now))
        return health_.Look(look.since, std::move(*usage), now);
      run_.Linger(kInterval);
    }
    for (const Rule* rule : {&kFreesResources, &kSteadyMemory, &kRests})
      findings_.Skip(*rule, Cause::kProcessUnseen);
  }

  // What a stall has held back comes before the reply to a new command, or soon after it.
  void CatchUp(SessionWithTarget& session) {
    if (!session.connection.open() || !session.blame->between_packets()) return;
    if (session.model->Obeys(PacketType::kDirectoryRequest)) Write(session, DirectoryRequest{});
    Until([&] {
      return !session.connection.open() ||
             (!session.model->Owes(Now(), Care::kUsual) && !ledger_->Owes());
    });
    run_.Linger(tolerance::kDrain);
    ledger_->OnCaughtUp();
  }

  // At the end of a stall. Gives whether the whole program has stood still.
  bool WatchStall(SessionWithTarget& session) {
    if (ledger_ && requests_in_stall_ > 0) work_.AwaitAnswers(*ledger_, kStalled);
    requests_in_stall_ = 0;
    const TimelineFlow& timeline = session.model->timeline();
    const bool works = timeline.state() == TimelineFlow::State::kOn &&
                       own_events_.value_or(timeline.steady()) && !timeline.lull();
    if (!works) findings_.Skip(kWorkGoesOn, Cause::kNoOwnWork);
    return works && sessions_.StallLength() >= tolerance::kFrozen.usual &&
           work_.StandsStill(timeline);
  }

  bool SetStalled(bool stalled) {
    SessionWithTarget& session = *session_;
    if (session.stalled == stalled) return true;
    const bool stood_still = !stalled && session.connection.open() && WatchStall(session);
    session.stalled = stalled;
    if (ledger_) ledger_->stalled = stalled;
    session.connection.reading = !stalled;
    if (stalled) {
      sessions_.BeginStall();
      session.blame->Provoke(Act::kStall, "Read nothing for a while, and then went on reading.");
      UpdateLossRules();
      return true;
    }
    sessions_.EndStall();
    if (!session.connection.open() && !session.connection.dropped()) return true;
    // It may have given up on this host, if it then offers a new session.
    session.connection.vital = false;
    session.model->Disturb(run_.Now() + patience_(tolerance::kRecovery));
    run_.Linger(tolerance::kObjection);
    Until([&] { return !session.connection.open() || !session.model->Owes(Now(), Care::kUsual); });
    if (ledger_) CatchUp(session);
    session.model->Disturb(run_.Now());
    if (stood_still) work_.JudgeStandstill(session.model->timeline(), kStalled);
    if (!session.connection.open() && run_.Connect(patience_.ForAnswer()) != nullptr) return false;
    session.connection.vital = true;
    return true;
  }

  // The socket stays nearly full, so some of the target's writes fit and others don't.
  void Sip(SessionWithTarget& session) {
    constexpr std::size_t kSipSize = 512;
    if (!session.stalled || !session.connection.open()) return;
    session.model->Disturb(run_.Now() + patience_(tolerance::kRecovery));
    // A target may give up on this host. That is judged when the stall is over.
    session.connection.Read({}, kSipSize);
    session.connection.vital = session.connection.open();
  }

  void HangUp(SessionWithTarget& session) {
    if (!session.connection.open()) return;
    if (!std::exchange(has_looked_, false)) run_.subject().FindChildren();
    session.connection.HangUp();
    session.blame->OnHangUp(run_.last_act());
    doing_ = "Closed the connection.";
    if (session.stalled) SetStalled(false);
    UpdateLossRules();
    // It may notice only when it next writes.
    const CaptureFlow& captures = session.model->captures();
    dies_by_ = run_.Now() + patience_(tolerance::kDeathByHangUp) +
               (captures.uids().empty() ? 0s : captures.UntilNextSample());
  }

  bool Reconnect(const Step& step, Window window) {
    if (ledger_ && ledger_->Owes()) work_.AwaitAnswers(*ledger_, "Closed the connection.");
    SessionWithTarget* next = nullptr;
    const auto came = [&] {
      if (next == nullptr) next = sessions_.Next({});
      return next != nullptr;
    };
    run_.WaitFor(came, window);
    if (next == nullptr) {
      findings_.Skip(kStartsAfresh, Cause::kConnectsOnce);
      return false;
    }
    Keep(session_->blame->Survived());
    by_number_[step.connection] = session_ = next;
    reconnected_ = true;
    if (ledger_) ledger_->OnNewSession();
    // What is left of the last session may come in place of the metadata.
    next->blame.emplace(playback_.walk.order, &next->connection.monitor().declared());
    next->blame->set_step(step.number);
    next->blame->Provoke(Act::kReconnect, "Closed the connection, and accepted its next one.");
    AwaitMetadata();
    UpdateLossRules();
    return true;
  }

  void Request(const Step& step, std::string_view json) {
    run_.Require(ledger_.has_value(), Cause::kNeedsAdapter);
    doing_ = "Made " + Describe(step, playback_.walk) + ".";
    if (session_->stalled) ++requests_in_stall_;
    const std::optional<Act> act = ledger_->Request(json, Now());
    // In a stall, events and entities only fill the queue.
    const bool records = act == Act::kDeclareEntity || act == Act::kEventBurst;
    if (act && !(records && session_->stalled)) session_->blame->Provoke(*act, doing_);
    if (records && !own_events_) own_events_ = session_->model->timeline().steady();
    UpdateLossRules();
  }

  void Flood(const Step& step) {
    run_.Require(ledger_.has_value(), Cause::kNeedsAdapter);
    if (!session_->stalled || !session_->connection.open()) return;
    FillQueue(run_, ledger_->timeline(), [&](const std::string& burst) {
      Request(step, burst);
      work_.AwaitAnswers(*ledger_, kStalled);
      return !ledger_->Owes();
    });
  }

  void Await(Wait wait) {
    SessionWithTarget& session = *session_;
    if (wait == Wait::kNothing || !session.connection.open()) return;
    const bool only_reads = wait == Wait::kRead || !session.blame->between_packets();
    if (session.stalled || only_reads) {
      reads_writes_ = reads_writes_ && (AwaitRead(session) || session.stalled);
      return;
    }
    Until([&] { return !session.model->Owes(Now(), care_) && (!ledger_ || !ledger_->Owes()); });
    // The next command must not join this one by chance.
    if (reads_writes_) reads_writes_ = AwaitRead(session);
    session.model->OnRead(Now());
    if (wait == Wait::kReplies) return;
    const Moment since = Now();
    Until([&] {
      return session.model->Settled(since, Now(), care_) &&
             (!ledger_ || ledger_->Settled(*session.model, Now()));
    });
    if (!session.model->acknowledged() || care_ == Care::kHurried) return;
    // Only an answer shows that it still understands us.
    if (replies_seen_ != session.model->replies()) Keep(session.blame->Survived());
    replies_seen_ = session.model->replies();
    UpdateLossRules();
  }

  // The model sets the deadlines, and Tick ends the walk when one has passed.
  void Until(const Condition& condition) {
    const TimePoint from = Now().watched();
    const TimePoint give_up = from + std::max(patience_(tolerance::kStep), patience_.ForAnswer());
    run_.WaitFor([&] { return condition() || Now().watched() > give_up; }, Duration::max());
    playback_.slowest = std::max(playback_.slowest, Now().watched() - from);
  }

  void Keep(const std::vector<const Rule*>& kept) {
    for (const Rule* rule : kept) {
      if (rule == &kLateAck && session_->model->HasTimeline())
        findings_.Exercise(kLateAckStructure);
      findings_.Exercise(*rule);
    }
  }

  Moment Now() const { return sessions_.Now(); }

  // Tells the run what a death or a hang-up would break now.
  void UpdateLossRules() {
    if (!session_->blame) return;
    LossRules broken{&kStaysUp, &kStaysUp};
    if (const ActRow::Rules* const provoked = session_->blame->RulesOfALoss())
      broken = {provoked->death, provoked->hang_up};
    if (session_->blame->malformed()) broken.hang_up = nullptr;
    if (broken.hang_up == nullptr && awaits_hang_up_) session_->connection.vital = false;
    run_.SetLossRules(broken, doing_);
  }

  // After each look at the connections.
  void Tick() {
    SessionWithTarget& session = *session_;
    NoteFaults();
    if (!session.model->timeline().lull()) playback_.steps_at_lull = playback_.walk.steps.size();
    // Otherwise the walk itself may need the next connection.
    sessions_.ServeOthers(/*takes_new_ones=*/session.connection.open() && !session.stalled &&
                          by_number_.size() == 1 && playback_.walk.budget > 0s);
    if (!session.connection.open() || !session.connection.reading) return;
    if (session.connection.lagged()) session.model->Disturb({});
    if (ledger_ && work_.StarvesInABurst(*ledger_)) session.model->ExcuseRate();
    const Moment now = Now();
    if (session.model->timeline().state() == TimelineFlow::State::kOff &&
        session.connection.PeerHasRead())
      session.model->OnRead(now);
    std::optional<Overdue> overdue = session.model->Check(now);
    if (!overdue && adapter_) adapter_->RequireNoRefusal();
    if (!overdue && ledger_) overdue = ledger_->Check(*session.model, now);
    NoteFaults();
    if (overdue) FailForSilence(*overdue->rule, overdue->breach);
    for (const Rule* rule : {&kEchoMatches, &kStops, &kEchoLength}) {
      if (!session.connection.monitor().trusts_commands() && findings_.Failed(*rule))
        run_.Abandon(StoppedBy(rule->id));
    }
  }

  // The process that had connected has ended normally, and the program lives on.
  void GoOnWithAnotherProcess() {
    constexpr int kMostHelpers = 8;
    run_.subject().FollowAnother();
    ++helpers_;
    if (helpers_ > kMostHelpers) return;
    session_->connection.vital = false;
    SessionWithTarget* next = sessions_.Next({});
    // One that has been acknowledged already will do, unless counters have to be registered first.
    if (next == nullptr) next = sessions_.TakeOther(/*only_unacknowledged=*/ledger_.has_value());
    if (next == nullptr) next = sessions_.Next(patience_.ForAnswer());
    if (next == nullptr || (options_.adapter && ledger_->used())) return;
    next->connection.vital = true;
    session_ = next;
    sessions_.EndStall();
    throw WalkIsOver{};
  }

  [[noreturn]] void FailForSilence(const Rule& rule, Breach breach) {
    run_.CheckThatFramingHolds();
    // If later messages refer to the entity that is missing, they show it best.
    if (&rule == &kValuesLabel && !findings_.Failed(kReferencesResolve)) {
      session_->model->Finish();
      if (findings_.Failed(kReferencesResolve)) run_.Abandon(StoppedBy(kReferencesResolve.id));
    }
    // A sample that was on its way can make a step look harmless, so the next is named too.
    if (&rule == &kCapturesFollow && !before_.empty())
      findings_.set_context(before_ + " Then: " + doing_);
    // These wait in vain for the right bytes, while wrong ones have come.
    const bool wrong =
        breach.symptom != Symptom::kSilence &&
        (&rule == &kRepliesInOrder || &rule == &kValuesDelta || &rule == &kValuesAbsolute);
    const Symptom symptom = wrong ? Symptom::kBytes : Symptom::kSilence;
    findings_.Fail(rule, symptom, std::move(breach));
    NoteFault(rule, symptom);
    run_.Abandon(StoppedBy(rule.id));
  }

  void NoteFault(const Rule& rule, Symptom symptom) {
    Fault fault{symptom, IsLoss(symptom) ? &kStaysUp : &rule, playback_.walk.steps.size()};
    if (session_ != nullptr && session_->blame)
      fault.suspects = session_->blame->Suspects(symptom, *fault.by_itself);
    if (!fault.suspects.empty()) fault.cut = session_->blame->CutIn(fault.suspects.front());
    playback_.faults[std::string(rule.id)] = std::move(fault);
  }

  // For what the monitor and the model have found since the last time.
  void NoteFaults() {
    playback_.ForNewFindings(findings_.outcome().findings, [&](const reports::Finding& finding) {
      NoteFault(*FindRule(finding.rule), Symptom::kBytes);
    });
  }

  void Conclude() {
    SessionWithTarget& session = *session_;
    if (session.stalled && !SetStalled(false)) return;
    if (!session.connection.open() || !session.blame->between_packets()) {
      // A death may take a moment to show.
      run_.Linger(session.connection.open() ? patience_(options_.last_wait)
                                            : dies_by_ - run_.Now());
      run_.Linger(began_ + options_.at_least - run_.Now());
      if (const ActRow::Rules* const provoked = session.blame->RulesOfALoss())
        findings_.Exercise(*provoked->death);
      return;
    }
    if (!session.model->acknowledged()) return Keep(session.blame->Survived());
    run_.Linger(began_ + options_.at_least - run_.Now());
    care_ = Care::kUsual;
    Await(Wait::kReplies);
    if (ledger_) ledger_->OnCaughtUp();
    // An answer shows that it has survived the last step. Otherwise only time does.
    if (session.model->Obeys(PacketType::kDirectoryRequest)) {
      Write(session, DirectoryRequest{});
    } else {
      run_.Linger(patience_(tolerance::kObjection));
    }
    care_ = Care::kLast;
    Await(Wait::kEvidence);
    session.model->Finish();
    Keep(session.blame->Survived());
    findings_.Exercise(kStaysUp);
  }

  CaseRun& run_;
  const Script& script_;
  const PlayOptions& options_;
  Findings& findings_ = run_.findings();
  const Patience& patience_ = run_.patience();
  Playback playback_;
  std::unique_ptr<ScenarioHooks> scenario_ =
      ScenarioHooks::Make(options_.scenario, run_, playback_);

  TargetSessions sessions_{run_};
  SessionWithTarget* session_ = nullptr;  // Where the walk acts.
  std::map<std::uint32_t, SessionWithTarget*> by_number_;
  std::optional<Adapter> adapter_;
  std::optional<Ledger> ledger_;

  TimePoint began_ = run_.Now();
  TimePoint dies_by_{};
  Care care_ = Care::kUsual;
  std::string doing_;   // The latest thing that was done to the target, as a sentence,
  std::string before_;  // and the one before the latest write.
  std::uint64_t replies_seen_ = 0;
  Health health_{findings_};
  WorkWatch work_{run_};
  std::optional<bool> own_events_;  // Whether events came steadily before any was asked for.
  int requests_in_stall_ = 0;
  int helpers_ = 0;
  // The walk goes on in the next session, if the target may end this.
  bool awaits_hang_up_ = false;
  bool has_looked_ = false;  // For children, just before the next hang-up.
  bool reconnected_ = false;
  bool reads_pieces_ = true;
  bool reads_writes_ = true;
};

}  // namespace

Playback PlayAgainstTarget(CaseRun& run, const Script& script, const PlayOptions& options) {
  return TargetPlayer(run, script, options).Run();
}

}  // namespace pipecheck::conformance
