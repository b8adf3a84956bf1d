#include "recording/record/recorder.h"

#include <algorithm>
#include <chrono>
#include <list>
#include <memory>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "recording/record/profile_summary.h"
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
        session_({.capture = capture, .handshake_timeout = Duration::max()}, {}) {
    session_.AddHandler(summary_);
  }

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
  void StopCapturing() { session_.SetCapture({.counters = false, .timeline = false}); }

  void AddTo(RecordResult& result) const {
    result.summary += summary_->Text(session_);
    if (!session_.error().empty()) {
      result.summary += "The rest of its stream is recorded, and not summarised. " +
                        trace::Printable(session_.error()) + "\n";
    }
    result.faulty = result.faulty || !session_.error().empty() || !session_.metadata();
  }

 private:
  std::unique_ptr<Connection> connection_;
  std::uint32_t number_;
  RecordingFiles& files_;
  std::shared_ptr<ProfileSummary> summary_ = std::make_shared<ProfileSummary>();
  HostSession session_;
  Bytes unsent_;
};

}  // namespace

RecordResult RecordTargets(TargetSource& source, RecordingFiles& files,
                           const CaptureSettings& capture, Duration duration) {
  Clock& clock = SystemClock();
  std::list<RecordedTarget> targets;
  targets.emplace_back(source.First(), 0, capture, files);
  const TimePoint began = clock.Now();
  Bytes buffer(std::size_t{256} << 10);
  const auto exchange = [&] {
    bool any = false;
    for (RecordedTarget& target : targets) any = target.Exchange(buffer, {}) || any;
    return any;
  };
  const auto first_open = [&] { return std::ranges::find_if(targets, &RecordedTarget::IsOpen); };

  for (bool stopping = false; !source.IsOver(first_open() != targets.end());) {
    if (clock.Now() - began >= duration || !files.error().empty()) source.End();
    // A target that lives on is told to stop, so that it is not hung up on in mid-stream.
    if (source.ending() && !source.has_program() && !std::exchange(stopping, true)) {
      for (RecordedTarget& target : targets) target.StopCapturing();
    }
    if (auto connection = source.Another()) {
      targets.emplace_back(std::move(connection), targets.size(), capture, files);
    }
    for (const TimePoint until = clock.Now() + 20ms; clock.Now() < until;) {
      if (exchange()) continue;
      const auto open = first_open();
      open == targets.end() ? clock.SleepUntil(until) : void(open->Exchange(buffer, 5ms));
    }
  }
  const std::chrono::duration<double> taken = clock.Now() - began;
  source.Stop();
  for (const TimePoint until = clock.Now() + 1s; exchange() && clock.Now() < until;) {
  }

  RecordResult result;
  for (const RecordedTarget& target : targets) target.AddTo(result);
  if (const std::optional<Ending>& ending = source.own_ending();
      ending && !ending->normal && ending->known) {
    result.summary += "The program " + ending->description + ".\n";
    result.faulty = true;
  }
  if (source.has_program() && !source.subject()->sanitizer_report().empty()) {
    result.summary += "A sanitizer in the program has reported an error.\n";
    result.faulty = true;
  }
  if (files.paths().empty()) return result;
  result.summary += trace::Printable(fmt::format("Recorded {:.1f} s in {}", taken.count(),
                                                 fmt::join(files.paths(), ", "))) +
                    "\n";
  return result;
}

}  // namespace pipecheck::conformance
