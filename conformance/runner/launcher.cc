#include "conformance/runner/launcher.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include <fmt/format.h>

#include "conformance/runner/case_log.h"
#include "process/armnn_preload.h"
#include "process/isolation.h"
#include "process/pipe.h"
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

Launcher::Launcher(const process::RunOptions& options, std::size_t copies,
                   process::Progress& progress)
    : subject_{.side = options.side,
               .process = {.command = options.command,
                           .environment = process::PreloadEnvironment(options),
                           .streams = options.adapter ? process::Streams::kPiped
                                                      : process::Streams::kNull},
               .startup_timeout = process::Scaled(options.startup_seconds * 1s, options)},
      jobs_(std::min<std::size_t>(options.jobs != 0 ? options.jobs : UsualJobs(), copies)),
      log_dir_(options.log_dir),
      on_tcp_(options.endpoint && options.endpoint->kind == Endpoint::Kind::kTcp) {
  process::OccupyStandardStreams();
  const std::optional<process::ProcessLimit> limit = process::FindProcessLimit();
  constexpr std::int64_t kLittleRoom = 16;
  if (limit && limit->room < kLittleRoom) {
    Warn(
        fmt::format("Only {} more processes or threads can be started, because {}. If the program "
                    "can't start a thread, raise that limit.",
                    limit->room, limit->name));
  }
  const process::Isolation isolation = process::TryIsolation(options);
  if (isolation.obstacle.empty()) {
    isolated_ = true;
    if (!isolation.caveat.empty()) Warn(isolation.caveat);
    subject_.private_endpoint = options.endpoint.value_or(Endpoint{});
    if (jobs_ > 1) StartOnce(progress);
  } else {
    ShareTheNetwork(options, isolation.obstacle, progress);
  }
  if (limit) FitProcessLimit(*limit);
}

void Launcher::Warn(const std::string& caveat) {
  notes_.push_back(caveat);
  caveat_ += " " + caveat;
}

void Launcher::FitProcessLimit(const process::ProcessLimit& limit) {
  // A worker and a supervisor, and the threads that come later: a host may have two for each
  // target.
  const std::int64_t each = 2 + 2 * threads_ + (subject_.side == Side::kHost ? 128 : 8);
  const auto fit = static_cast<std::size_t>(std::max<std::int64_t>(limit.room / each, 1));
  if (fit >= jobs_) return;
  jobs_ = fit;
  notes_.push_back(
      fmt::format("Cases run {} at a time, because processes are limited: {}.", fit, limit.name));
}

void Launcher::ShareTheNetwork(const process::RunOptions& options, const std::string& why,
                               process::Progress& progress) {
  const Endpoint endpoint = options.endpoint.value_or(Endpoint{});
  lock_ = process::LockEndpoint(endpoint, progress);
  subject_.shared_endpoint = endpoint;
  if (!options.endpoint) {
    unique_names_ = true;
    unique_names_ = !StartOnce(progress);
    if (failure_) return;
  }
  if (unique_names_) {
    subject_.shared_endpoint.reset();
    lock_.reset();
    return;
  }
  if (jobs_ == 1) return;
  if (subject_.side == Side::kTarget && endpoint.kind == Endpoint::Kind::kAbstract) {
    if (!started_once_) StartOnce(progress);
    switchboard_ = std::make_unique<process::Switchboard>(endpoint);
    return;
  }
  jobs_ = 1;
  notes_.push_back(fmt::format("Cases run one at a time, because {}.", why));
  if (!options.endpoint) {
    notes_.back() += fmt::format(" A program that honours {} is spared this.", kEndpointVariable);
  }
}

bool Launcher::StartOnce(process::Progress& progress) {
  constexpr const char* kShared = "shared";
  progress.Status(subject_.side == Side::kTarget ? "Waiting for the program to connect"
                                                 : "Waiting for the program to listen");
  const Script start = [](process::ProcessSubject& subject) {
    const auto connection = subject.Start();
    const auto threads =
        static_cast<double>(subject.CurrentUsage().value_or(process::Usage{}).threads);
    subject.Stop();  // Before the connection closes.
    return reports::Outcome{.measurements = {{"threads", threads}},
                            .notes = {subject.used_shared_endpoint() ? kShared : "private"}};
  };
  reports::Outcome outcome = OutcomeOf(process::RunInWorker(MakeJob(start, {}, "start-up")));
  if (!outcome.error.empty()) {
    outcome.case_id = "start-up";
    failure_ = std::move(outcome);
    return false;
  }
  started_once_ = true;
  threads_ = static_cast<std::int64_t>(outcome.measurements.at(0).value);
  // Copies that start together slow each other down, which is not the program's fault.
  const auto crowded = std::chrono::duration_cast<Duration>(2s * outcome.seconds * jobs_);
  subject_.startup_timeout = std::max(subject_.startup_timeout, crowded);
  return outcome.notes.at(0) == kShared;
}

// An adapter's counters can't be taken back, a log holds one case, and a port that was in use may
// refuse the next start in the same network.
bool Launcher::can_keep_program() const {
  return subject_.process.streams != process::Streams::kPiped && log_dir_.empty() && !on_tcp_;
}

process::SubjectOptions Launcher::OptionsOfAJob(bool alone) const {
  process::SubjectOptions options = subject_;
  if (unique_names_) options.private_endpoint = process::UniqueEndpoint();
  if (!alone) options.switchboard = switchboard_.get();
  return options;
}

// A subject may be started several times, and stopping it may take some seconds.
Duration Launcher::WithOverhead(Duration limit) const {
  const Duration overhead = 4 * subject_.startup_timeout + 15s;
  return std::min(limit, Duration::max() - overhead) + overhead;
}

reports::Outcome Launcher::Play(const Script& script, process::ProcessSubject& subject) const {
  const TimePoint began = SystemClock().Now();
  reports::Outcome outcome;
  try {
    outcome = script(subject);
  } catch (const std::exception& error) {
    outcome.error = error.what();
    subject.Stop();
  }
  if (!outcome.error.empty()) outcome.error += caveat_;
  for (reports::Finding& finding : outcome.findings) {
    if (IsFatal(finding.symptom) && finding.hint.empty() && !caveat_.empty())
      finding.hint = caveat_.substr(1);
  }
  outcome.program_files = subject.files();
  // A case that started the program more than once has kept what belongs to its findings.
  if (outcome.case_id.empty()) outcome.stderr_tail = subject.stderr_tail();
  outcome.seconds = std::chrono::duration<double>(SystemClock().Now() - began).count();
  return outcome;
}

process::Job Launcher::MakeJob(Script script, Duration limit, const std::string& name,
                               bool alone) const {
  const process::SubjectOptions options = OptionsOfAJob(alone);
  const auto work = [this, options, script = std::move(script), name,
                     crowd = started_once_ && jobs_ > 1 && !alone] {
    process::ProcessSubject subject(options);
    CaseLog log(name.empty() ? "" : log_dir_, name);
    subject.log = log.get();
    const auto play_and_stop = [&](process::ProcessSubject& /*subject*/) {
      reports::Outcome outcome = script(subject);
      subject.Stop();
      return outcome;
    };
    reports::Outcome outcome = Play(play_and_stop, subject);
    log.Finish();
    Obstacle obstacle = subject.lacked_the_name() ? Obstacle::kSharedName : Obstacle::kNone;
    if (crowd && !subject.met() && !outcome.error.empty()) {
      outcome.error += " It did start on its own: if two copies can't run at once, use --jobs 1.";
      obstacle = Obstacle::kOtherCopies;
    }
    return static_cast<char>(obstacle) + reports::OutcomeToJson(outcome);
  };
  return {work, isolated_, WithOverhead(limit), options.switchboard};
}

process::Job Launcher::MakeLongJob(std::function<void(process::ProcessSubject&)> work,
                                   Duration limit) const {
  const auto whole = [options = OptionsOfAJob(/*alone=*/true), work = std::move(work)] {
    process::ProcessSubject subject(options);
    work(subject);
    return std::string();
  };
  return {.work = whole, .isolated = isolated_, .limit = WithOverhead(limit), .has_parts = true};
}

void Launcher::Send(const reports::Outcome& outcome) {
  process::SendPart(static_cast<char>(Obstacle::kNone) + reports::OutcomeToJson(outcome));
}

reports::Outcome Launcher::OutcomeOf(const process::JobResult& result) {
  return result.done ? reports::OutcomeFromJson(std::string_view(result.text).substr(1))
                     : reports::Outcome{.error = result.text};
}

Launcher::Obstacle Launcher::ObstacleOf(const process::JobResult& result) {
  return result.done ? Obstacle{result.text.at(0)} : Obstacle::kNone;
}

}  // namespace pipecheck::conformance
