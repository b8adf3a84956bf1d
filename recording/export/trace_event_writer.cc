#include <cmath>
#include <map>
#include <ostream>
#include <utility>

#include <fmt/compile.h>

#include "recording/export/tracks.h"
#include "recording/export/writers.h"
#include "reference/trace/text.h"

namespace pipecheck::recording {
namespace {

// Viewers keep ids in signed 32-bit numbers. Thread ids from here up stand in for other ones.
constexpr std::uint32_t kFirstStandIn = 1U << 30;
constexpr std::uint32_t kIdMask = (1U << 31) - 1;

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
  if (slice.doubtful_name)
    text += Field("doubt", "Several layers claim this workload. This is the first.");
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
    if (!name.empty()) Name("process_name", session.pid, 0, name);
  }

  void OnSlice(const Session& session, const Slice& slice) override {
    const std::uint32_t pid = session.pid & kIdMask;
    // A network lives beside the work of the thread that loaded it.
    const bool apart = slice.end && (slice.start.thread != slice.end->thread ||
                                     slice.kind == Slice::Kind::kNetwork);
    tracks_.Add({.pid = pid,
                 .tid = TidOf(pid, slice.start.thread),
                 .end_tid = TidOf(pid, slice.end.value_or(slice.start).thread),
                 .start = slice.start.time,
                 .end = slice.end_time(),
                 .session = session.index,
                 .entity = slice.entity,
                 .parent = slice.parent,
                 .shape = apart       ? Shape::kApart
                          : slice.end ? Shape::kNested
                                      : Shape::kInstant,
                 .text = FieldsOf(slice)});
  }

  void OnSample(const Session& session, const Sample& sample) override {
    Open('C', session.pid, 0);
    Time("ts", sample.time);
    line_ += Field("name", TrackName(sample));
    Close(fmt::format(FMT_COMPILE(R"(,"args":{{"value":{})"), sample.scaled()));
  }

  // On a track of its own. One without a time, such as a cut, is only told in a note.
  void OnLoss(const Session& session, const Loss& loss) override {
    if (loss.to == 0) return;
    Draw({.pid = session.pid & kIdMask,
          .start = loss.from,
          .end = loss.to,
          .shape = Shape::kApart,
          .text = Field("name", "Lost data") + Field("cat", "loss") +
                  fmt::format(R"(,"args":{{"{}":{})", NameOf(loss.kind), loss.amount)});
  }

  void Finish() override {
    tracks_.Finish();
    Write("\n]}\n");
  }

 private:
  std::uint32_t TidOf(std::uint32_t pid, std::uint64_t thread) {
    if (thread != 0 && thread < kFirstStandIn) return static_cast<std::uint32_t>(thread);
    const auto [entry, is_new] = stand_ins_.try_emplace(
        {pid, thread}, static_cast<std::uint32_t>(kFirstStandIn + stand_ins_.size()));
    if (is_new) Name("thread_name", pid, entry->second, fmt::format("thread {:#x}", thread));
    return entry->second;
  }

  void Draw(const Bar& bar) {
    if (bar.shape != Shape::kApart) {
      Open(bar.shape == Shape::kNested ? 'X' : 'i', bar.pid, bar.tid);
      if (bar.shape == Shape::kNested) {
        Length(bar.end - bar.start);
      } else {
        line_ += R"(,"s":"t")";
      }
      Time("ts", bar.start);
      return Close(bar.text);
    }
    ++async_slices_;
    for (const bool begins : {true, false}) {
      Open(begins ? 'b' : 'e', bar.pid, begins ? bar.tid : bar.end_tid);
      line_ += fmt::format(FMT_COMPILE(R"(,"id2":{{"local":"{:#x}"}})"), async_slices_);
      Time("ts", begins ? bar.start : bar.end);
      Close(bar.text);
    }
  }

  void Name(const char* what, std::uint32_t pid, std::uint32_t tid, std::string_view name) {
    Open('M', pid, tid);
    Close(Field("name", what) + R"(,"args":{"name":)" + trace::JsonString(name));
  }

  void Open(char phase, std::uint32_t pid, std::uint32_t tid) {
    line_ +=
        fmt::format(FMT_COMPILE(R"({{"ph":"{}","pid":{},"tid":{})"), phase, pid & kIdMask, tid);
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
  std::map<std::pair<std::uint32_t, std::uint64_t>, std::uint32_t> stand_ins_;
  Tracks tracks_{[this](const Bar& bar) { Draw(bar); }};
  std::uint64_t async_slices_ = 0;
};

}  // namespace

std::unique_ptr<ProfileWriter> MakeTraceEventWriter(std::ostream& out, std::uint64_t& size) {
  return std::make_unique<TraceEventWriter>(out, size);
}

}  // namespace pipecheck::recording
