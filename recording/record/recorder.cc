#include "recording/record/recorder.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "process/placement.h"
#include "recording/profile/profile.h"
#include "recording/record/hang_up_watch.h"
#include "recording/record/idle_wait.h"
#include "recording/record/live_table.h"
#include "recording/record/recorded_target.h"
#include "reference/trace/text.h"

namespace pipecheck::recording {
namespace {

using namespace std::chrono_literals;

// Arm NN dies of a hang-up at once, but a busy machine may not run it so soon.
constexpr Duration kTimeToDie = 500ms;

// Ends a trace inside a packet, which is how every reader knows that its end is missing.
void MarkAsCut(const std::string& path) {
  Bytes half_header;
  Append(half_header, static_cast<std::uint32_t>(PacketType::kTimelineMessages), kNativeOrder);
  std::ofstream(path, std::ios::binary | std::ios::app)
      .write(reinterpret_cast<const char*>(half_header.data()), std::ssize(half_header));
}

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
      for (; shown_ < numbered_; ++shown_) live_.Follow(files_.TargetPath(shown_));
      if (Serve() || Wait(IdleWait(clock_.Now() - busy_at))) busy_at = clock_.Now();
    }
    result_.seconds = std::chrono::duration<double>(clock_.Now() - began).count();
    source_.Stop();
    Drain();
    return Conclude();
  }

 private:
  static constexpr std::size_t kMostNamed = 10;

  RecordedTarget& Add(std::unique_ptr<SocketConnection> connection) {
    return targets_.emplace_back(std::move(connection), capture_, files_,
                                 [this] { return numbered_++; });
  }

  // A target that has left already is finished at once, so that it takes no other's place.
  void Admit(std::unique_ptr<SocketConnection> connection) {
    RecordedTarget& target = Add(std::move(connection));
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
      std::unique_ptr<SocketConnection> connection = source_.Another(targets_.size());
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
    while (std::unique_ptr<SocketConnection> connection = source_.Another(0)) {
      ReadRest(Add(std::move(connection)));
      targets_.clear();
    }
  }

  void ReadRest(RecordedTarget& target) {
    // More than a socket holds, so only a target that ignores the stop gets to the end of it.
    constexpr int kMostReads = 256;
    for (int reads = 0; reads < kMostReads && target.Exchange(buffer_, {});) ++reads;
    Finish(target);
    if (target.IsOpen() && !source_.has_program()) hang_ups_.Add(target.connection());
  }

  void Finish(const RecordedTarget& target) {
    const std::optional<std::uint32_t> number = target.number();
    if (!number) {
      silent_users_.insert(target.connection().PeerUid().value_or(geteuid()));
      return;
    }
    const HostSession& session = target.session();
    const std::string path = files_.TargetPath(*number);
    files_.Close(*number);
    const std::optional<Metadata>& metadata = session.metadata();
    if (metadata && !path.empty()) traces_.emplace(*number, path);
    if (!metadata || !session.error().empty()) return NoteUnreadable(*number, path, session);

    bool whole = target.whole_size() == target.size();
    // The end that the user asked for came in the middle of a packet, which is no loss.
    if (!whole && source_.ending() && files_.error().empty()) {
      std::error_code failure;
      std::filesystem::resize_file(path, target.whole_size(), failure);
      whole = !failure;
    }
    if (metadata->info == recording::kArmnnInfo) armnn_traces_[metadata->pid] = whole ? path : "";
  }

  void NoteUnreadable(std::uint32_t number, const std::string& path, const HostSession& session) {
    ++unreadable_;
    if (unreadable_ > kMostNamed) return;
    std::string fault =
        fmt::format("Target {}{} ", number + 1, path.empty() ? "" : " (" + path + ")");
    fault += session.metadata() ? "could not be followed to its end." : "sent no valid metadata.";
    if (!session.error().empty())
      fault += " Its stream is recorded all the same. " + session.error();
    AddFault(fault);
  }

  void AddFault(const std::string& fault) {
    if (!fault.empty()) result_.faults.push_back(trace::Printable(fault));
  }

  void ConcludePreload() {
    using enum preload::Fact;
    result_.notes = source_.PreloadNotes();
    if (!source_.Reported(kPoolExhausted).empty())
      AddFault("Arm NN could not record all of its work.");
    for (const std::uint32_t pid : source_.Reported(kUsedAfterFork)) {
      AddFault(
          fmt::format("Pid {} forked, and what the child did with its Arm NN runtime is not "
                      "recorded. Create the runtime after the fork.",
                      pid));
    }
    // What was still on its way when the user ended the program is after the end.
    std::set<std::uint32_t> unsent = source_.Reported(kDropping);
    if (!source_.ending()) unsent.merge(source_.Reported(kBehind));
    for (const std::uint32_t pid : unsent) {
      AddFault(fmt::format("Pid {} ended before pipecheck had read all of its profile.", pid));
      const auto trace = armnn_traces_.find(pid);
      if (trace != armnn_traces_.end() && !trace->second.empty()) MarkAsCut(trace->second);
    }
    const std::set<std::uint32_t> relayed = source_.Reported(kRelayed);
    result_.unguarded_armnn = std::ranges::any_of(
        armnn_traces_, [&](const auto& each) { return !relayed.contains(each.first); });
  }

  RecordResult Conclude() {
    for (auto& [number, path] : traces_) result_.traces.emplace_back(std::move(path));
    if (unreadable_ > kMostNamed)
      AddFault(
          fmt::format("Further targets that could not be followed: {}.", unreadable_ - kMostNamed));
    if (!silent_users_.empty()) AddFault("A target connected and sent nothing.");
    if (silent_users_.size() > silent_users_.count(geteuid()) && geteuid() != 0) {
      AddFault(fmt::format(
          "It runs as another user, and may have refused this host. Start it with {}={}.",
          transport::kPeerUserVariable, transport::NameOfUser(geteuid())));
    }
    AddFault(source_.loss());
    if (const std::optional<process::Ending>& ending = source_.own_ending();
        ending && !ending->normal && ending->known)
      AddFault("The program " + ending->description + ".");
    if (const std::optional<process::Ending> crash = source_.CrashAtEnd())
      AddFault("While it was shutting down, the program " + crash->description + ".");
    for (const std::string& death :
         hang_ups_.AwaitDeaths(process::Scaled(kTimeToDie, source_.options())))
      AddFault(death);
    if (source_.has_program() && !source_.subject()->sanitizer_report().empty())
      AddFault("A sanitizer in the program has reported an error.");
    ConcludePreload();
    return std::move(result_);
  }

  Clock& clock_ = SystemClock();
  TargetSource& source_;
  RecordingFiles& files_;
  CaptureSettings capture_;
  Bytes buffer_ = Bytes(std::size_t{256} << 10);
  std::list<RecordedTarget> targets_;  // Those that are connected.
  std::uint32_t numbered_ = 0;
  std::uint32_t shown_ = 0;
  std::size_t unreadable_ = 0;
  std::map<std::uint32_t, std::string> traces_;
  // By pid: the trace of each Arm NN, or nothing if that is cut already.
  std::map<std::uint32_t, std::string> armnn_traces_;
  std::set<std::uint32_t> silent_users_;
  HangUpWatch hang_ups_;
  LiveTable live_;
  RecordResult result_;
};

}  // namespace

RecordResult RecordTargets(TargetSource& source, RecordingFiles& files,
                           const CaptureSettings& capture, Duration duration) {
  return Recorder(source, files, capture).Run(duration);
}

}  // namespace pipecheck::recording
