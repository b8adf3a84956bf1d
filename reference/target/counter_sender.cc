#include "reference/target/counter_sender.h"

#include <algorithm>
#include <array>
#include <new>

namespace pipecheck::target {

void CounterSender::SendDirectory() {
  outbox_.Add(registry_.directory());
  if (sent_revision_ != registry_.revision() && !registry_.entries().empty()) {
    ++directories_sent_;
    ++unanswered_;
  }
  sent_revision_ = registry_.revision();
}

bool CounterSender::answered() const {
  if (registry_.entries().empty()) return true;
  // A selection does not name its directory, and may have crossed the latest on its way.
  const auto newest = static_cast<Uid>(registry_.entries().size() - 1);
  return !directory_changed() && (unanswered_ == 0 || periodic_.Has(newest));
}

void CounterSender::Select(const PeriodicSelection& request, TimePoint now) {
  if (directory_changed()) SendDirectory();
  PeriodicSelection echo{.uids = periodic_.Valid(request.uids)};
  if (request.period.count() != 0) echo.period = std::max(request.period, min_period_);
  SetPeriodic(echo.Stops() ? PeriodicSelection{} : echo, now);
  if (!echo.Stops() && unanswered_ != 0) --unanswered_;
  outbox_.Add(echo);
}

void CounterSender::Select(const JobSelection& request) {
  if (directory_changed()) SendDirectory();
  const JobSelection echo{
      .object_id = request.object_id, .uids = job_.Valid(request.uids), .empty = request.empty};
  SetJob(echo);
  outbox_.Add(echo);
}

void CounterSender::Reset() {
  SetPeriodic({}, {});
  SetJob({});
  sent_revision_ = unanswered_ = 0;
}

bool CounterSender::CaptureIfDue(TimePoint now) {
  if (!next_capture_ || now < *next_capture_) return false;
  *next_capture_ += ((now - *next_capture_) / period_ + 1) * period_;
  Capture(PacketType::kPeriodicCapture, std::array{TimestampOf(now)}, periodic_, own_uids_);
  return true;
}

bool CounterSender::CaptureChanges(TimePoint now) {
  // A sample holds 32 bits of a delta. Another thread may go on counting, so this has to end.
  constexpr int kMostSamples = 1024;
  const auto changed = [&](Uid uid) { return periodic_.HasChanged(uid); };
  const auto full = [](const CounterValue& value) { return value.value == UINT32_MAX; };
  for (int samples = 0; samples < kMostSamples && std::ranges::any_of(own_uids_, changed);
       ++samples) {
    if (!Capture(PacketType::kPeriodicCapture, std::array{TimestampOf(now)}, periodic_, own_uids_))
      return false;
    if (std::ranges::none_of(values_, full)) break;
  }
  return true;
}

std::vector<BackendCounterId> CounterSender::SelectedIds(std::size_t backend) const {
  std::vector<BackendCounterId> ids;
  for (const Uid uid : periodic_.uids()) {
    const auto& key = registry_.entries()[uid].key;
    if (key && key->backend == backend) ids.push_back(key->id);
  }
  return ids;
}

void CounterSender::CaptureBackend(std::size_t backend, const BackendSample& sample) {
  std::vector<Uid> uids;
  for (const BackendValue& reported : sample.values) {
    const std::optional<Uid> uid = registry_.Find({backend, reported.id});
    if (!uid || !periodic_.Has(*uid)) continue;
    const CounterRegistry::Entry& entry = registry_.entries()[*uid];
    entry.cell->value = reported.value + (entry.delta ? entry.cell->value.load() : 0);
    uids.push_back(*uid);
  }
  Capture(PacketType::kPeriodicCapture, std::array{TimestampOf(sample.time)}, periodic_,
          periodic_.Valid(uids));
}

void CounterSender::CaptureJob(JobPhase phase, std::uint64_t object_id, TimePoint now) {
  if (job_object_ != object_id) return;
  Capture(phase == JobPhase::kBefore ? PacketType::kPreJobCapture : PacketType::kPostJobCapture,
          std::array{TimestampOf(now), object_id}, job_, job_.uids());
}

void CounterSender::SetPeriodic(const PeriodicSelection& selection, TimePoint now) {
  periodic_.Replace(selection.uids);
  own_uids_ = selection.uids;
  std::erase_if(own_uids_, [&](Uid uid) { return registry_.entries()[uid].key.has_value(); });
  period_ = selection.period;
  next_capture_ = selection.Stops() ? std::nullopt : std::optional(now);
  ++selection_serial_;
}

std::uint64_t CounterSender::TimestampOf(TimePoint time) {
  clock_.Adjust();
  return ToTimestamp(clock_.FromProgram(time));
}

void CounterSender::SetJob(const JobSelection& selection) {
  job_.Replace(selection.uids);
  job_object_ = selection.uids.empty() ? std::nullopt : std::optional(selection.object_id);
  ++selection_serial_;
}

bool CounterSender::Capture(PacketType type, std::span<const std::uint64_t> head,
                            Selection& selection, const std::vector<Uid>& uids) {
  if (uids.empty()) return true;
  bool fits = has_room();
  try {
    // A sample takes its delta from the counter, so nothing may fail after that.
    constexpr std::size_t kMostPerValue = 8;
    values_.resize(uids.size());
    if (fits) outbox_.Reserve(kHeaderSize + head.size_bytes() + kMostPerValue * uids.size());
  } catch (const std::bad_alloc&) {
    fits = false;
  }
  if (!fits) {
    ++dropped_;
    return false;
  }
  std::transform(uids.begin(), uids.end(), values_.begin(),
                 [&](Uid uid) { return selection.Sample(uid); });
  outbox_.AddCapture(type, head, values_);
  return true;
}

}  // namespace pipecheck::target
