#include "conformance/cases/case.h"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "conformance/cases/case_lists.h"
#include "conformance/cases/fake_target.h"
#include "conformance/cases/walk_case.h"

namespace pipecheck::conformance {
namespace {

std::vector<Case> Gather(Side side, std::initializer_list<std::vector<Case>> lists) {
  std::vector<Case> cases;
  for (const std::vector<Case>& list : lists) std::ranges::copy(list, std::back_inserter(cases));
  for (Case& each : cases) {
    each.side = side;
    if (each.id == "handshake") each.measures = "time from acknowledgement to directory";
    if (each.id == "period-rate") each.measures = "drift of the capture period";
    if (each.id == "period-tiny") each.measures = "shortest period";
  }
  return cases;
}

// Runs a case of a host.
class CaseRun {
 public:
  CaseRun(const Case& test_case, Subject& subject, Clock& clock, const CaseOptions& options)
      : case_(test_case),
        subject_(subject),
        clock_(clock),
        trial_(test_case.side, subject, clock, options) {}

  reports::Outcome Run() {
    Findings& findings = trial_.findings();
    trial_.Run(case_.run);
    findings.outcome().stderr_tail = subject_.stderr_tail();
    std::string abandoned = trial_.abandoned();
    if (findings.outcome().error.empty()) {
      const Sight sight = subject_.sight();
      trial_.SkipWhatIsOutOfSight();
      const auto& loss = trial_.loss();
      if (loss && sight.exit_status) CheckThatItWasProvoked(*loss);
      if (loss && !sight.exit_status && MayHaveFinished(*loss, sight)) {
        findings.Withdraw(*loss->rule, kEndUnexplained);
        abandoned = kEndedEarly;
      }
      for (const Control& control : trial_.controls()) Apply(control);
    }
    if (!abandoned.empty()) {
      for (const Rule* rule : case_.rules) findings.Skip(*rule, abandoned);
    }
    findings.outcome().case_id = case_.id;
    return trial_.TakeOutcome();
  }

 private:
  Trial NewTrial() const { return {case_.side, subject_, clock_, trial_.options()}; }

  void PlayIdleSession(Trial& idle, Duration length) const {
    idle.Run([&](Trial& trial) {
      FakeTarget fake(trial, trial.Start());
      fake.Handshake();
      trial.Linger(length + trial.Window(200ms));
    });
  }

  // Without an exit status, a crash shows only in that a fresh program lives much longer if it is
  // left alone, or else in that it followed an act that is known to kill.
  bool MayHaveFinished(const Trial::Loss& loss, const Sight& sight) {
    if (!sight.fresh) return !case_.harmful || std::ranges::count(case_.rules, loss.rule) == 0;
    Trial idle = NewTrial();
    PlayIdleSession(idle, 2 * loss.after);
    return idle.loss().has_value();
  }

  // A program that ends as soon in a session where nothing happens did not end because of the case.
  void CheckThatItWasProvoked(const Trial::Loss& loss) {
    if (!loss.ending.normal) return;
    Trial idle = NewTrial();
    PlayIdleSession(idle, loss.after);
    const auto& again = idle.loss();
    if (again && again->ending.normal) trial_.findings().Withdraw(*loss.rule, kEndedEarly);
  }

  void Apply(const Control& control) {
    if (!trial_.findings().Failed(*control.rule)) return;
    Trial plain = NewTrial();
    plain.Run(control.run);
    // This kind of failure is none until the control has confirmed it.
    if (control.otherwise == Control::Otherwise::kPass &&
        !plain.findings().outcome().error.empty()) {
      return trial_.findings().Withdraw(*control.rule, "it gave no second session to compare with");
    }
    if (plain.findings().Failed(*control.rule)) return;
    for (const Rule* cause : control.causes) {
      if (!plain.findings().Failed(*cause)) continue;
      trial_.findings().Withdraw(*control.rule, fmt::format("it breaks {}", cause->id));
      if (control.otherwise == Control::Otherwise::kPass) trial_.findings().Exercise(*control.rule);
      return;
    }
  }

  const Case& case_;
  Subject& subject_;
  Clock& clock_;
  Trial trial_;
};

}  // namespace

const std::vector<Case>& CasesFor(Side side) {
  static const std::vector<Case> kTarget =
      Gather(Side::kTarget, {HandshakeWalks(), SelectionWalks(), PeriodWalks(), TimelineWalks(),
                             FramingWalks(), LongWalks(), PressureWalks(), ValueWalks()});
  static const std::vector<Case> kHost =
      Gather(Side::kHost,
             {HostHandshakeCases(), HostTrafficCases(), HostSurvivalCases(), HostDecodingCases()});
  return side == Side::kTarget ? kTarget : kHost;
}

std::vector<const Rule*> RulesFor(Side side) {
  std::vector<const Rule*> listed;
  for (const Rule* rule : Catalogue()) {
    const auto lists = [&](const Case& each) { return std::ranges::count(each.rules, rule) != 0; };
    if (std::ranges::any_of(CasesFor(side), lists)) listed.push_back(rule);
  }
  return listed;
}

CaseResult RunCase(const Case& test_case, Subject& subject, Clock& clock,
                   const CaseOptions& options) {
  if (test_case.script) return RunWalkCase(test_case, subject, clock, options);
  return {CaseRun(test_case, subject, clock, options).Run()};
}

}  // namespace pipecheck::conformance
