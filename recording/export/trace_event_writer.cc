#include <array>
#include <cmath>
#include <ostream>
#include <utility>

#include <fmt/compile.h>

#include "recording/export/arguments.h"
#include "recording/export/arrows.h"
#include "recording/export/tracks.h"
#include "recording/export/viewer_ids.h"
#include "recording/export/writers.h"
#include "reference/trace/text.h"

namespace pipecheck::recording {
namespace {

// A property of one of these names gets a prefix.
constexpr std::array<std::string_view, 7> kOwnArguments{
    "guid", "backend", "execution_of", "network", "inference", "doubt", "queued"};

std::string TrackName(const Sample& sample) {
  const NamedCounter& counter = sample.counter;
  std::string name = counter.category + ": " + counter.record.name;
  for (const std::string* owner : {&counter.device, &counter.set}) {
    if (!owner->empty()) name += ", " + *owner;
  }
  if (counter.record.last_uid != counter.record.first_uid)
    name += fmt::format(", core {}", sample.core());
  if (sample.job != nullptr)
    name += sample.job->phase == JobPhase::kBefore ? ", before job" : ", after job";
  if (!counter.record.units.empty()) name += " (" + counter.record.units + ")";
  return name;
}

std::string Field(const char* key, std::string_view text) {
  return fmt::format(FMT_COMPILE(R"(,"{}":{})"), key, trace::JsonString(text));
}

std::string FieldsOf(const Slice& slice) {
  std::string text = slice.end ? Field("name", slice.name)
                               : Field("name", fmt::format("{}: {}", slice.name, slice.event));
  text += Field("cat", slice.type.empty() ? "entity" : slice.type);
  text += fmt::format(FMT_COMPILE(R"(,"args":{{"guid":"{:#x}")"), slice.entity);
  if (!slice.backend.empty()) text += Field("backend", slice.backend);
  if (!slice.run_of.empty()) text += Field("execution_of", slice.run_of);
  if (slice.network && slice.network->known) text += Field("network", slice.network->name);
  if (slice.inference != 0) text += fmt::format(FMT_COMPILE(R"(,"inference":{})"), slice.inference);
  if (slice.doubtful_name) text += Field("doubt", kDoubt);
  if (slice.queued) text += Field("queued", kQueued);
  for (const auto& [key, value] : slice.properties)
    text += "," + trace::JsonString(NameOfProperty(key, kOwnArguments)) + ":" +
            trace::JsonString(value);
  return text;
}

class TraceEventWriter final : public ProfileWriter {
 public:
  TraceEventWriter(std::ostream& out, std::uint64_t& size) : out_(out), size_(size) {
    Write(R"({"displayTimeUnit":"ns","traceEvents":[)");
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
         .text = FieldsOf(slice)});
  }

  void OnSample(const Session& session, const Sample& sample) override {
    Open('C', ids_.ProcessOf(session), 0);
    Time("ts", sample.time);
    line_ += Field("name", TrackName(sample));
    Close(fmt::format(FMT_COMPILE(R"(,"args":{{"value":{})"), sample.scaled()));
  }

  // On a track of its own. One without a time, such as a cut, is only told in a note.
  void OnLoss(const Session& session, const Loss& loss) override {
    if (loss.to == 0) return;
    Draw({.pid = ids_.ProcessOf(session),
          .start = loss.from,
          .end = loss.to,
          .shape = Shape::kLasting,
          .text = Field("name", "Lost data") + Field("cat", "loss") +
                  fmt::format(R"(,"args":{{"{}":{})", NameOf(loss.kind), loss.amount)});
  }

  void Finish() override {
    tracks_.Finish();
    arrows_.Finish();
    Write("\n]}\n");
  }

 private:
  void Draw(const Bar& bar) {
    if (bar.shape == Shape::kInstant) {
      Open('i', bar.pid, bar.tid);
      line_ += R"(,"s":"t")";
      Time("ts", bar.start);
      return Close(bar.text);
    }
    std::optional<std::uint32_t> tid;
    if (bar.shape == Shape::kNested) tid = bar.tid;
    if (bar.shape == Shape::kApart) tid = ids_.LaneBeside(bar.pid, bar.tid, bar.start, bar.end);
    if (!tid) return DrawOnNoThread(bar);
    Open('X', bar.pid, *tid);
    Length(bar.end - bar.start);
    Time("ts", bar.start);
    Close(bar.text);
    arrows_.OnDrawn(bar, *tid);
  }

  void DrawOnNoThread(const Bar& bar) {
    ++async_slices_;
    for (const bool begins : {true, false}) {
      Open(begins ? 'b' : 'e', bar.pid, bar.tid);
      line_ += fmt::format(FMT_COMPILE(R"(,"id2":{{"local":"{:#x}"}})"), async_slices_);
      Time("ts", begins ? bar.start : bar.end);
      Close(bar.text);
    }
  }

  // Each end is tied to the slice that is open there.
  void Draw(const Arrow& arrow) {
    ++arrows_drawn_;
    for (const bool begins : {true, false}) {
      const Arrow::End& end = begins ? arrow.from : arrow.to;
      Open(begins ? 's' : 'f', arrow.pid, end.tid);
      line_ +=
          fmt::format(FMT_COMPILE(R"(,"id":{}{})"), arrows_drawn_, begins ? "" : R"(,"bp":"e")");
      Time("ts", end.time);
      Close(R"(,"name":"runs","cat":"arrow","args":{)");
    }
  }

  void Name(const char* what, std::uint32_t pid, std::uint32_t tid, std::string_view name) {
    Open('M', pid, tid);
    Close(Field("name", what) + R"(,"args":{"name":)" + trace::JsonString(name));
  }

  void Open(char phase, std::uint32_t pid, std::uint32_t tid) {
    line_ += fmt::format(FMT_COMPILE(R"({{"ph":"{}","pid":{},"tid":{})"), phase, pid, tid);
  }

  // In microseconds, with no rounding.
  void Time(const char* key, std::uint64_t ns) {
    line_ += fmt::format(FMT_COMPILE(R"(,"{}":{}.{:03})"), key, ns / 1000, ns % 1000);
  }

  // Perfetto multiplies it as a double and drops the fraction. It would make 4.039 us 4038 ns, and
  // a slice would end before a child that shares its end. So such a number gets the next double.
  void Length(std::uint64_t ns) {
    const double us = static_cast<double>(ns) / 1000;
    if (us * 1000 >= static_cast<double>(ns)) return Time("dur", ns);
    line_ += fmt::format(FMT_COMPILE(R"(,"dur":{})"), std::nextafter(us, 2 * us));
  }

  // `fields` end inside "args".
  void Close(std::string_view fields) {
    Write(line_.append(fields).append("}}"));
    line_ = ",\n";
  }

  void Write(std::string_view text) {
    out_ << text;
    size_ += text.size();
  }

  std::ostream& out_;
  std::uint64_t& size_;
  std::string line_ = "\n";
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
