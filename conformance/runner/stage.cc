#include "conformance/runner/stage.h"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include <fmt/format.h>

#include "conformance/runner/isolation.h"
#include "conformance/runner/pipe.h"
#include "reports/json.h"

namespace pipecheck::conformance {
namespace {

using namespace std::chrono_literals;

// Cases mostly wait, so many share a core.
std::size_t UsualJobs() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  return std::clamp(8 * CPU_COUNT(&cores), 8, 32);
}

}  // namespace

std::optional<std::string> ObstacleToIsolation(const RunOptions& options) {
  if (!options.isolation) return "--no-isolation was given";
  if (options.endpoint && !CanIsolate(*options.endpoint)) {
    return "no network namespace can keep " + options.endpoint->ToString() + " apart";
  }
  // Ubuntu 24.04 grants the namespace and then refuses to set it up, so it is tried in full.
  const JobResult attempt = RunInWorker({.work = [] { return std::string(); }, .isolated = true});
  if (attempt.done) return std::nullopt;
  return "this machine forbids network namespaces (" + attempt.text + ")";
}

Duration Scaled(std::chrono::duration<double> seconds, const RunOptions& options) {
  return std::chrono::duration_cast<Duration>(seconds * options.timeout_scale);
}

Stage::Stage(const RunOptions& options, std::size_t copies, Progress& progress)
    : subject_{.side = options.side,
               .process = {.command = options.command,
                           .streams = options.adapter ? Streams::kPiped : Streams::kNull},
               .startup_timeout = Scaled(options.startup_seconds * 1s, options)},
      jobs_(std::min<std::size_t>(options.jobs != 0 ? options.jobs : UsualJobs(), copies)) {
  OccupyStandardStreams();
  if (const std::optional<std::string> obstacle = ObstacleToIsolation(options)) {
    ShareTheNetwork(options, *obstacle, progress);
    return;
  }
  isolated_ = true;
  subject_.private_endpoint = options.endpoint.value_or(Endpoint{});
  if (jobs_ > 1) Rehearse(progress);
}

void Stage::ShareTheNetwork(const RunOptions& options, const std::string& why, Progress& progress) {
  const Endpoint endpoint = options.endpoint.value_or(Endpoint{});
  lock_ = LockEndpoint(endpoint, [&] {
    progress.Say("Waiting for another pipecheck run to finish with " + endpoint.ToString() + ".");
  });
  subject_.shared_endpoint = endpoint;
  if (!options.endpoint) {
    unique_names_ = true;
    unique_names_ = !Rehearse(progress);
    if (failure_) return;
  }
  if (unique_names_) {
    subject_.shared_endpoint.reset();
    lock_.reset();
    return;
  }
  if (std::exchange(jobs_, 1) == 1) return;
  notes_.push_back(fmt::format("Cases run one at a time, because {}.", why));
  if (!options.endpoint) {
    notes_.back() += fmt::format(" A program that honours {} is spared this.", kEndpointVariable);
  }
}

bool Stage::Rehearse(Progress& progress) {
  constexpr const char* kShared = "shared";
  progress.Status(subject_.side == Side::kTarget ? "Waiting for the program to connect"
                                                 : "Waiting for the program to listen");
  const Script start = [](ProcessSubject& subject) {
    const auto connection = subject.Start();
    subject.Stop();  // Before the connection closes.
    return reports::Outcome{.notes = {subject.used_shared_endpoint() ? kShared : "private"}};
  };
  reports::Outcome outcome = OutcomeOf(RunInWorker(MakeJob(start, {})));
  if (!outcome.error.empty()) {
    outcome.case_id = "start-up";
    failure_ = std::move(outcome);
    return false;
  }
  rehearsed_ = true;
  // Copies that start together slow each other down, which is not the program's fault.
  const auto crowded = std::chrono::duration_cast<Duration>(2s * outcome.seconds * jobs_);
  subject_.startup_timeout = std::max(subject_.startup_timeout, crowded);
  return outcome.notes.at(0) == kShared;
}

Job Stage::MakeJob(Script script, Duration limit) const {
  SubjectOptions options = subject_;
  if (unique_names_) options.private_endpoint = UniqueEndpoint();
  const auto work = [options, script = std::move(script), crowd = rehearsed_ && jobs_ > 1] {
    const TimePoint began = SystemClock().Now();
    ProcessSubject subject(options);
    reports::Outcome outcome;
    try {
      outcome = script(subject);
    } catch (const std::exception& error) {
      outcome.error = error.what();
    }
    if (crowd && !subject.met() && !outcome.error.empty()) {
      outcome.error += " It did start on its own: if two copies can't run at once, use --jobs 1.";
    }
    subject.Stop();
    // A case that started the program more than once has kept what belongs to its findings.
    if (outcome.case_id.empty()) outcome.stderr_tail = subject.stderr_tail();
    outcome.seconds = std::chrono::duration<double>(SystemClock().Now() - began).count();
    return reports::OutcomeToJson(outcome);
  };
  // A subject may be started several times, and stopping it may take some seconds.
  const Duration overhead = 4 * options.startup_timeout + 15s;
  return {work, isolated_, std::min(limit, Duration::max() - overhead) + overhead};
}

reports::Outcome Stage::OutcomeOf(const JobResult& result) {
  return result.done ? reports::OutcomeFromJson(result.text)
                     : reports::Outcome{.error = result.text};
}

}  // namespace pipecheck::conformance
