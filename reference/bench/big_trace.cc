#include "reference/bench/big_trace.h"

#include <algorithm>
#include <fstream>
#include <utility>

#include "reference/bench/workloads.h"
#include "reference/wire/encoder.h"

namespace pipecheck::bench {
namespace {

// One to one, and without a pattern.
Guid Scatter(std::uint64_t number) {
  number *= 0xff51afd7ed558ccd;
  number = (number ^ number >> 33) * 0xc4ceb9fe1a85ec53;
  return number ^ number >> 33;
}

// These share a bucket in a table whose size is a power of 2, and in a std::unordered_map of
// libstdc++ with about 100,000 entries.
Guid Collide(std::uint64_t number) { return number * 172'933 << 20; }

class TraceFile {
 public:
  TraceFile(const std::string& path, std::uint64_t size)
      : out_(path, std::ios::binary), size_(size) {
    Add(Metadata{.max_data_length = kMaxBodySize, .versions = FullVersionTable()});
  }

  std::uint64_t size() const { return size_; }
  bool full() const { return written_ >= size_; }

  void Add(const Packet& packet) {
    bytes_.clear();
    encoder_.Append(packet, bytes_);
    Require(out_.write(reinterpret_cast<const char*>(bytes_.data()), std::ssize(bytes_)).good(),
            "there is room for the trace");
    written_ += bytes_.size();
  }

 private:
  std::ofstream out_;
  std::uint64_t size_;
  std::uint64_t written_ = 0;
  Encoder encoder_;
  Bytes bytes_;
};

// Inferences as Arm NN reports them: one to a packet, with scattered GUIDs for the labels, and with
// new workloads for the input and the output each time.
class InferenceWriter {
 public:
  explicit InferenceWriter(const TraceKind& kind) : guid_(kind.guid) {}

  std::uint64_t Fill(TraceFile& file) {
    file.Add(CounterDirectory{});
    file.Add(StandardTimelineDirectory());
    const Guid network = AddEntity(AddLabel("network"));
    const Guid layer_type = AddLabel("layer");
    std::vector<Guid> layers, workloads;
    for (std::size_t i = 0; std::cmp_less(i, kLayers + 2); ++i) {
      layers.push_back(AddEntity(layer_type));
      Link(RelationshipType::kLabel, layers[i], AddLabel("layer " + std::to_string(i)), name_);
      Link(RelationshipType::kRetention, network, layers[i], child_);
      workloads.push_back(AddWorkload(layers[i]));
    }
    const Guid inference_type = AddLabel("inference");
    const Guid run_type = AddLabel("workload_execution");
    while (!file.full()) {
      const Guid inference = Begin(inference_type, network);
      for (const Guid workload : workloads) {
        const Guid run = Begin(run_type, workload);
        Link(RelationshipType::kRetention, inference, run, child_);
        AddEvent(run, end_);
      }
      AddEvent(inference, end_);
      file.Add(packet_);
      messages_.clear();
      workloads.front() = AddWorkload(layers.front());
      workloads.back() = AddWorkload(layers.back());
    }
    return count_ + names_;
  }

 private:
  template <typename Message>
  Guid Add(Message message) {
    messages_.emplace_back(message);
    return message.guid;
  }
  Guid NewGuid() { return guid_(++count_); }
  Guid NewName() { return Scatter(-++names_); }
  Guid AddLabel(const std::string& text) { return Add(Label{NewName(), text}); }
  Guid AddClass(const char* text) { return Add(EventClass{NewName(), AddLabel(text)}); }
  void Link(RelationshipType type, Guid head, Guid tail, Guid attribute) {
    Add(Relationship{type, NewGuid(), head, tail, attribute});
  }
  Guid AddEntity(Guid type) {
    const Guid entity = Add(Entity{NewGuid()});
    Link(RelationshipType::kLabel, entity, type, type_);
    return entity;
  }
  Guid AddWorkload(Guid layer) {
    const Guid workload = AddEntity(workload_type_);
    Link(RelationshipType::kLabel, workload, Add(Label{backend_, "CpuRef"}), backend_id_);
    Link(RelationshipType::kRetention, layer, workload, child_);
    return workload;
  }
  void AddEvent(Guid entity, Guid event_class) {
    time_ += 1000 + Scatter(count_) % 4000;
    Link(RelationshipType::kExecution, entity, Add(Event{time_, 1, NewGuid()}), event_class);
  }
  Guid Begin(Guid type, Guid execution_of) {
    const Guid entity = AddEntity(type);
    Link(RelationshipType::kRetention, execution_of, entity, execution_of_);
    AddEvent(entity, start_);
    return entity;
  }

  Guid (*guid_)(std::uint64_t);
  std::uint64_t count_ = 0;
  std::uint64_t names_ = 0;
  std::uint64_t time_ = 1'000'000'000;
  Packet packet_ = TimelineMessages{};
  std::vector<TimelineMessage>& messages_ = std::get<TimelineMessages>(packet_).messages;
  Guid type_ = AddLabel("type");
  Guid name_ = AddLabel("name");
  Guid backend_id_ = AddLabel("backendId");
  Guid backend_ = AddLabel("CpuRef");
  Guid workload_type_ = AddLabel("workload");
  Guid child_ = AddLabel("child");
  Guid execution_of_ = AddLabel("execution_of");
  Guid start_ = AddClass("start_of_life");
  Guid end_ = AddClass("end_of_life");
};

void WriteCaptures(TraceFile& file) {
  constexpr Uid kCounters = 6;
  CounterDirectory directory{.categories = {{"NPU"}}};
  PeriodicSelection echo{std::chrono::milliseconds(10)};
  Packet packet = PeriodicCapture{};
  auto& capture = std::get<PeriodicCapture>(packet);
  for (Uid uid = 0; uid < kCounters; ++uid) {
    directory.categories[0].counters.push_back(
        {.first_uid = uid, .last_uid = uid, .name = std::to_string(uid), .description = "Jobs"});
    echo.uids.push_back(uid);
    capture.values.push_back({uid, 1000U + uid});
  }
  file.Add(directory);
  file.Add(echo);
  while (!file.full()) {
    capture.timestamp += 10'000'000;
    file.Add(packet);
  }
}

// A hundred directories, in each of which all pointers lead to one device with a long name. Both
// the pointers and the name grow with the file.
void WriteSharedRecords(TraceFile& file) {
  const auto name_size = static_cast<std::uint32_t>(file.size() / 100) & ~3U;
  const std::uint32_t pointers = std::min(name_size / 32, 0xffffU);
  Bytes body;
  const auto add = [&](std::uint32_t word) { Append(body, word, kNativeOrder); };
  for (const std::uint32_t word : {pointers << 16, 24U, 0U, 0U, 0U, 0U}) add(word);
  for (std::uint32_t done = 0; done < pointers; ++done) add(4 * pointers);
  for (const std::uint32_t word : {1U << 16 | 1U, 8U, name_size}) add(word);
  body.resize(body.size() + name_size - 1, 'x');
  body.push_back(0);
  const Packet packet = RawPacket{PacketType::kCounterDirectory, std::move(body)};
  while (!file.full()) file.Add(packet);
}

}  // namespace

const std::vector<TraceKind>& TraceKinds() {
  using enum TraceKind::Content;
  static const std::vector<TraceKind> kKinds = {
      {"counted GUIDs", kInferences, [](std::uint64_t number) { return number; }, 8},
      {"GUIDs counted from 2^40", kInferences,
       [](std::uint64_t number) { return (Guid{1} << 40) + number; }, 8},
      {"scattered GUIDs", kInferences, Scatter, 32, 3},
      {"colliding GUIDs", kInferences, Collide, 32, 3},
      {"captures", kCaptures},
      {"pointers to one record", kSharedRecords}};
  return kKinds;
}

const TraceKind& TraceKindNamed(std::string_view name) {
  const auto found = std::ranges::find(TraceKinds(), name, &TraceKind::name);
  Require(found != TraceKinds().end(), "there is such a kind of trace");
  return *found;
}

std::uint64_t WriteTrace(const TraceKind& kind, std::uint64_t size, const std::string& path) {
  TraceFile file(path, size);
  if (kind.content == TraceKind::Content::kInferences) return InferenceWriter(kind).Fill(file);
  kind.content == TraceKind::Content::kCaptures ? WriteCaptures(file) : WriteSharedRecords(file);
  return 0;
}

}  // namespace pipecheck::bench
