#include "recording/record/recorder.h"

#include <algorithm>
#include <chrono>
#include <list>
#include <map>
#include <memory>
#include <utility>

#include <fmt/format.h>

#include "recording/record/buffer_fault.h"
#include "recording/record/idle_wait.h"
#include "reference/trace/text.h"

namespace pipecheck::conformance {
namespace {

using namespace std::chrono_literals;

class RecordedTarget {
 public:
  RecordedTarget(std::unique_ptr<Connection> connection, std::uint32_t number,
                 const CaptureSettings& capture, RecordingFiles& files)
      : connection_(std::move(connection)),
        number_(number),
        files_(files),
        session_({.capture = capture, .handshake_timeout = Duration::max()}, {}) {}

  // False if nothing came.
  bool Exchange(Bytes& buffer, Duration timeout) {
    if (!IsOpen()) return false;
    const IoResult read = connection_->Read(buffer, timeout);
    if (read.size > 0) {
      const ByteView bytes = ByteView(buffer).first(read.size);
      files_.Write({Side::kTarget, {}, {bytes.begin(), bytes.end()}, number_});
      session_.Receive(bytes, {});
    }
    if (unsent_.empty()) unsent_ = session_.TakeOutput();
    if (!unsent_.empty()) {
      const auto end =
          unsent_.begin() + static_cast<std::ptrdiff_t>(connection_->Write(unsent_, {}).size);
      files_.Write({Side::kHost, {}, {unsent_.begin(), end}, number_});
      unsent_.erase(unsent_.begin(), end);
    }
    return read.size > 0;
  }

  bool IsOpen() const { return connection_->IsOpen(); }
  void SetCapture(const CaptureSettings& capture) { session_.SetCapture(capture); }
  std::uint32_t number() const { return number_; }
  const HostSession& session() const { return session_; }

 private:
  std::unique_ptr<Connection> connection_;
  std::uint32_t number_;
  RecordingFiles& files_;
  HostSession session_;
  Bytes unsent_;
};

class Recorder {
 public:
  Recorder(TargetSource& source, RecordingFiles& files, CaptureSettings capture)
      : source_(source), files_(files), capture_(std::move(capture)) {}

  RecordResult Run(Duration duration) {
    Admit(source_.First());
    const TimePoint began = clock_.Now();
    TimePoint busy_at = began;
    for (bool stopping = false; !source_.IsOver(!targets_.empty());) {
      if (clock_.Now() - began >= duration || !files_.error().empty()) source_.End();
      // A target that lives on is told to stop, so that it is not hung up on in mid-stream.
      if (source_.ending() && !source_.has_program() && !std::exchange(stopping, true)) {
        capture_ = {.counters = false, .timeline = false};
        for (RecordedTarget& target : targets_) target.SetCapture(capture_);
      }
      if (Serve() || Wait(IdleWait(clock_.Now() - busy_at))) busy_at = clock_.Now();
    }
    result_.seconds = std::chrono::duration<double>(clock_.Now() - began).count();
    source_.Stop();
    Drain();
    return Conclude();
  }

 private:
  static constexpr std::size_t kMostNamed = 10;

  // A target that has left already is finished at once, so that it takes no other's place.
  void Admit(std::unique_ptr<Connection> connection) {
    RecordedTarget& target =
        targets_.emplace_back(std::move(connection), admitted_++, capture_, files_);
    for (int reads = 0; reads < 4 && target.Exchange(buffer_, {});) ++reads;
    if (target.IsOpen()) return;
    Finish(target);
    targets_.pop_back();
  }

  // Gives each target a turn, and takes some of those that wait. False if nothing happened.
  bool Serve() {
    bool any = false;
    targets_.remove_if([&](RecordedTarget& target) {
      any = target.Exchange(buffer_, {}) || any;
      if (target.IsOpen()) return false;
      Finish(target);
      return any = true;
    });
    for (int taken = 0; taken < 32; ++taken) {
      std::unique_ptr<Connection> connection = source_.Another(targets_.size());
      if (!connection) break;
      Admit(std::move(connection));
      any = true;
    }
    return any;
  }

  // The newest target is the likeliest to be waiting for an answer.
  bool Wait(Duration timeout) {
    if (!targets_.empty()) return targets_.back().Exchange(buffer_, timeout);
    clock_.SleepFor(timeout);
    return false;
  }

  // Reads all that has arrived, also from targets that have not been taken yet.
  void Drain() {
    for (RecordedTarget& target : targets_) ReadRest(target);
    targets_.clear();
    while (std::unique_ptr<Connection> connection = source_.Another(0)) {
      RecordedTarget target(std::move(connection), admitted_++, capture_, files_);
      ReadRest(target);
    }
  }

  void ReadRest(RecordedTarget& target) {
    // More than a socket holds, so only a target that ignores the stop gets to the end of it.
    constexpr int kMostReads = 256;
    for (int reads = 0; reads < kMostReads && target.Exchange(buffer_, {});) ++reads;
    Finish(target);
  }

  void Finish(const RecordedTarget& target) {
    const HostSession& session = target.session();
    const std::string path = files_.Close(target.number());
    if (session.metadata() && !path.empty()) traces_.emplace(target.number(), path);
    if ((session.metadata() && session.error().empty()) || ++unreadable_ > kMostNamed) return;
    std::string fault =
        fmt::format("Target {}{} ", target.number() + 1, path.empty() ? "" : " (" + path + ")");
    fault += session.metadata() ? "could not be followed to its end." : "sent no valid metadata.";
    if (!session.error().empty())
      fault += " Its stream is recorded all the same. " + session.error();
    result_.faults.push_back(trace::Printable(fault));
  }

  RecordResult Conclude() {
    for (auto& [number, path] : traces_) result_.traces.emplace_back(std::move(path));
    const auto add = [&](std::string fault) {
      if (!fault.empty()) result_.faults.push_back(std::move(fault));
    };
    if (unreadable_ > kMostNamed)
      add(fmt::format("Further targets that could not be followed: {}.", unreadable_ - kMostNamed));
    add(source_.loss());
    if (const std::optional<Ending>& ending = source_.own_ending();
        ending && !ending->normal && ending->known)
      add("The program " + ending->description + ".");
    if (source_.has_program() && !source_.subject()->sanitizer_report().empty())
      add("A sanitizer in the program has reported an error.");
    add(ExplainBufferFault(source_));
    return std::move(result_);
  }

  Clock& clock_ = SystemClock();
  TargetSource& source_;
  RecordingFiles& files_;
  CaptureSettings capture_;
  Bytes buffer_ = Bytes(std::size_t{256} << 10);
  std::list<RecordedTarget> targets_;  // Those that are connected.
  std::uint32_t admitted_ = 0;
  std::size_t unreadable_ = 0;
  std::map<std::uint32_t, std::string> traces_;
  RecordResult result_;
};

}  // namespace

RecordResult RecordTargets(TargetSource& source, RecordingFiles& files,
                           const CaptureSettings& capture, Duration duration) {
  return Recorder(source, files, capture).Run(duration);
}

}  // namespace pipecheck::conformance
