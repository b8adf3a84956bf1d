// How often a target captures: ordinary, tiny and long periods.

#include <algorithm>

#include <fmt/format.h>

#include "conformance/cases/case_lists.h"
#include "conformance/cases/fake_host.h"
#include "conformance/monitor/describe.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;
using std::chrono::microseconds;

// Load delays single samples, and a target may then catch up, so quartiles are judged.
void SamplesKeepThePeriod(FakeHost& host) {
  constexpr std::size_t kIntervals = 10;
  host.Handshake();
  const Uid uid = host.RequireUids(1).front();
  host.Select({kUsualPeriod, {uid}});
  host.AwaitSamples(2);
  const Duration period = host.Select({100ms, {uid}}).period;
  host->findings().set_context("Selected " + Describe(host.echo()) + ", after a shorter period.");
  host.AwaitSamples(kIntervals + 3);
  for (const Rule* rule : {&kCaptureClock, &kTimeOrder}) {
    host->Require(!host->findings().Failed(*rule), fmt::format("it breaks {}", rule->id));
  }

  const auto samples = std::span(host.samples(uid).latest).last(kIntervals + 1);
  if (samples.front().time == samples.back().time) {
    host->FailAndEnd(kCaptureClock,
                     {"the time of each sample", "The time never changes.", samples.back().place});
  }
  std::vector<Duration> intervals;
  for (std::size_t i = 1; i < samples.size(); ++i) {
    intervals.emplace_back(samples[i].time - samples[i - 1].time);
  }
  std::ranges::sort(intervals);
  const Duration mean = Duration(samples.back().time - samples.front().time) / kIntervals;
  host->Measure("drift of the capture period", 100.0 * (mean - period) / period, "%");
  host->Check(kCaptureRate, intervals[2] < 1.6 * period && intervals[7] > 0.62 * period,
              {"samples about " + Describe(period) + " apart",
               "The median interval is " + Describe(intervals[kIntervals / 2]) + ".",
               samples.back().place});
}

// No load can make more samples than fit into the time that has passed.
void CheckNotTooMany(FakeHost& host, Uid uid, TimePoint selected) {
  const Duration elapsed = host->Now() - selected;
  const Samples& samples = host.samples(uid);
  if (host.echo().Stops() || samples.count == 0) return;
  const auto fitting = static_cast<std::uint64_t>(elapsed / host.echo().period);
  if (samples.count <= 2 * fitting + CaptureCheck::kStraySamples) return;
  host->findings().Fail(kCaptureRate,
                        {"samples about " + Describe(host.echo().period) + " apart",
                         fmt::format("{} came in {}.", samples.count, Describe(elapsed)),
                         samples.latest.back().place});
}

void TinyPeriodIsRaised(FakeHost& host) {
  host.Handshake();
  const std::vector<Uid> uids = host.RequireUids(1);
  host.Select({kUsualPeriod, uids});
  host.AwaitSamples(2);
  host.Select({.empty = true});

  host->Stake(kTinyPeriodSurvived, "Selected a period of 1 µs.");
  const TimePoint selected = host->Now();
  const microseconds minimum = host.Select({1us, uids}, kTinyPeriodSurvived).period;
  host->Check(kPeriodMinimum, minimum > 1us,
              {"a longer period in the echo", "It is 1 µs.", host.taken_at()});
  host->Measure("shortest period", minimum);
  host.AwaitSamples(2, kTinyPeriodSurvived);
  host->Linger(200ms);
  CheckNotTooMany(host, uids.front(), selected);
  host.Select({.empty = true}, kTinyPeriodSurvived);

  // Now that the minimum is known, the monitor can tell whether a longer period is left alone.
  host->findings().set_context("Selected a period above its minimum.");
  host.Select({minimum + minimum / 2 + 1234us, uids});
}

// Starts a period that is three times as long as an answer may take.
std::vector<Uid> StartLongPeriod(FakeHost& host) {
  host.Handshake();
  std::vector<Uid> uids = host.RequireUids(1);
  const Duration period = std::min<Duration>(host->Window(3s), 1h);
  host.Select({std::chrono::duration_cast<microseconds>(period), uids});
  host->Linger(100ms);
  return uids;
}

void CheckPrompt(FakeHost& host, TimePoint due, const std::string& what) {
  const Duration taken = host->Now() - due;
  // The extra quarter is for the delays of a busy machine.
  host->Check(
      kAnswersPromptly, taken <= host->Window(1250ms),
      {what + " within a second", "It took " + Describe(taken) + ".", host.link().last_write()});
}

void LongPeriodIsStopped(FakeHost& host) {
  StartLongPeriod(host);
  host->findings().set_context("Selected a long period, and 100 ms later sent a stop, then 0/3.");
  const TimePoint stopped = host->Now();
  host.Select({.empty = true});
  CheckPrompt(host, stopped, "the echo");
  // The stop has been echoed, but the target may still be waiting for the period to end.
  const auto [command, answer] = host.PingCommand();
  host.Forget(answer);
  const TimePoint sent = host->Now();
  host.Send(command);
  const auto answered = [&, type = answer] { return host.Holds(type); };
  host->Require(host->WaitFor(answered, host->Window(4s)), "it does not answer 0/3");
  CheckPrompt(host, sent, "the next answer");
}

void LongPeriodIsReplaced(FakeHost& host) {
  const std::vector<Uid> uids = StartLongPeriod(host);
  host->findings().set_context("Selected a long period, and 100 ms later a short one.");
  const TimePoint sent = host->Now();
  const Duration period = host.Select({kUsualPeriod, uids}).period;
  host->WaitFor([&] { return host.samples(uids.front()).count >= 2; }, host->Window(3s));
  host.AwaitSamples(2);
  CheckPrompt(host, sent + 2 * period, "samples at the new period");
}

void PeriodPast32BitsOfNanoseconds(FakeHost& host) {
  host.Handshake();
  const std::vector<Uid> uids = host.RequireUids(1);
  host->findings().set_context("Selected 4.295 s, which overflows 32 bits as nanoseconds.");
  const TimePoint selected = host->Now();
  host.Select({4'295'000us, uids});
  host->Linger(300ms);
  CheckNotTooMany(host, uids.front(), selected);
}

}  // namespace

std::vector<Case> PeriodCases() {
  return {
      PlainCase("period-rate", "Time the samples of a 100 ms period.",
                {&kCaptureRate, &kCaptureClock, &kTimeOrder}, AsHost<SamplesKeepThePeriod>, 1400ms),
      HarmfulCase("period-tiny", "Select a period of 1 microsecond.",
                  {&kPeriodMinimum, &kTinyPeriodSurvived, &kEchoMatches, &kCaptureRate},
                  AsHost<TinyPeriodIsRaised>),
      PlainCase("period-long-stopped", "Stop a period of 3 s that has just begun.",
                {&kAnswersPromptly}, AsHost<LongPeriodIsStopped>, 3s),
      PlainCase("period-long-replaced", "Replace a period of 3 s that has just begun.",
                {&kAnswersPromptly}, AsHost<LongPeriodIsReplaced>, 3s),
      PlainCase("period-huge", "Select a period that overflows 32 bits as nanoseconds.",
                {&kEchoMatches, &kCaptureRate}, AsHost<PeriodPast32BitsOfNanoseconds>),
  };
}

}  // namespace pipecheck::conformance
