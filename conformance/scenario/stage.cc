#include "conformance/scenario/stage.h"

#include <algorithm>
#include <filesystem>
#include <list>

#include <fmt/format.h>

#include "conformance/monitor/describe.h"
#include "conformance/player/adapter.h"
#include "conformance/scenario/check.h"
#include "conformance/scenario/packet_pattern.h"
#include "conformance/scenario/shell_command.h"
#include "reference/wire/encoder.h"

namespace pipecheck::conformance::scenario {
namespace {

using Expected = Expectation::Kind;

bool NeedsMessages(const Step& step) {
  const Expectation& expectation = *TaskOf<Expectation>(step);
  return expectation.kind == Expected::kEntities || expectation.kind == Expected::kRuns ||
         expectation.kind == Expected::kSilence ||
         expectation.packet == TypeName(TimelineMessages{});
}

bool IsAboutLife(const Step& step) { return TaskOf<Expectation>(step)->kind == Expected::kAlive; }

bool SendsBytes(const Step& step) {
  return step.Is<SendStep>() || TaskOf<NamedSelection>(step) != nullptr;
}

// It is the scenario's own, and does more than listen.
bool IsAction(const Step& step) {
  return step.line != 0 && !step.Is<PauseStep>() && !step.Is<AwaitEventsStep>() &&
         TaskOf<Expectation>(step) == nullptr;
}

// Some of these are still on their way when a command has stopped them.
bool IsAboutAStream(const Expectation& expectation) {
  return expectation.packet.empty() || expectation.packet == TypeName(PeriodicCapture{}) ||
         expectation.packet == TypeName(JobCapture{}) ||
         expectation.packet == TypeName(TimelineMessages{});
}

class Stage final : public ScenarioHooks {
 public:
  Stage(const Scenario& scenario, CaseRun& run, Playback& playback)
      : scenario_(scenario), run_(run), playback_(playback) {
    const bool copies = std::ranges::any_of(scenario.expectations, NeedsMessages);
    run_.Observe(
        [this, copies](MonitoredConnection& connection, const Packet& packet, const Place& place) {
          if (copies) connection.monitor().set_copies_messages(true);
          history_.Add(packet, place);
        });
  }

  void Listen(Adapter& adapter) override {
    adapter_ = &adapter;
    adapter.on_event = [this, earlier = std::move(adapter.on_event)](const Json& line) {
      if (earlier) earlier(line);
      history_.Add(line);
    };
  }

  void Prepare(Walk& walk, std::size_t next, MonitoredConnection* connection) override {
    const Step& step = walk.steps[next];
    if (playback_.walk.steps.empty()) playback_.expectations_judged = 0;  // It may begin anew.
    if (step.line == 0) return;
    line_ = step.line;
    if (connection != nullptr && step.Is<HangUpStep>())
      indexes_[step.connection] = connection->index();
    follows_action_ = std::exchange(is_action_, IsAction(step));
    if (!is_action_) return;
    step_began_ = history_.size();
    commanded_ = walk.program == Side::kTarget && SendsBytes(step);
    for (std::size_t at = next; at < walk.steps.size() && SendsBytes(walk.steps[at]); ++at) {
      const auto* const named = TaskOf<NamedSelection>(walk.steps[at]);
      if (at > next && !(named != nullptr ? named->send.joined : walk.steps[at].joined())) break;
      if (named == nullptr) continue;
      SendStep send = named->send;
      send.Replace(Encoder(walk.order).Encode(Resolve(*named, connection->index())));
      walk.steps[at].action = std::move(send);
    }
  }

  void Play(const Step& step, MonitoredConnection* connection) override {
    if (connection != nullptr) indexes_[step.connection] = connection->index();
    std::visit(Overloaded{[&](const Expectation& expectation) {
                            if (!is_decided_) Expect(expectation, step.connection, connection);
                          },
                          [&](const CommandTask& task) { Run(task); },
                          [&](const OwnRequest& request) { Ask(request); }, [](const auto&) {}},
               step.As<ScenarioStep>()->task->what);
  }

  void Finish() override {
    commands_.clear();
    // Work that the scenario has started or stopped says nothing about the timeline.
    if (has_steered_) {
      playback_.lull.reset();
      playback_.events_stopped = false;
    }
    const std::optional<CaseRun::Loss>& loss = run_.loss();
    if (!loss || !IsDeath(loss->symptom) || is_decided_) return;
    // It makes no difference whether the death showed in that step, or in one before it.
    const auto left =
        std::span(scenario_.expectations)
            .subspan(std::min(playback_.expectations_judged, scenario_.expectations.size()));
    const auto alive = std::ranges::find_if(left, IsAboutLife);
    if (alive == left.end()) return;
    line_ = alive->line;
    FailForDeath(loss->ending);
  }

 private:
  std::string Where() const { return scenario_.Where(line_); }

  Reason Untested(std::string why) const {
    if (why.ends_with('.')) why.pop_back();
    return {Cause::kScenario, Where() + ": " + why};
  }

  // The other steps are still played, so that the rules of the protocol get the same walk.
  void GiveUp(const std::string& why) {
    run_.findings().Skip(scenario_.rule, Untested(why));
    is_decided_ = true;
  }

  void Fail(Breach breach) {
    const Symptom symptom = breach.symptom;
    breach.context = Where();
    run_.findings().Fail(scenario_.rule, std::move(breach));
    playback_.faults[scenario_.rule_id] = {IsLoss(symptom) ? Symptom::kBytes : symptom,
                                           &scenario_.rule, playback_.walk.steps.size()};
    // A second run may take back a measurement of time, and then the others count.
    is_decided_ = symptom != Symptom::kTiming;
    ++playback_.expectations_judged;
  }

  void FailForDeath(const process::Ending& ending) {
    Fail({.expected = "the program to stay alive",
          .actual = "It " + ending.description + ".",
          .symptom = ending.normal ? Symptom::kExit : Symptom::kCrash});
  }

  // Time in which the program waits for a processor does not count, up to the time for an answer.
  bool Await(const Condition& condition, Duration time) {
    const TimePoint deadline = run_.Unhindered() + time;
    const auto is_over = [&] { return condition() || run_.Unhindered() >= deadline; };
    run_.WaitFor(is_over, time + run_.FullPatience());
    if (!condition()) run_.Glance();
    return condition();
  }

  Duration Allowed(const std::optional<Duration>& within, Duration usual) const {
    if (run_.options().debugged) return kNoTimeLimit;
    return within ? run_.patience()(Timeout{*within}) : usual;
  }

  Packet Resolve(const NamedSelection& named, std::uint32_t connection) {
    std::vector<Uid> uids;
    for (const CounterName& name : named.counters) {
      const CounterDirectory none;
      const auto directory = [&]() -> const CounterDirectory& {
        const CounterDirectory* const latest = history_.DirectoryOf(connection);
        return latest != nullptr ? *latest : none;
      };
      const auto is_declared = [&] { return !FindCounter(name, directory()).uids.empty(); };
      if (!Await(is_declared, run_.patience()(tolerance::kFirstCounters)))
        run_.Abandon(Untested(WhyNotFound(name, directory())));
      const std::vector<Uid> more = FindCounter(name, directory()).uids;
      uids.insert(uids.end(), more.begin(), more.end());
    }
    return WithUids(named.packet, std::move(uids));
  }

  ShellCommand& Start(const std::string& command) {
    const std::filesystem::path folder = std::filesystem::absolute(scenario_.path).parent_path();
    const std::optional<int> pid = run_.subject().pid();
    try {
      return commands_.emplace_back(
          command, std::vector{"PIPECHECK_SCENARIO_DIR=" + folder.string(),
                               "PIPECHECK_PID=" + (pid ? std::to_string(*pid) : "")});
    } catch (const std::system_error& error) {
      run_.Abandon(Untested(error.what()));
    }
  }

  void Run(const CommandTask& task) {
    has_steered_ = true;
    run_.findings().set_context(fmt::format("Ran `{}`.", task.command));
    ShellCommand& command = Start(task.command);
    Await([&] { return command.HasEnded(); },
          Allowed(task.within, run_.patience()(tolerance::kOwnWork)));
    if (!command.succeeded()) run_.Abandon(Untested(command.Account()));
  }

  void Ask(const OwnRequest& request) {
    run_.Require(adapter_ != nullptr, Cause::kNeedsAdapter);
    has_steered_ = true;
    const Duration time = Allowed(request.within, run_.patience()(tolerance::kOwnWork));
    const auto has_answered = [&] { return !adapter_->Owes(); };
    if (Await(has_answered, time)) {
      run_.findings().set_context(fmt::format("Gave the adapter {}.", request.json));
      adapter_->TellAside(Json::parse(request.json));
      Await(has_answered, time);
    }
    if (!adapter_->refusal().empty())
      run_.Abandon(Untested("The adapter refused " + adapter_->refusal()));
    if (has_answered()) return;
    Fail({.expected = "the adapter to answer " + request.json,
          .actual = "It did not within " + Describe(time) + ".",
          .hint = "It may hang, or not flush its output.",
          .symptom = Symptom::kSilence});
    run_.Abandon(StoppedBy(scenario_.rule_id));
  }

  void Expect(const Expectation& expectation, std::uint32_t number,
              const MonitoredConnection* connection) {
    if (expectation.kind == Expected::kAlive) return ExpectLife(expectation, connection);
    if (expectation.kind == Expected::kCommand) return ExpectSuccess(expectation);
    const bool of_lines = expectation.kind == Expected::kLine ||
                          (scenario_.side == Side::kHost && (expectation.kind == Expected::kTotal ||
                                                             expectation.kind == Expected::kLevel));
    run_.Require(!of_lines || adapter_ != nullptr, Cause::kNeedsAdapter);
    if (expectation.kind != Expected::kLine && !indexes_.contains(number))
      return GiveUp("The program has not taken this connection.");
    if (!of_lines && connection != nullptr && connection->unjudged)
      return GiveUp("After a faulty packet, the host's commands on that connection are not read.");
    const auto can_come = [&] { return of_lines || (connection != nullptr && connection->open()); };
    const Scope scope = ScopeOf(expectation, indexes_.contains(number) ? indexes_[number] : 0);
    Watch(expectation, *MakeCheck(expectation, scope), can_come,
          history_.CaptureOf(scope.connection).period);
  }

  Scope ScopeOf(const Expectation& expectation, std::uint32_t connection) const {
    using enum Expectation::Since;
    const bool is_lasting = expectation.kind == Expected::kTotal ||
                            expectation.kind == Expected::kEntities ||
                            expectation.packet == TypeName(Metadata{});
    const Expectation::Since since = expectation.since.value_or(is_lasting ? kConnection : kStep);
    Scope scope{history_, scenario_.side, connection, 0, since == kStart};
    if (since != kStart) scope.from = since == kStep ? step_began_ : history_.StartOf(connection);
    if (expectation.kind != Expected::kSilence || expectation.since) return scope;
    // An answer that must not come may have come while the last step was still waiting.
    const bool is_filtered = !expectation.packet.empty() || !expectation.counters.empty();
    const bool looks_back =
        follows_action_ && is_filtered && !(commanded_ && IsAboutAStream(expectation));
    scope.from = looks_back ? step_began_ : history_.size();
    return scope;
  }

  // `period` is that of the target's captures, if there are any.
  void Watch(const Expectation& expectation, Check& check, const Condition& can_come,
             Duration period) {
    using enum Check::State;
    check.Read();
    if (const std::string why = check.WhyUntestable(); !why.empty()) return GiveUp(why);
    if (period > tolerance::kLongestAwaitedPeriod) period = {};
    const bool measures = expectation.kind == Expected::kRate;
    if (measures) run_.Linger(expectation.hold);

    const Duration time = Allowed(
        expectation.within, run_.patience().ForAnswer() + tolerance::kSamplesToSettle * period);
    const auto is_settled = [&] {
      const Check::State state = check.Read();
      return state == kMet || state == kBroken || !can_come();
    };
    const TimePoint began = run_.Unhindered();
    const bool in_time = Await(is_settled, time);
    Check::State state = check.Read();
    const bool holds = !measures && expectation.hold > 0s;
    if (state == kMet && (holds || check.CanOvershoot())) {
      Duration watch =
          std::max(run_.patience()(tolerance::kObjection), tolerance::kSilence.Of(period));
      // An upper end holds for all the time that the scenario allows.
      if (expectation.within && !run_.options().debugged)
        watch = std::max(watch, began + time - run_.Unhindered());
      if (holds) watch = expectation.hold;
      Await([&] { return check.Read() != kMet || !can_come(); }, watch);
      state = check.Read();
      if (state == kMet && holds && !can_come())
        return GiveUp("The connection was closed, so that could not be watched for its time.");
    }

    if (history_.overflowed()) {
      return GiveUp(fmt::format("The program has sent more than the {} MiB that a scenario keeps.",
                                History::kMaxBytes >> 20));
    }
    if (state == kMet) return void(++playback_.expectations_judged);
    Breach breach = check.Explain();
    if (!in_time) breach.expected += " within " + Describe(time);
    if (holds && !(state == kNotYet && !in_time))
      breach.expected += " for " + Describe(expectation.hold);
    if (state != kTooLittle) return Fail(std::move(breach));
    GiveUp(fmt::format("Too little came to judge this. It expects {}.{}{}", breach.expected,
                       breach.hint.empty() ? "" : " ", breach.hint));
  }

  void ExpectLife(const Expectation& expectation, const MonitoredConnection* connection) {
    run_.Linger(Window{expectation.hold});
    if (const auto ending = run_.subject().AwaitEnding({})) return FailForDeath(*ending);
    if (!run_.subject().observable().end && (connection == nullptr || !connection->open()))
      return GiveUp("Whether the program still runs can't be seen from here.");
    ++playback_.expectations_judged;
  }

  // The command is tried again until the time is up, as what it looks at may come late.
  void ExpectSuccess(const Expectation& expectation) {
    constexpr Duration kBetweenTries = 100ms;
    const Duration time = Allowed(expectation.within, run_.patience().ForAnswer());
    const TimePoint deadline = run_.Watched() + time;
    for (;; commands_.pop_back()) {
      const bool is_last = run_.Watched() >= deadline;
      ShellCommand& command = Start(expectation.command);
      const bool has_ended =
          Await([&] { return command.HasEnded(); }, std::max(time, run_.patience().ForAnswer()));
      if (command.succeeded()) return void(++playback_.expectations_judged);
      if (command.CouldNotStart()) return GiveUp(command.Account());
      if (is_last || !has_ended) {
        return Fail({fmt::format("`{}` to succeed within {}", expectation.command, Describe(time)),
                     command.Account()});
      }
      run_.Linger(kBetweenTries);
    }
  }

  const Scenario& scenario_;
  CaseRun& run_;
  Playback& playback_;
  History history_{!scenario_.expectations.empty()};
  Adapter* adapter_ = nullptr;
  std::list<ShellCommand> commands_;                // What they leave running lasts until the end.
  std::map<std::uint32_t, std::uint32_t> indexes_;  // The latest connection of each number.
  std::uint32_t line_ = 1;
  std::size_t step_began_ = 0;  // In the history, for the last action.
  bool is_action_ = false;
  bool follows_action_ = false;
  bool commanded_ = false;   // The last action was a command to a target.
  bool is_decided_ = false;  // No later expectation can make it pass.
  bool has_steered_ = false;
};

}  // namespace

ScenarioHooks::Maker StageOf(const Scenario& scenario) {
  return [&scenario](CaseRun& run, Playback& playback) {
    return std::make_unique<Stage>(scenario, run, playback);
  };
}

}  // namespace pipecheck::conformance::scenario
