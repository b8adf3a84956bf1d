#include "conformance/proxy/proxy.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <list>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "conformance/cases/case.h"
#include "conformance/monitor/describe.h"
#include "conformance/monitor/monitor.h"
#include "conformance/player/transcript.h"
#include "conformance/rules/rules.h"
#include "conformance/runner/launcher.h"
#include "recording/record/idle_wait.h"

namespace pipecheck::conformance {
namespace {

using namespace std::chrono_literals;

// What all connections share, under its mutex.
struct Witness {
  recording::RecordingFiles& files;
  const ProxyOptions& options;
  TimePoint began = SystemClock().Now();
  std::mutex mutex{};
  Findings findings{};
  Transcript transcript{};
  std::size_t announced = 0;
  bool host_hung_up = false;
  bool shook_hands = false;  // On some connection.
  std::string unfinished = "no target sent its metadata";

  void Announce() {
    const std::vector<reports::Finding>& all = findings.outcome().findings;
    for (; announced < all.size(); ++announced) options.on_finding(all[announced]);
  }
};

// One target and its connection to the host. Each direction has a thread, so that a peer which
// does not read holds up only the other's writes, as it would without a proxy.
class Bridge {
 public:
  Bridge(std::unique_ptr<Connection> target, std::unique_ptr<Connection> host, std::uint32_t number,
         Witness& witness)
      : target_(std::move(target)),
        host_(std::move(host)),
        number_(number),
        witness_(witness),
        monitor_(witness.findings, {.connection = number,
                                    .on_packet = [this](const Packet& packet, const Place& place) {
                                      OnPacket(packet, place);
                                    }}) {}

  ~Bridge() { Close(); }

  // Throws std::system_error if there are no threads to be had.
  void Start() {
    down_ = std::jthread([this] { Carry(Side::kHost, *host_, *target_); });
    up_ = std::jthread([this] { Carry(Side::kTarget, *target_, *host_); });
  }

  bool IsOpen() const { return !closed_; }
  // Whether bytes of the target are waiting for the host to read.
  bool IsHeldUp() const { return writing_to_host_ && !closed_; }

  void Finish() {
    if (!closed_.exchange(true)) closed_at_ = SystemClock().Now();
    Close();
    up_ = {};
    down_ = {};
    const std::lock_guard lock(witness_.mutex);
    monitor_.Finish();
    JudgeHandshake();
    witness_.files.Close(number_);
  }

 private:
  void OnPacket(const Packet& packet, const Place& place) {
    // Each step is owed once the one before it has come.
    constexpr std::array kHandshake{PacketType::kMetadata, PacketType::kAcknowledgement,
                                    PacketType::kCounterDirectory};
    if (step_ == kHandshake.size() || TypeOf(packet) != kHandshake.at(step_)) return;
    if (step_ == 1) witness_.findings.Exercise(rules::kHostAcknowledges);
    if (step_ == 2) witness_.findings.Exercise(rules::kDirectoryAfterAck);
    witness_.shook_hands = ++step_ == kHandshake.size() || witness_.shook_hands;
    asked_ = {SystemClock().Now(), place};
  }

  void JudgeHandshake() {
    if (step_ == 0 || step_ == 3) return;
    const bool of_host = step_ == 1;
    const Side owing = of_host ? Side::kHost : Side::kTarget;
    // The other side may have given it a reason.
    for (const reports::Finding& finding : witness_.findings.outcome().findings) {
      const Rule& rule = *FindRule(finding.rule);
      if (rule.side != owing && rule.level == reports::Level::kMust) return;
    }
    const char* const expected =
        of_host ? "an acknowledgement (0/1)" : "the counter directory (0/2)";
    const Duration waited = closed_at_ - asked_.first;
    const bool refused = of_host && closer_ == Side::kHost;
    if (waited < witness_.options.patience && !refused) {
      witness_.unfinished =
          fmt::format("the session ended after {} without {}", Describe(waited), expected);
      return;
    }
    witness_.findings.Fail(
        of_host ? rules::kHostAcknowledges : rules::kDirectoryAfterAck,
        {expected, refused ? "It closed the connection." : "None came in " + Describe(waited) + ".",
         asked_.second});
  }

  void Close() {
    closed_ = true;
    target_->Close();
    host_->Close();
  }

  void Carry(Side sender, Connection& from, Connection& to) {
    // Larger than a socket's buffer, so that no write is split here: that would abort Arm NN.
    // It is not filled first, so a brief connection touches little of it.
    using Buffer = std::array<std::uint8_t, std::size_t{1} << 20>;
    const auto memory = std::make_unique_for_overwrite<Buffer>();
    Buffer& buffer = *memory;
    for (IoResult read; (read = from.Read(buffer, Duration::max())).size > 0;) {
      const ByteView bytes = ByteView(buffer).first(read.size);
      See(sender, bytes);  // First, so that no answer is seen before its question.
      if (sender == Side::kTarget) writing_to_host_ = true;
      WriteAll(to, bytes, Duration::max());
      if (sender == Side::kTarget) writing_to_host_ = false;
    }
    if (!closed_.exchange(true)) See(sender, {});
    Close();
  }

  void See(Side sender, ByteView bytes) {
    const std::lock_guard lock(witness_.mutex);
    const trace::Chunk chunk{
        sender, SystemClock().Now() - witness_.began, {bytes.begin(), bytes.end()}, number_};
    witness_.files.Write(chunk);
    witness_.transcript.Add(chunk);
    if (bytes.empty()) {
      closer_ = sender;
      closed_at_ = SystemClock().Now();
      witness_.host_hung_up = witness_.host_hung_up || sender == Side::kHost;
    }
    monitor_.Feed(sender, bytes);
    witness_.Announce();
  }

  std::unique_ptr<Connection> target_;
  std::unique_ptr<Connection> host_;
  std::uint32_t number_;
  Witness& witness_;
  Monitor monitor_;
  std::size_t step_ = 0;  // Of the handshake.
  std::pair<TimePoint, Place> asked_;
  std::optional<Side> closer_;
  TimePoint closed_at_;
  std::atomic<bool> closed_ = false;
  std::atomic<bool> writing_to_host_ = false;
  std::jthread up_;
  std::jthread down_;
};

class Proxy {
 public:
  Proxy(recording::TargetSource& source, HostDialer& host, recording::RecordingFiles& files,
        const ProxyOptions& options)
      : source_(source), host_(host), witness_{files, options} {}
  ~Proxy() { source_.Stop(); }

  reports::Outcome Run() {
    waiting_ = source_.First();
    witness_.began = clock_.Now();
    for (TimePoint busy_at = clock_.Now(); !source_.IsOver(waiting_ || !bridges_.empty());) {
      if (clock_.Now() - witness_.began >= witness_.options.duration) source_.End();
      if (Serve()) {
        busy_at = clock_.Now();
      } else if (joined_ == 0 && (host_.refused_user() ||
                                  clock_.Now() - witness_.began > witness_.options.host_timeout)) {
        throw NoHost();
      } else {
        clock_.SleepFor(recording::IdleWait(clock_.Now() - busy_at));
      }
    }
    source_.Stop();
    Drain();
    if (joined_ == 0) throw NoHost();
    return Conclude();
  }

 private:
  process::NoVerdict NoHost() const {
    if (const std::optional<std::uint32_t> user = host_.refused_user())
      return process::NoVerdict(
          recording::PeerCheck::Refusal("the host at " + host_.endpoint().ToString(), *user));
    return process::NoVerdict("No host listens at " + host_.endpoint().ToString() +
                              ". Start it first, or name its address with --host.");
  }

  // False if no target came or went. A target waits, unanswered, until the host takes a connection
  // for it.
  bool Serve() {
    const bool retired = bridges_.remove_if([](Bridge& bridge) {
      if (bridge.IsOpen()) return false;
      bridge.Finish();
      return true;
    }) > 0;
    if (!waiting_) waiting_ = source_.Another(bridges_.size());
    std::unique_ptr<Connection> host = waiting_ ? host_.Dial(100ms) : nullptr;
    if (!host) return retired;
    Bridge& bridge =
        bridges_.emplace_back(std::move(waiting_), std::move(host), joined_++, witness_);
    try {
      bridge.Start();
    } catch (const std::system_error&) {
      bridge.Finish();
      bridges_.pop_back();
      ++without_threads_;
    }
    return true;
  }

  // Passes on what is still on its way, also from targets that have not been taken yet.
  void Drain() {
    for (TimePoint busy_at = clock_.Now();;) {
      if (Serve()) {
        busy_at = clock_.Now();
        continue;
      }
      // A target that someone else started may stay for ever.
      const bool owed = waiting_ || std::ranges::any_of(bridges_, &Bridge::IsHeldUp);
      const Duration patience = owed || source_.has_program() ? 2s : 200ms;
      const Duration idle_for = clock_.Now() - busy_at;
      if ((!waiting_ && bridges_.empty()) ||
          idle_for >= process::Scaled(patience, source_.options()))
        break;
      clock_.SleepFor(recording::IdleWait(idle_for));
    }
    held_up_ = std::ranges::count_if(bridges_, &Bridge::IsHeldUp);
    for (Bridge& bridge : bridges_) bridge.Finish();
    bridges_.clear();
    while (waiting_ || (waiting_ = source_.Another(0))) {
      waiting_.reset();
      ++without_host_;
    }
  }

  std::string Losses() const {
    std::vector<std::string> losses{witness_.files.error(), source_.loss()};
    const auto add = [&](std::size_t count, const std::string& what) {
      if (count > 0) losses.push_back(fmt::format("Targets {}: {}.", what, count));
    };
    add(without_host_, "that are lost, because no host at " + host_.endpoint().ToString() +
                           " took their connections");
    if (const std::optional<std::uint32_t> user = host_.refused_user())
      losses.push_back(
          recording::PeerCheck::Refusal("a host at " + host_.endpoint().ToString(), *user));
    add(without_threads_, "that are lost, because no more threads could be started (ulimit -u)");
    add(held_up_, "whose last bytes are lost, because the host had stopped reading");
    std::erase(losses, "");
    return fmt::format("{}", fmt::join(losses, " "));
  }

  reports::Outcome Conclude() {
    Findings& findings = witness_.findings;
    if (const std::optional<process::Ending>& ending = source_.own_ending();
        ending && !ending->known) {
      findings.Skip(rules::kStaysUp, Cause::kEndUnexplained);
    } else if (ending && !ending->normal) {
      const bool provoked = findings.Failed(rules::kHostWellFormed);
      findings.Fail(witness_.host_hung_up ? rules::kHangUpSurvived
                    : provoked            ? rules::kMalformedSurvived
                                          : rules::kStaysUp,
                    {.expected = "the program to keep running",
                     .actual = "It " + ending->description + ".",
                     .symptom = Symptom::kCrash});
    }
    if (const std::optional<process::Ending> crash = source_.CrashAtEnd()) {
      findings.Fail(rules::kStaysUp, {.expected = "the program to shut down when it is told to",
                                      .actual = "It " + crash->description + ".",
                                      .symptom = Symptom::kCrash});
    }
    if (const process::ProcessSubject* const subject = source_.subject()) {
      AddSanitizerReport(rules::kNoSanitizerReport, subject->sanitizer_report(),
                         findings.outcome());
      findings.outcome().program_files = subject->files();
    }
    witness_.Announce();
    witness_.files.Finish();
    reports::Outcome outcome = std::move(findings.outcome());
    outcome.case_id = "trace";
    outcome.error = Losses();
    for (std::string& note : source_.PreloadNotes()) outcome.notes.push_back(std::move(note));
    if (!witness_.shook_hands) outcome.unfinished = {Cause::kNoHandshake, witness_.unfinished};
    outcome.seconds = std::chrono::duration<double>(clock_.Now() - witness_.began).count();
    if (!outcome.findings.empty()) witness_.transcript.MoveAllTo(outcome);
    return outcome;
  }

  Clock& clock_ = SystemClock();
  recording::TargetSource& source_;
  HostDialer& host_;
  Witness witness_;
  std::unique_ptr<Connection> waiting_;
  std::list<Bridge> bridges_;
  std::uint32_t joined_ = 0;
  std::size_t without_host_ = 0;
  std::size_t without_threads_ = 0;
  std::size_t held_up_ = 0;
};

}  // namespace

reports::Outcome RunProxy(recording::TargetSource& source, HostDialer& host,
                          recording::RecordingFiles& files, const ProxyOptions& options) {
  return Proxy(source, host, files, options).Run();
}

}  // namespace pipecheck::conformance
