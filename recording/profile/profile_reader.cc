#include "recording/profile/profile_reader.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include <fmt/format.h>

#include "recording/profile/loss_finder.h"
#include "recording/profile/slicer.h"
#include "reference/wire/decoder.h"

namespace pipecheck::recording {
namespace {

// What a driver gives before its clock is set. A trace does not start there.
constexpr std::uint64_t kNoTime = 0;

template <typename Record>
std::map<Uid, std::string> NamesByUid(const std::vector<Record>& records) {
  std::map<Uid, std::string> names;
  for (const Record& record : records) names.emplace(record.uid, ProfileText(record.name));
  names[0] = "";
  return names;
}

NamedCounters CountersOf(const CounterDirectory& directory) {
  auto devices = NamesByUid(directory.devices);
  auto sets = NamesByUid(directory.sets);
  NamedCounters counters;
  for (const CategoryRecord& category : directory.categories) {
    for (CounterRecord record : category.counters) {
      record.name = ProfileText(record.name);
      record.description = ProfileText(record.description);
      record.units = ProfileText(record.units);
      counters.emplace(record.last_uid, NamedCounter{record, ProfileText(category.name),
                                                     devices[record.device], sets[record.set]});
    }
  }
  return counters;
}

}  // namespace

class ProfileReader::Stream {
 public:
  explicit Stream(ProfileReader& reader)
      : reader_(reader), writer_(reader.writer_), totals_(reader.totals_) {}

  void Feed(ByteView bytes) {
    framer_.Feed(bytes);
    while (const auto frame = framer_.Next()) {
      ++totals_.packets;
      defects_.clear();
      if (Read(*frame)) continue;
      ++totals_.lost_packets;
      OnLoss({Loss::Kind::kUnreadablePackets});
    }
  }

  void CatchUp(Losses& losses) {
    if (slicer_) slicer_->CatchUp();
    if (!finder_) return;
    for (const Loss& loss : finder_->Infer()) losses.Add(loss);
  }

  void Finish() {
    if (finder_ && (framer_.refusal() || framer_.Unfinished())) OnLoss({Loss::Kind::kCut});
    EndSession();
    if (const auto& refusal = framer_.refusal()) {
      totals_.refusal = ProfileText("Expected " + refusal->expected + ". " + refusal->actual);
    } else if (framer_.Unfinished()) {
      totals_.cut_off = true;
    }
  }

 private:
  bool Read(const Frame& frame) {
    if (frame.type == PacketType::kTimelineMessages) {
      if (!finder_) BeginSession();
      if (!finder_->Wants(frame)) return true;
      return decoder_.VisitMessages(frame, *finder_, defects_) || !slicer_;
    }
    Packet packet = decoder_.Decode(frame, defects_);
    if (auto* metadata = std::get_if<Metadata>(&packet); metadata && *metadata != metadata_) {
      EndSession();
      metadata_ = std::move(*metadata);
      BeginSession();
    }
    if (!finder_) BeginSession();
    finder_->OnPacket(packet);
    if (const auto* directory = std::get_if<CounterDirectory>(&packet)) {
      counters_ = CountersOf(*directory);
      writer_.OnCounters(session_, counters_);
    } else if (const auto* capture = std::get_if<PeriodicCapture>(&packet)) {
      OnValues(capture->values, capture->timestamp, nullptr);
    } else if (const auto* job = std::get_if<JobCapture>(&packet)) {
      OnValues(job->values, job->timestamp, job);
    }
    return !std::holds_alternative<RawPacket>(packet);
  }

  void OnValues(const std::vector<CounterValue>& values, std::uint64_t time,
                const JobCapture* job) {
    for (const CounterValue& pair : values) {
      const auto found = counters_.lower_bound(pair.uid);
      if (found == counters_.end() || found->second.record.first_uid > pair.uid ||
          !std::isfinite(pair.value * found->second.record.multiplier)) {
        ++totals_.lost_samples;
        continue;
      }
      if (time != kNoTime) start_ = std::min(start_, time);
      if (!reader_.Wants(time, time)) continue;
      ++totals_.samples;
      writer_.OnSample(session_, {found->second, pair, time, job});
    }
  }

  void OnLoss(const Loss& loss) {
    totals_.losses.Add(loss);
    const TimeSpan& wanted = reader_.wanted_;
    if (loss.to != 0 && (loss.from > wanted.last || loss.to < wanted.first)) return;
    if (loss.of_counters()) ++totals_.counter_losses;
    writer_.OnLoss(session_, loss);
  }

  void OnSlice(const Slice& slice) {
    finder_->OnSlice(slice);
    if (slice.end_time() != kNoTime) start_ = std::min(start_, slice.start.time);
    if (!reader_.Wants(slice.start.time, slice.end_time())) return;
    ++(slice.end ? totals_.slices : totals_.events);
    if (slice.end && slice.kind == Slice::Kind::kWorkloadExecution) ++totals_.executions;
    if (slice.event == kUntimedEvent) ++totals_.untimed_inferences;
    if (slice.doubtful_name) ++totals_.doubtful_slices;
    writer_.OnSlice(session_, slice);
  }

  void BeginSession() {
    session_ = {.index = reader_.sessions_++, .trace = reader_.traces_};
    start_ = TimeSpan().first;
    if (metadata_) {
      session_.has_metadata = true;
      session_.pid = metadata_->pid;
      session_.process = ProfileText(metadata_->process_name);
      session_.info = ProfileText(metadata_->info);
      session_.software = ProfileText(metadata_->software_version);
    }
    if (writer_.WantsSlices())
      slicer_ = std::make_unique<Slicer>(session_, [this](const Slice& slice) { OnSlice(slice); });
    finder_ = std::make_unique<LossFinder>(session_, slicer_.get(),
                                           [this](const Loss& loss) { OnLoss(loss); });
    writer_.OnSession(session_);
  }

  void EndSession() {
    counters_.clear();
    if (!finder_) return;
    if (slicer_) {
      slicer_->Finish();
      totals_.lost_events += slicer_->lost_events();
      totals_.lost_properties += slicer_->lost_properties();
    }
    for (const Loss& loss : finder_->Infer()) OnLoss(loss);
    writer_.OnSessionEnd(session_, start_);
    finder_.reset();
    slicer_.reset();
  }

  ProfileReader& reader_;
  ProfileWriter& writer_;
  ProfileTotals& totals_;
  Framer framer_;
  Decoder decoder_{Side::kTarget};
  Defects defects_;
  std::optional<Metadata> metadata_;
  Session session_;
  std::uint64_t start_ = 0;
  NamedCounters counters_;
  std::unique_ptr<Slicer> slicer_;
  std::unique_ptr<LossFinder> finder_;  // Null between sessions.
};

ProfileReader::ProfileReader(ProfileWriter& writer) : writer_(writer) {}
ProfileReader::~ProfileReader() = default;

void ProfileReader::Feed(const trace::Piece& piece) {
  if (piece.sender != Side::kTarget) return;
  std::unique_ptr<Stream>& stream = streams_[piece.connection];
  if (!stream) stream = std::make_unique<Stream>(*this);
  if (!piece.bytes.empty()) return stream->Feed(piece.bytes);
  stream->Finish();
  streams_.erase(piece.connection);
}

bool ProfileReader::Wants(std::uint64_t start, std::uint64_t end) {
  if (end != kNoTime)
    totals_.times = {std::min(totals_.times.first, start), std::max(totals_.times.last, end)};
  return start <= wanted_.last && end >= wanted_.first;
}

Losses ProfileReader::CatchUp() {
  Losses losses = totals_.losses;
  for (const auto& [connection, stream] : streams_) stream->CatchUp(losses);
  return losses;
}

void ProfileReader::EndTrace() {
  for (const auto& [connection, stream] : streams_) stream->Finish();
  streams_.clear();
  ++traces_;
}

ProfileTotals ProfileReader::Finish() {
  EndTrace();
  writer_.Finish();
  return totals_;
}

std::vector<std::string> ProfileTotals::Caveats() const {
  std::vector<std::string> caveats;
  const auto add = [&](std::uint64_t count, const char* what) {
    if (count > 0) caveats.push_back(fmt::format("{}: {}.", what, count));
  };
  if (untimed_inferences > 0) {
    caveats.push_back(fmt::format(
        "Inferences whose time is unknown: {}. Arm NN's asynchronous API ends an inference before "
        "its workloads run, and the trace lacks some or all of those. Arm NN sends them whole only "
        "with the preload library.",
        untimed_inferences));
  }
  add(doubtful_slices, "Slices named after the first of several layers that claim their workload");
  add(lost_events, "Events left out, since they are linked to but not declared");
  add(lost_properties, "Properties left out, since their entity has too many");
  add(lost_samples, "Samples left out, since their counter is not declared or has no finite scale");
  add(lost_packets, "Packets that could not be read whole (`pipecheck lint` says why)");
  if (cut_off)
    caveats.emplace_back("The trace breaks off inside a packet. All before it was read.");
  if (!refusal.empty())
    caveats.push_back("A stream breaks off at a bad header. All before it was read. " + refusal);
  return caveats;
}

}  // namespace pipecheck::recording
