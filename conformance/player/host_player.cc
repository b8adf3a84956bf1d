// Plays targets to a host, step by step.
#include <algorithm>
#include <functional>
#include <iterator>
#include <span>
#include <utility>

#include "conformance/blame/host_blame.h"
#include "conformance/player/host_prober.h"
#include "conformance/player/player.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

class HostPlayer {
 public:
  HostPlayer(CaseRun& run, const Script& script, const PlayOptions& options)
      : run_(run), script_(script), options_(options) {}

  Playback Run() {
    run_.Run([this](CaseRun&) { PlayAll(); });
    if (run_.loss()) faults_.NoteLoss(*run_.loss());
    faults_.NoteNewFindings();
    playback_.slowest = writer_.slowest();
    scenario_->Finish();
    return std::move(playback_);
  }

 private:
  void PlayAll() {
    sessions_.Begin();
    TargetFacts facts = adapter_.Begin();
    if (adapter_.present()) scenario_->Listen(adapter_.adapter());
    facts.soak = options_.soak;
    facts.patience = run_.patience();
    walk_ = script_(facts);
    blame_.emplace(walk_);
    prober_.has_orders = adapter_.present();
    prober_.may_compare = !walk_.alone;
    playback_.walk = {walk_.program, walk_.order, {}, walk_.budget, {}, walk_.alone};
    run_.on_tick = [this] { sessions_.Tick(); };
    if (walk_.budget > 0s) writer_.StartBudget(walk_.budget);
    try {
      for (std::size_t next = 0; next < walk_.steps.size();) PlayStep(next);
      for (Count pass = 1; pass < tolerance::kLeakPasses && limits_.NeedsMoreSessions(); ++pass)
        PlayEndedSessionsAgain();
      playback_.walk.steps.resize(walk_.steps.size());
      Conclude();
    } catch (const OutOfTime&) {
      findings_.outcome().depth = {static_cast<std::uint32_t>(step_),
                                   static_cast<std::uint32_t>(walk_.steps.size())};
      run_.Linger(tolerance::kObjection);
      walk_.cut_short = Cause::kTooSlow;
      playback_.walk.steps.resize(step_);
    }
    Keep();
    if (walk_.cut_short) run_.Abandon(walk_.cut_short);
  }

  void PlayEndedSessionsAgain() {
    if (walk_.budget > 0s) writer_.StartBudget(walk_.budget);
    std::set<std::uint32_t> staying;
    for (const auto& [number, session] : sessions_.all()) staying.insert(number);
    for (std::size_t next = 0; next < walk_.steps.size();) {
      const Step& step = walk_.steps[next];
      if (step.on_connection() && !staying.contains(step.connection)) {
        PlayStep(next);
      } else {
        ++next;
      }
    }
  }

  // Plays the step at `next` and those that share its write.
  void PlayStep(std::size_t& next) {
    step_ = next++;
    writer_.BeginStep(step_);
    const Step& step = walk_.steps[step_];
    const auto known = sessions_.all().find(step.connection);
    MonitoredConnection* const connection =
        known != sessions_.all().end() ? known->second.connection : nullptr;
    scenario_->Prepare(walk_, step_, connection);
    const auto joins = [&](const Step& other) {
      return step.Is<SendStep>() && other.Is<SendStep>() && other.joined() &&
             other.connection == step.connection && !walk_.steps[next - 1].send().unfinished;
    };
    while (next < walk_.steps.size() && joins(walk_.steps[next])) ++next;
    const std::span steps(&step, next - step_);
    playback_.walk.steps.insert(playback_.walk.steps.end(), steps.begin(), steps.end());
    if (const auto* const pause = step.As<PauseStep>()) return Pause(pause->length, next);
    if (const auto* const request = step.As<RequestStep>()) return Request(*request, step.wait);

    if (step.Is<ScenarioStep>()) return scenario_->Play(step, connection);
    if (step.Is<LimitStep>()) return limits_.LimitDescriptors();

    SessionWithHost& session = SessionOf(step);
    faults_.TurnTo(session);
    session.leaves = next < walk_.steps.size() && walk_.steps[next].Is<HangUpStep>() &&
                     walk_.steps[next].wait == Wait::kNothing && step.wait == Wait::kNothing;
    const auto excuses = [&](const Step& each) { return FactsOf(each).excuses; };
    if (session.connection != nullptr && std::ranges::any_of(steps, excuses))
      sessions_.Excuse(session);
    if (session.open()) sessions_.Finish(session);
    // Each would wait in vain, and the walk would never get to the other targets.
    if (session.unheard && step.Is<SendStep>()) return;
    if (session.open() || session.turned_away()) Do(session, steps);
    if (!step.Is<HangUpStep>()) return;
    sessions_.Retire(session);
    sessions_.all().erase(step.connection);
  }

  // A recording has no steps that connect.
  SessionWithHost& SessionOf(const Step& step) {
    if (sessions_.all().contains(step.connection)) return sessions_.all().at(step.connection);
    const auto* const connect = step.As<ConnectStep>();
    return sessions_.Connect(step.connection, connect != nullptr ? connect->manner : std::nullopt);
  }

  const HostBlame::Facts& FactsOf(const Step& step) const {
    return (*blame_)[&step - walk_.steps.data()];
  }

  void Do(SessionWithHost& session, std::span<const Step> steps) {
    const Wait wait = steps.front().wait;
    std::visit(Overloaded{[&](const SendStep&) { Send(session, steps); },
                          [&](const ServeStep& serve) { Serve(session, serve, wait); },
                          [&](const ProbeStep& probe) { prober_.Probe(session, probe); },
                          [&](const StallStep&) { sessions_.SetStalled(session, true); },
                          [&](const ResumeStep&) { sessions_.SetStalled(session, false); },
                          [&](const HangUpStep&) { sessions_.HangUp(session, wait); },
                          [&](const FloodStep&) {
                            sessions_.Await(session, Wait::kEvidence);
                            session.flood = Flood{run_.Now()};
                          },
                          [](const auto&) {}},
               steps.front().action);
  }

  void Pause(Duration time, std::size_t next) {
    // What a host says to a target that is about to leave stays unread, as it did in the recording.
    const bool leaves = next < walk_.steps.size() && walk_.steps[next].Is<HangUpStep>();
    const auto found =
        leaves ? sessions_.all().find(walk_.steps[next].connection) : sessions_.all().end();
    if (found != sessions_.all().end()) {
      SessionWithHost& session = found->second;
      if (session.open() && !session.target && !session.model.acknowledged())
        session.connection->reading = false;
    }
    run_.Linger(time);
  }

  void Request(const RequestStep& request, Wait wait) {
    run_.Require(adapter_.present(), Cause::kNeedsAdapter);
    sessions_.AwaitAll(Wait::kEvidence);
    adapter_.Tell(Json::parse(request.json));
    sessions_.AwaitAll(wait);
  }

  void Send(SessionWithHost& session, std::span<const Step> steps) {
    const Step& first = steps.front();
    const HostBlame::Facts& facts = FactsOf(first);
    if (session.target && session.greeted && !facts.Has(Act::kRepeatMetadata))
      sessions_.AwaitAcknowledgement(session);
    const auto memory = facts.claim != 0 ? run_.subject().PeakMemory() : std::nullopt;
    // A host that allocates what is claimed is found out with the first, modest claim.
    if (session.connection == nullptr ||
        (session.target && facts.claim > tolerance::kClaim && !memory))
      return;
    if (first.bytes().size() > tolerance::kLeastRead)
      findings_.set_context("Was sending " + Describe(first, walk_) + ".");
    Bytes piece;
    for (const Step& step : steps) {
      session.large = session.large || FactsOf(step).Has(Act::kLargePacket);
      const bool whole = session.target && !session.excused;
      Cut(session, whole ? session.target->Prepare(step.bytes()) : step.bytes(), step, piece);
      session.greeted = session.greeted || FactsOf(step).greets;
    }
    if (steps.back().send().unfinished && session.busy)
      return void(session.parked = std::move(piece));
    sessions_.Write(session, piece, /*last=*/true);
    findings_.set_context("Sent " + Describe(first, walk_) + ".");
    sessions_.Await(session, steps.back().wait);
    if (facts.refusal != nullptr) DemandRefusal(session, *facts.refusal);
    if (memory) limits_.CheckClaim(session, *memory, facts.claim);
  }

  // Writes up to the last cut, and leaves the rest in `piece`.
  void Cut(SessionWithHost& session, const Bytes& packet, const Step& step, Bytes& piece) {
    auto from = packet.begin();
    for (const std::size_t cut : step.cuts()) {
      if (cut >= packet.size() || !session.open()) break;
      const auto to = packet.begin() + static_cast<std::ptrdiff_t>(cut);
      piece.insert(piece.end(), std::exchange(from, to), to);
      sessions_.Write(session, std::exchange(piece, {}), /*last=*/false);
      if (step.Is<SendStep>()) findings_.set_context("Sent " + Describe(step, walk_, cut) + ".");
      if (!writer_.AwaitPiece(session, step.Is<SendStep>() ? step.send().pause : 0s)) break;
    }
    piece.insert(piece.end(), from, packet.end());
  }

  void SendEach(SessionWithHost& session, const std::vector<Bytes>& packets, const Step& step) {
    constexpr std::size_t kFewPackets = 4;
    Bytes piece;
    for (std::size_t count = 1; const Bytes& packet : packets) {
      writer_.CheckBudget();
      Cut(session, packet, step, piece);
      // A lazy host may take one packet at a time.
      const bool last = &packet == &packets.back();
      const bool enough = count % kFewPackets == 0 && writer_.reads_one_at_a_time();
      ++count;
      if (step.joined() && !last && !enough) continue;
      sessions_.Write(session, std::exchange(piece, {}), /*last=*/true);
      if (!last) sessions_.Await(session, std::min(step.wait, Wait::kRead));
    }
  }

  void Serve(SessionWithHost& session, const ServeStep& step, Wait wait) {
    if (!session.target || session.excused || session.stalled) return;
    sessions_.Await(session, Wait::kReplies);
    if (!adapter_.present() && session.model.selectable() && session.model.has_counters() &&
        vain_waits_ < tolerance::kVainWaits) {
      const auto selected = [&] { return !session.open() || session.model.reselected(); };
      if (!run_.WaitFor(selected, Window{step.patience})) ++vain_waits_;
    }
    if (!session.open()) return;
    findings_.set_context("Answered its commands, and sent what it had selected.");
    std::vector<Bytes> packets = session.target->Answer();
    if (step.redeclares) packets.push_back(session.target->Directory());
    for (std::uint32_t i = 0; i < step.samples; ++i)
      std::ranges::move(session.target->Sample(step, sessions_.RawNow()),
                        std::back_inserter(packets));
    SendEach(session, packets, {step, wait});
    sessions_.Await(session, wait);
  }

  void DemandRefusal(SessionWithHost& session, const Rule& rule) {
    const auto acknowledged = [&] {
      return session.heard.size() >= 4 &&
             std::ranges::any_of(std::array{ByteOrder::kLittle, ByteOrder::kBig}, [&](auto order) {
               return PacketType{Load<std::uint32_t>(session.heard.data(), order)} ==
                      PacketType::kAcknowledgement;
             });
    };
    run_.WaitFor([&] { return acknowledged() || !session.open(); },
                 std::exchange(refusal_wait_, tolerance::kLaterRefusal));
    findings_.Exercise(rule);
    if (acknowledged() && session.connection != nullptr)
      findings_.Fail(rule,
                     {"no acknowledgement", "It sent one.", session.connection->last_write()});
  }

  void Conclude() {
    const bool recording = IsRecording(walk_);
    for (auto& [number, session] : sessions_.all()) sessions_.Finish(session);
    if (recording) run_.Linger(tolerance::kAfterRecording);
    sessions_.AwaitAll(Wait::kEvidence);
    adapter_.AwaitReports();
    if (recording && !walk_.alone) ServeTheNext();
    run_.Linger(recording ? tolerance::kAfterRecording : tolerance::kObjection);
    limits_.CheckGrowth();
  }

  void ServeTheNext() {
    // A host may be meant for one target, and then end.
    run_.may_finish = std::ranges::none_of(sessions_.all(),
                                           [](const auto& entry) { return entry.second.excused; });
    for (auto& [number, session] : sessions_.all()) {
      if (session.connection != nullptr && session.connection->dropped())
        findings_.Note("The program closed the connection, as it may after what it was sent.");
      sessions_.Retire(session);
    }
    SessionWithHost& next = sessions_.ConnectExtra();
    next.greeted = true;
    sessions_.AwaitAcknowledgement(next);
  }

  void Keep() {
    const std::vector<Step>& steps = playback_.walk.steps;
    // In a walk that was cut short, what shows only in the next target was not tested after the
    // last that connected.
    const auto witness =
        walk_.cut_short == Cause::kTooSlow
            ? std::find_if(steps.rbegin(), steps.rend(), std::mem_fn(&Step::Is<ConnectStep>))
            : steps.rbegin();
    std::set<const Rule*> kept =
        blame_->Provoked(steps.size(), static_cast<std::size_t>(steps.rend() - witness));
    const auto unless_sent = [&](std::uint32_t family, const Rule& rule, Cause reason) {
      if (sessions_.HasSent(family) || !kept.contains(&rule)) return;
      kept.erase(&rule);
      findings_.Skip(rule, reason);
    };
    if (kept.contains(&kHostSurvivesNoDescriptors) && !limits_.has_refused()) {
      kept.erase(&kHostSurvivesNoDescriptors);
      findings_.Skip(kHostSurvivesNoDescriptors, Cause::kNeverExhausted);
    }
    unless_sent(3, kHostCaptures, Cause::kSelectsNothing);
    unless_sent(1, kHostTimeline, Cause::kKeepsTimelineOff);
    for (const Rule* rule : kept) findings_.Exercise(*rule);
  }

  CaseRun& run_;
  const Script& script_;
  const PlayOptions& options_;
  Findings& findings_ = run_.findings();
  Playback playback_;
  std::unique_ptr<ScenarioHooks> scenario_ =
      ScenarioHooks::Make(options_.scenario, run_, playback_);
  HostWriter writer_{run_};
  HostFaults faults_{run_, playback_};
  HostAdapter adapter_{run_, writer_, faults_};
  HostLimits limits_{run_, writer_, faults_};
  HostSessions sessions_{run_, writer_, faults_, adapter_, limits_};
  HostProber prober_{run_, writer_, faults_, sessions_};
  Walk walk_;
  std::optional<HostBlame> blame_;
  std::size_t step_ = 0;
  Window refusal_wait_ = tolerance::kRefusal;
  int vain_waits_ = 0;
};

}  // namespace

Playback PlayAgainstHost(CaseRun& run, const Script& script, const PlayOptions& options) {
  return HostPlayer(run, script, options).Run();
}

}  // namespace pipecheck::conformance
