#include "pipecheck/host/trace_file.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "reference/wire/loss_report.h"

namespace pipecheck {
namespace {

class RunFiller final : public PacketHandler {
 public:
  TraceRun& run() { return run_; }

  void OnPacket(const Delivery& delivery, HostSession& /*session*/) override {
    delivery.Visit(run_.timeline);
    const Frame& frame = delivery.frame();
    if (frame.type != PacketType::kTimelineMessages ||
        frame.bytes.size() > wire::kMaxLossReportSize)
      return;
    const auto* const packet = std::get_if<TimelineMessages>(&delivery.packet());
    if (packet == nullptr || packet->messages.empty()) return;
    const auto* const label = std::get_if<Label>(packet->messages.data());
    const auto report = label ? wire::ReadLossReport(label->text) : std::nullopt;
    if (report && !report->empty()) Note("The target reported a loss: " + label->text);
  }

  void OnDefect(const Defect& defect, HostSession& /*session*/) override {
    if (!IsTolerable(defect.kind)) Note(defect);
  }

  void Note(const Defect& defect) { Note("Expected " + defect.expected + ". " + defect.actual); }
  void Note(const std::string& problem) {
    if (run_.problem.empty()) run_.problem = problem;
  }

 private:
  TraceRun run_;
};

// A target may repeat its metadata. That begins a run if it differs, or if this run has had a
// counter directory and another one comes next.
class RunReader {
 public:
  explicit RunReader(const SessionAction& on_session) : on_session_(on_session) {}

  // False if the file is no trace.
  bool Feed(ByteView bytes) {
    framer_.Feed(bytes);
    while (const std::optional<Frame> frame = framer_.Next()) {
      if (!session_ && frame->type != PacketType::kMetadata) return false;
      Take(*frame);
      if (runs_.empty() && !session_->metadata()) return false;
    }
    return session_ || !framer_.refusal();
  }

  std::vector<TraceRun> Finish() {
    const std::optional<Defect> cut = framer_.refusal() ? framer_.refusal() : framer_.Unfinished();
    if (session_ && cut) filler_->Note(*cut);
    EndRun();
    return std::move(runs_);
  }

 private:
  void Take(const Frame& frame) {
    const bool is_metadata = frame.type == PacketType::kMetadata;
    const bool is_directory = frame.type == PacketType::kCounterDirectory;
    if (is_metadata && !std::ranges::equal(frame.bytes, metadata_)) {
      metadata_.assign(frame.bytes.begin(), frame.bytes.end());
      return BeginRun();
    }
    if (std::exchange(repeated_, is_metadata) && is_directory && has_directory_) BeginRun();
    has_directory_ = has_directory_ || is_directory;
    session_->Receive(frame.bytes, {});
    session_->TakeOutput();
  }

  void BeginRun() {
    EndRun();
    session_ = std::make_unique<HostSession>(SessionOptions{}, TimePoint{}, runs_.size());
    filler_ = std::make_shared<RunFiller>();
    session_->AddHandler(filler_);
    if (on_session_) on_session_(*session_);
    has_directory_ = repeated_ = false;
    session_->Receive(metadata_, {});
  }

  void EndRun() {
    if (!session_) return;
    session_->OnHangUp();
    filler_->Note(session_->error());
    TraceRun& run = runs_.emplace_back(std::move(filler_->run()));
    run.metadata = session_->metadata().value_or(Metadata{});
    run.directory = session_->directory();
  }

  const SessionAction& on_session_;
  Framer framer_;
  Bytes metadata_;
  bool has_directory_ = false;
  bool repeated_ = false;  // The last packet was the same metadata again.
  std::unique_ptr<HostSession> session_;
  std::shared_ptr<RunFiller> filler_;
  std::vector<TraceRun> runs_;
};

}  // namespace

std::vector<TraceRun> OpenTrace(const std::filesystem::path& path,
                                const SessionAction& on_session) {
  std::ifstream file(path, std::ios::binary);
  RunReader reader(on_session);
  Bytes buffer(std::size_t{1} << 16);
  bool is_trace = true;
  while (file && is_trace) {
    file.read(reinterpret_cast<char*>(buffer.data()), std::ssize(buffer));
    is_trace = reader.Feed(ByteView(buffer).first(static_cast<std::size_t>(file.gcount())));
  }
  if (!file.is_open() || file.bad())
    throw std::system_error(errno, std::generic_category(), "can't read " + path.string());
  std::vector<TraceRun> runs = reader.Finish();
  if (is_trace && !runs.empty()) return runs;
  throw std::runtime_error(
      path.string() +
      " does not start with a target's metadata. Give a file such as NAME.target.bin; pipecheck "
      "encode makes one from JSON Lines");
}

}  // namespace pipecheck
