#include "recording/export/exporter.h"

#include <cmath>
#include <optional>

#include <fmt/format.h>

#include "pipecheck/wire/decoder.h"
#include "recording/export/slicer.h"

namespace pipecheck::reports {
namespace {

using Counters = std::map<Uid, CounterInfo>;  // By last uid.

template <typename Record>
std::map<Uid, std::string> NamesByUid(const std::vector<Record>& records) {
  std::map<Uid, std::string> names;
  for (const Record& record : records) names.emplace(record.uid, ExportText(record.name));
  names[0] = "";
  return names;
}

Counters CountersOf(const CounterDirectory& directory) {
  auto devices = NamesByUid(directory.devices);
  auto sets = NamesByUid(directory.sets);
  Counters counters;
  for (const CategoryRecord& category : directory.categories) {
    for (CounterRecord record : category.counters) {
      record.name = ExportText(record.name);
      record.units = ExportText(record.units);
      counters.emplace(record.last_uid, CounterInfo{record, ExportText(category.name),
                                                    devices[record.device], sets[record.set]});
    }
  }
  return counters;
}

}  // namespace

class Exporter::Stream {
 public:
  Stream(ProfileWriter& writer, ExportTotals& totals) : writer_(writer), totals_(totals) {}

  void Feed(ByteView bytes) {
    framer_.Feed(bytes);
    while (const auto frame = framer_.Next()) {
      ++totals_.packets;
      defects_.clear();
      if (!Read(*frame)) ++totals_.lost_packets;
    }
  }

  void Finish() {
    EndSession();
    totals_.cut_off = totals_.cut_off || framer_.refusal() || framer_.Unfinished();
  }

 private:
  bool Read(const Frame& frame) {
    if (frame.type == PacketType::kTimelineMessages) {
      if (!writer_.WantsSlices()) return true;
      if (!slicer_) slicer_.emplace([this](const Slice& slice) { OnSlice(slice); });
      return decoder_.VisitMessages(frame, *slicer_, defects_);
    }
    Packet packet = decoder_.Decode(frame, defects_);
    if (auto* metadata = std::get_if<Metadata>(&packet); metadata && *metadata != metadata_) {
      EndSession();
      metadata_ = std::move(*metadata);
      writer_.OnProcess(
          metadata_.pid,
          ExportText(metadata_.process_name.empty() ? metadata_.info : metadata_.process_name));
    } else if (const auto* directory = std::get_if<CounterDirectory>(&packet)) {
      counters_ = CountersOf(*directory);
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
      ++totals_.samples;
      writer_.OnSample(metadata_.pid, {found->second, pair, time, job});
    }
  }

  void OnSlice(const Slice& slice) {
    ++(slice.end ? totals_.slices : totals_.events);
    if (slice.doubtful_name) ++totals_.doubtful_slices;
    writer_.OnSlice(metadata_.pid, slice);
  }

  void EndSession() {
    counters_.clear();
    if (!slicer_) return;
    slicer_->Finish();
    totals_.lost_events += slicer_->lost_events();
    slicer_.reset();
  }

  ProfileWriter& writer_;
  ExportTotals& totals_;
  Framer framer_;
  Decoder decoder_{Side::kTarget};
  Defects defects_;
  Metadata metadata_;
  Counters counters_;
  std::optional<Slicer> slicer_;
};

Exporter::Exporter(ProfileWriter& writer) : writer_(writer) {}
Exporter::~Exporter() = default;

void Exporter::Feed(const trace::Piece& piece) {
  if (piece.sender != Side::kTarget) return;
  std::unique_ptr<Stream>& stream = streams_[piece.connection];
  if (!stream) stream = std::make_unique<Stream>(writer_, totals_);
  if (!piece.bytes.empty()) return stream->Feed(piece.bytes);
  stream->Finish();
  streams_.erase(piece.connection);
}

ExportTotals Exporter::Finish() {
  for (const auto& [connection, stream] : streams_) stream->Finish();
  streams_.clear();
  writer_.Finish();
  return totals_;
}

std::vector<std::string> ExportTotals::Caveats() const {
  std::vector<std::string> caveats;
  const auto add = [&](std::uint64_t count, const char* what) {
    if (count > 0) caveats.push_back(fmt::format("{}: {}.", what, count));
  };
  add(doubtful_slices, "Slices named after the first of several layers that claim their workload");
  add(lost_events, "Events left out, since they are linked to but not declared");
  add(lost_samples, "Samples left out, since their counter is not declared or has no finite scale");
  add(lost_packets, "Packets that could not be read whole (`pipecheck lint` says why)");
  if (cut_off)
    caveats.emplace_back("The trace breaks off inside a packet. All before it is exported.");
  return caveats;
}

}  // namespace pipecheck::reports
