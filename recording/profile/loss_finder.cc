#include "recording/profile/loss_finder.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "reference/wire/loss_report.h"

namespace pipecheck::recording {
namespace {

// An inference may be under way when the timeline is switched on or off. It counts as lost only if
// it is further from that than this many times its network's longest.
constexpr std::uint64_t kLongestRunsToEdge = 10;
constexpr std::size_t kMostHalves = 65536;
constexpr std::size_t kMostEdges = 65536;

}  // namespace

LossFinder::LossFinder(const Session& session, Slicer* slicer,
                       std::function<void(const Loss&)> on_report)
    : slicer_(slicer), on_report_(std::move(on_report)) {
  if (session.is_armnn()) armnn_.emplace();
}

bool LossFinder::Wants(const Frame& frame) const {
  return slicer_ != nullptr || armnn_ || frame.bytes.size() <= wire::kMaxLossReportSize;
}

void LossFinder::OnLabel(const LabelView& label, MessagePlace place) {
  using enum Loss::Kind;
  if (const std::optional<wire::LossReport> report = wire::ReadLossReport(label.text)) {
    armnn_.reset();  // Its losses need not be guessed at.
    for (const auto& [kind, amount] :
         {std::pair(kRecords, report->records), std::pair(kPackets, report->packets),
          std::pair(kCaptures, report->captures)}) {
      if (amount > 0) on_report_({kind, amount, report->from, std::max(report->from, report->to)});
    }
  }
  if (armnn_) armnn_->OnLabel(label);
  if (slicer_ != nullptr) slicer_->OnLabel(label, place);
}

void LossFinder::OnEntity(const Entity& entity, MessagePlace /*place*/) {
  if (armnn_) armnn_->OnEntity(entity);
}

void LossFinder::OnEventClass(const EventClass& event_class, MessagePlace place) {
  if (slicer_ != nullptr) slicer_->OnEventClass(event_class, place);
}

void LossFinder::OnRelationship(const Relationship& link, MessagePlace place) {
  if (armnn_) armnn_->OnRelationship(link);
  if (slicer_ != nullptr) slicer_->OnRelationship(link, place);
}

void LossFinder::OnEvent(const Event& event, MessagePlace place) {
  if (!in_stretch_ && edges_.size() < kMostEdges) edges_.insert(event.timestamp);
  in_stretch_ = true;
  latest_time_ = std::max(latest_time_, event.timestamp);
  if (armnn_) armnn_->OnEvent(event);
  if (slicer_ != nullptr) slicer_->OnEvent(event, place);
}

void LossFinder::OnPacket(const Packet& packet) {
  if (armnn_) armnn_->OnPacket(packet);
  if (!std::holds_alternative<TimelineDirectory>(packet)) return;
  if (in_stretch_ && edges_.size() < kMostEdges) edges_.insert(latest_time_);
  in_stretch_ = false;
}

void LossFinder::OnSlice(const Slice& slice) {
  if (slice.kind != Slice::Kind::kInference) return;
  NetworkRuns& network = networks_[{slice.network->index, slice.load}];
  const std::uint64_t time = slice.start.time;
  const bool is_start = slice.event == TextOf(Word::kStartOfLife);
  if (slice.end) {
    network.longest = std::max(network.longest, slice.end->time - time);
    network.first_start = std::min(network.first_start, time);
    network.last_start = std::max(network.last_start, time);
  } else if ((is_start || slice.event == TextOf(Word::kEndOfLife)) && halves_ < kMostHalves) {
    network.halves.push_back({time, is_start});
    ++halves_;
  }
}

bool LossFinder::IsLost(const Half& half, const NetworkRuns& network) const {
  std::uint64_t to_edge = 0;
  if (half.is_start && network.last_start > half.time) {
    const auto edge = edges_.lower_bound(half.time);
    to_edge = (edge != edges_.end() ? *edge : latest_time_) - half.time;
  } else if (!half.is_start && network.first_start < half.time) {
    const auto after = edges_.upper_bound(half.time);
    to_edge = after != edges_.begin() ? half.time - *std::prev(after) : 0;
  }
  return to_edge / kLongestRunsToEdge > network.longest;
}

std::vector<Loss> LossFinder::Infer() const {
  std::vector<Loss> losses = armnn_ ? armnn_->Find() : std::vector<Loss>{};
  for (const auto& [key, network] : networks_) {
    for (const Half& half : network.halves) {
      if (IsLost(half, network))
        losses.push_back({Loss::Kind::kUnfinishedRuns, 1, half.time, half.time});
    }
  }
  return losses;
}

}  // namespace pipecheck::recording
