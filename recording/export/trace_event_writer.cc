#include <array>
#include <cmath>
#include <ostream>
#include <utility>

#include <fmt/format.h>

#include "recording/export/arguments.h"
#include "recording/export/arrows.h"
#include "recording/export/tracks.h"
#include "recording/export/viewer_ids.h"
#include "recording/export/writers.h"
#include "reference/trace/text_buffer.h"

namespace pipecheck::recording {
namespace {

using trace::Hex;
using trace::JsonString;
using trace::TextBuffer;

// A property of one of these names gets a prefix.
constexpr std::array<std::string_view, 7> kOwnArguments{
    "guid", "backend", "execution_of", "network", "inference", "doubt", "queued"};

void AppendTrackName(const Sample& sample, TextBuffer& out) {
  const NamedCounter& counter = sample.counter;
  out << counter.category << ": " << counter.record.name;
  if (!counter.device.empty()) out << ", " << counter.device;
  if (!counter.set.empty()) out << ", " << counter.set;
  if (counter.record.last_uid != counter.record.first_uid) out << ", core " << sample.core();
  if (sample.job != nullptr)
    out << (sample.job->phase == JobPhase::kBefore ? ", before job" : ", after job");
  if (!counter.record.units.empty()) out << " (" << counter.record.units << ')';
}

// They end inside "args".
void AppendFields(const Slice& slice, TextBuffer& out) {
  out << R"(,"name":)";
  slice.end ? out << JsonString{slice.name}
            : out << JsonString{fmt::format("{}: {}", slice.name, slice.event)};
  out << R"(,"cat":)" << JsonString{slice.type.empty() ? "entity" : slice.type};
  out << R"(,"args":{"guid":")" << Hex{slice.entity} << '"';
  if (!slice.backend.empty()) out << R"(,"backend":)" << JsonString{slice.backend};
  if (!slice.run_of.empty()) out << R"(,"execution_of":)" << JsonString{slice.run_of};
  if (slice.network && slice.network->known)
    out << R"(,"network":)" << JsonString{slice.network->name};
  if (slice.inference != 0) out << R"(,"inference":)" << slice.inference;
  if (slice.doubtful_name) out << R"(,"doubt":)" << JsonString{kDoubt};
  if (slice.queued) out << R"(,"queued":)" << JsonString{kQueued};
  for (const auto& [key, value] : slice.properties)
    out << ',' << JsonString{NameOfProperty(key, kOwnArguments)} << ':' << JsonString{value};
}

// Written with no rounding.
struct Microseconds {
  std::uint64_t ns;
};

TextBuffer& operator<<(TextBuffer& out, Microseconds time) {
  const auto digit = [&](unsigned unit) { return static_cast<char>('0' + time.ns / unit % 10); };
  return out << time.ns / 1000 << '.' << digit(100) << digit(10) << digit(1);
}

class TraceEventWriter final : public ProfileWriter {
 public:
  TraceEventWriter(std::ostream& out, std::uint64_t& size) : out_(out), size_(size) {
    text_ << R"({"displayTimeUnit":"ns","traceEvents":[)";
  }

  bool WantsSlices() const override { return true; }

  void OnSession(const Session& session) override {
    const std::string& name = session.process.empty() ? session.info : session.process;
    const std::uint32_t pid = ids_.ProcessOf(session);
    if (pid != session.pid)
      return Name("process_name", pid, 0, fmt::format("{} (pid {})", name, session.pid));
    if (!name.empty()) Name("process_name", pid, 0, name);
  }

  void OnSlice(const Session& session, const Slice& slice) override {
    const std::uint32_t pid = ids_.ProcessOf(session);
    const std::string_view track = ValueOf(slice.properties, "track");
    const bool is_inference = slice.kind == Slice::Kind::kInference;
    Shape shape = Shape::kNested;
    if (!slice.end) {
      shape = Shape::kInstant;
    } else if (track.empty() && slice.kind == Slice::Kind::kNetwork) {
      shape = Shape::kLasting;
    } else if (track.empty() && slice.start.thread != slice.end->thread) {
      shape = Shape::kApart;
    }
    fields_.Clear();
    AppendFields(slice, fields_);
    tracks_.Add(
        {.pid = pid,
         .tid = track.empty() ? ids_.ThreadOf(pid, slice.start.thread) : ids_.TrackOf(pid, track),
         .start = slice.start.time,
         .end = slice.end_time(),
         .session = session.index,
         .entity = slice.entity,
         .parent = slice.parent,
         .shape = shape,
         .is_inference = is_inference,
         .in_inference = !is_inference && slice.inference != 0,
         .text = std::string(fields_.view())});
  }

  void OnSample(const Session& session, const Sample& sample) override {
    fields_.Clear();
    AppendTrackName(sample, fields_);
    Open('C', ids_.ProcessOf(session), 0)
        << R"(,"ts":)" << Microseconds{sample.time} << R"(,"name":)" << JsonString{fields_.view()}
        << R"(,"args":{"value":)" << sample.scaled();
    Close();
  }

  // On a track of its own. One without a time, such as a cut, is only told in a note.
  void OnLoss(const Session& session, const Loss& loss) override {
    if (loss.to == 0) return;
    Draw({.pid = ids_.ProcessOf(session),
          .start = loss.from,
          .end = loss.to,
          .shape = Shape::kLasting,
          .text = fmt::format(R"(,"name":"Lost data","cat":"loss","args":{{"{}":{})",
                              NameOf(loss.kind), loss.amount)});
  }

  void Finish() override {
    tracks_.Finish();
    arrows_.Finish();
    text_ << "\n]}\n";
    Write();
  }

 private:
  void Draw(const Bar& bar) {
    if (bar.shape == Shape::kInstant) {
      Open('i', bar.pid, bar.tid) << R"(,"s":"t","ts":)" << Microseconds{bar.start};
      return Close(bar.text);
    }
    std::optional<std::uint32_t> tid;
    if (bar.shape == Shape::kNested) tid = bar.tid;
    if (bar.shape == Shape::kApart) tid = ids_.LaneBeside(bar.pid, bar.tid, bar.start, bar.end);
    if (!tid) return DrawOnNoThread(bar);
    Open('X', bar.pid, *tid);
    Length(bar.end - bar.start);
    text_ << R"(,"ts":)" << Microseconds{bar.start};
    Close(bar.text);
    arrows_.OnDrawn(bar, *tid);
  }

  void DrawOnNoThread(const Bar& bar) {
    ++async_slices_;
    for (const bool begins : {true, false}) {
      Open(begins ? 'b' : 'e', bar.pid, bar.tid)
          << R"(,"id2":{"local":")" << Hex{async_slices_} << R"("},"ts":)"
          << Microseconds{begins ? bar.start : bar.end};
      Close(bar.text);
    }
  }

  // Each end is tied to the slice that is open there.
  void Draw(const Arrow& arrow) {
    ++arrows_drawn_;
    for (const bool begins : {true, false}) {
      const Arrow::End& end = begins ? arrow.from : arrow.to;
      Open(begins ? 's' : 'f', arrow.pid, end.tid)
          << R"(,"id":)" << arrows_drawn_ << (begins ? "" : R"(,"bp":"e")") << R"(,"ts":)"
          << Microseconds{end.time};
      Close(R"(,"name":"runs","cat":"arrow","args":{)");
    }
  }

  void Name(const char* what, std::uint32_t pid, std::uint32_t tid, std::string_view name) {
    Open('M', pid, tid) << R"(,"name":")" << what << R"(","args":{"name":)" << JsonString{name};
    Close();
  }

  TextBuffer& Open(char phase, std::uint32_t pid, std::uint32_t tid) {
    if (!std::exchange(first_, false)) text_ << ',';
    return text_ << "\n{\"ph\":\"" << phase << R"(","pid":)" << pid << R"(,"tid":)" << tid;
  }

  // Perfetto multiplies it as a double and drops the fraction. It would make 4.039 us 4038 ns, and
  // a slice would end before a child that shares its end. So such a number gets the next double.
  void Length(std::uint64_t ns) {
    const double us = static_cast<double>(ns) / 1000;
    text_ << R"(,"dur":)";
    us * 1000 >= static_cast<double>(ns) ? text_ << Microseconds{ns}
                                         : text_ << std::nextafter(us, 2 * us);
  }

  // The event is inside "args" after `fields`.
  void Close(std::string_view fields = {}) {
    text_ << fields << "}}";
    if (text_.size() >= TextBuffer::kWorthAWrite) Write();
  }

  void Write() {
    size_ += text_.size();
    text_.MoveTo(out_);
  }

  std::ostream& out_;
  std::uint64_t& size_;
  TextBuffer text_;    // Not yet written.
  TextBuffer fields_;  // Of the slice or sample at hand.
  bool first_ = true;
  ViewerIds ids_{[this](std::uint32_t pid, std::uint32_t tid, std::string_view name) {
    Name("thread_name", pid, tid, name);
  }};
  Arrows arrows_{[this](const Arrow& arrow) { Draw(arrow); }};
  Tracks tracks_{[this](const Bar& bar) { Draw(bar); }};
  std::uint64_t async_slices_ = 0;
  std::uint64_t arrows_drawn_ = 0;
};

}  // namespace

std::unique_ptr<ProfileWriter> MakeTraceEventWriter(std::ostream& out, std::uint64_t& size) {
  return std::make_unique<TraceEventWriter>(out, size);
}

}  // namespace pipecheck::recording
