#include <algorithm>
#include <deque>
#include <iterator>
#include <map>
#include <ostream>
#include <utility>

#include <fmt/compile.h>

#include "recording/export/writers.h"
#include "reference/trace/text.h"

namespace pipecheck::reports {
namespace {

// Viewers keep ids in signed 32-bit numbers. Thread ids from here up stand in for other ones.
constexpr std::uint32_t kFirstStandIn = 1U << 30;
constexpr std::uint32_t kIdMask = (1U << 31) - 1;

// A thread's track, on which slices have to nest.
class Track {
 public:
  explicit Track(std::uint32_t tid) : tid_(tid) {}

  std::uint32_t tid() const { return tid_; }

  // False if the slice begins inside one that ended earlier. Slices come as they end.
  bool Admit(std::uint64_t start, std::uint64_t end) {
    if (!outermost_.empty() && end < outermost_.back().second)
      return start >= outermost_.back().first || end <= outermost_.back().first;
    const auto inside = std::partition_point(outermost_.begin(), outermost_.end(),
                                             [&](const auto& each) { return each.first < start; });
    if (inside != outermost_.begin() && std::prev(inside)->second > start) return false;
    outermost_.erase(inside, outermost_.end());
    outermost_.emplace_back(start, end);
    if (outermost_.size() > kRemembered) outermost_.pop_front();
    return true;
  }

 private:
  static constexpr std::size_t kRemembered = 4096;

  std::uint32_t tid_;
  std::deque<std::pair<std::uint64_t, std::uint64_t>> outermost_;
};

std::string TrackName(const Sample& sample) {
  const CounterInfo& counter = sample.counter;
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

class TraceEventWriter final : public ProfileWriter {
 public:
  explicit TraceEventWriter(std::ostream& out) : out_(out) {
    out_ << R"({"displayTimeUnit":"ns","traceEvents":[)";
  }

  bool WantsSlices() const override { return true; }

  void OnProcess(std::uint32_t pid, std::string_view name) override {
    if (!name.empty()) Name("process_name", pid, 0, name);
  }

  void OnSlice(std::uint32_t pid, const Slice& slice) override {
    Track& track = TrackOf(pid, slice.start.thread);
    if (!slice.end) {
      Open('i', fmt::format("{}: {}", slice.name, slice.event), pid, track.tid());
      line_ += R"(,"s":"t")";
      return CloseSlice(slice, slice.start.time);
    }
    // A network lives beside the work of the thread that loaded it.
    if (slice.start.thread == slice.end->thread && slice.type != "network" &&
        track.Admit(slice.start.time, slice.end->time)) {
      Open('X', slice.name, pid, track.tid());
      Time("dur", slice.end->time - slice.start.time);
      return CloseSlice(slice, slice.start.time);
    }
    ++async_slices_;
    for (const auto& [phase, moment] : {std::pair('b', slice.start), std::pair('e', *slice.end)}) {
      Open(phase, slice.name, pid, TrackOf(pid, moment.thread).tid());
      fmt::format_to(std::back_inserter(line_), R"(,"id2":{{"local":"{:#x}"}})", async_slices_);
      CloseSlice(slice, moment.time);
    }
  }

  void OnSample(std::uint32_t pid, const Sample& sample) override {
    Open('C', TrackName(sample), pid, 0);
    Time("ts", sample.time);
    line_ += fmt::format(FMT_COMPILE(R"(,"args":{{"value":{})"), sample.scaled());
    Close();
  }

  void Finish() override { out_ << "\n]}\n"; }

 private:
  Track& TrackOf(std::uint32_t pid, std::uint64_t thread) {
    const bool fits = thread != 0 && thread < kFirstStandIn;
    const auto tid = static_cast<std::uint32_t>(fits ? thread : kFirstStandIn + tracks_.size());
    const auto [entry, is_new] = tracks_.try_emplace({pid, thread}, tid);
    if (is_new && !fits) Name("thread_name", pid, tid, fmt::format("thread {:#x}", thread));
    return entry->second;
  }

  void Name(const char* what, std::uint32_t pid, std::uint32_t tid, std::string_view name) {
    Open('M', what, pid, tid);
    line_ += R"(,"args":{"name":)" + trace::JsonString(name);
    Close();
  }

  void Open(char phase, std::string_view name, std::uint32_t pid, std::uint32_t tid) {
    line_ +=
        fmt::format(FMT_COMPILE(R"({{"ph":"{}","pid":{},"tid":{})"), phase, pid & kIdMask, tid);
    Text("name", name);
  }

  void Text(const char* key, std::string_view text) {
    line_.append(",\"").append(key).append("\":").append(trace::JsonString(text));
  }

  // In microseconds, with no rounding.
  void Time(const char* key, std::uint64_t ns) {
    line_ += fmt::format(FMT_COMPILE(R"(,"{}":{}.{:03})"), key, ns / 1000, ns % 1000);
  }

  void CloseSlice(const Slice& slice, std::uint64_t time) {
    Time("ts", time);
    Text("cat", slice.type.empty() ? "entity" : slice.type);
    line_ += fmt::format(FMT_COMPILE(R"(,"args":{{"guid":"{:#x}")"), slice.entity);
    if (!slice.backend.empty()) Text("backend", slice.backend);
    if (!slice.run_of.empty()) Text("execution_of", slice.run_of);
    if (slice.doubtful_name)
      Text("doubt", "Several layers claim this workload. This is the first.");
    Close();
  }

  void Close() {
    out_ << line_.append("}}");
    line_ = ",\n";
  }

  std::ostream& out_;
  std::string line_ = "\n";
  std::map<std::pair<std::uint32_t, std::uint64_t>, Track> tracks_;
  std::uint64_t async_slices_ = 0;
};

}  // namespace

std::unique_ptr<ProfileWriter> MakeTraceEventWriter(std::ostream& out) {
  return std::make_unique<TraceEventWriter>(out);
}

}  // namespace pipecheck::reports
