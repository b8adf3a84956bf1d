#include "conformance/model/fake_target.h"

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>
#include <utility>

#include "conformance/monitor/declared_counters.h"
#include "conformance/walk/sample_target.h"

namespace pipecheck::conformance {

FakeTarget::FakeTarget(const Manner& manner, std::uint64_t now)
    : manner_(manner), began_(now + static_cast<std::uint64_t>(manner.ahead.count())) {}

// A linear congruential generator. Thousands of targets can't each afford a Dice.
std::uint32_t FakeTarget::Next() { return state_ = state_ * 1664525 + 1013904223; }

Bytes FakeTarget::Prepare(const Bytes& packet) {
  Bytes bytes = packet;
  framer_.Feed(packet);
  while (const std::optional<Frame> frame = framer_.Next()) {
    Defects unwanted;
    Packet decoded = decoder_.Decode(*frame, unwanted);
    if (const auto* metadata = std::get_if<Metadata>(&decoded)) {
      if (metadata_.versions.empty()) encoder_ = Encoder(frame->order);
      metadata_ = *metadata;
    } else if (const auto* directory = std::get_if<CounterDirectory>(&decoded)) {
      Declare(*directory, packet);
    } else if (auto* timeline = std::get_if<TimelineMessages>(&decoded)) {
      for (TimelineMessage& message : timeline->messages) {
        if (auto* event = std::get_if<Event>(&message)) event->timestamp += began_;
      }
      bytes = encoder_.Encode(decoded);
    } else if (frame->type == PacketType::kTimelineDirectory) {
      encoder_.Encode(decoded);  // For the messages that follow it.
    }
    if (FamilyOf(frame->type) != 1) continue;
    timeline_.push_back(bytes);
    if (!timeline_on_) bytes.clear();
  }
  return bytes;
}

void FakeTarget::Declare(const CounterDirectory& directory, const Bytes& bytes) {
  directory_ = directory;
  directory_bytes_ = bytes;
  uids_ = directory.Uids();
  for (const Uid uid : uids_) ever_declared_[uid] = true;
  const auto withdrawn = [&](Uid uid) { return !std::ranges::binary_search(uids_, uid); };
  std::erase_if(selection_.uids, withdrawn);
  std::erase_if(job_.uids, withdrawn);
}

Bytes FakeTarget::Probe(Uid& uid) {
  for (uid = 0; uid < UINT16_MAX && ever_declared_[uid];) ++uid;
  if (ever_declared_[uid]) return {};
  const CounterDirectory directory = ProbeDirectory(uid);
  Declare(directory, encoder_.Encode(directory));
  return directory_bytes_;
}

void FakeTarget::OnCommand(const Packet& command, std::size_t size) {
  constexpr std::size_t kMostCommands = 10'000;
  waiting_bytes_ += size;
  if (commands_.size() == kMostCommands || waiting_bytes_ > 2 * kMaxBodySize)
    throw std::length_error("over 10,000 commands or 32 MiB wait for an answer");
  if (!std::holds_alternative<Acknowledgement>(command)) commands_.push_back(command);
}

std::vector<Uid> FakeTarget::Echoed(std::vector<Uid> asked) {
  asked = AsSet(std::move(asked));
  std::erase_if(asked, [&](Uid uid) { return !std::ranges::binary_search(uids_, uid); });
  if (manner_.seed % 3 == 1) std::ranges::reverse(asked);
  if (manner_.seed % 5 != 1) return asked;
  // It leaves out the counters that a set has no room for.
  std::map<Uid, int> room;
  for (const SetRecord& set : directory_.sets) room[set.uid] = set.count;
  for (const CategoryRecord& category : directory_.categories) {
    for (const CounterRecord& counter : category.counters) {
      const auto is_its = [&](Uid uid) {
        return uid >= counter.first_uid && uid <= counter.last_uid;
      };
      if (counter.set == 0 || std::ranges::none_of(asked, is_its)) continue;
      --room[counter.set];
      if (room[counter.set] < 0) std::erase_if(asked, is_its);
    }
  }
  return asked;
}

void FakeTarget::AddStray(const std::vector<Uid>& uids, bool asked_for, std::vector<Bytes>& out) {
  if (!manner_.strays || uids.empty()) return;
  time_ += Duration(manner_.least_period).count() + 2;
  if (!asked_for) stray_times_.insert(time_);
  out.push_back(encoder_.Encode(PeriodicCapture{time_, {{uids.back(), Next()}}}));
  ++time_;
}

void FakeTarget::Answer(const Packet& command, std::vector<Bytes>& out) {
  if (const auto* selection = std::get_if<PeriodicSelection>(&command)) {
    selection_ = {std::max(selection->period, manner_.least_period), Echoed(selection->uids)};
    if (selection->Stops() || selection_.uids.empty())
      selection_ = {.empty = manner_.seed % 2 == 1};
    if (!Lists(PacketType::kPeriodicSelection)) return void(selection_ = {});
    AddStray(selection_.uids, /*asked_for=*/true, out);
    out.push_back(encoder_.Encode(selection_));
    AddStray(std::exchange(echoed_, selection_.uids), /*asked_for=*/false, out);
  } else if (const auto* job = std::get_if<JobSelection>(&command)) {
    if (!Lists(PacketType::kJobSelection)) return;
    job_ = {job->object_id, Echoed(job->uids), job->empty};
    out.push_back(encoder_.Encode(job_));
  } else if (std::holds_alternative<DirectoryRequest>(command)) {
    out.push_back(directory_bytes_);
    if (!timeline_.empty()) out.push_back(timeline_.front());
  } else if (std::holds_alternative<ActivateTimeline>(command)) {
    if (!timeline_on_) out.insert(out.end(), timeline_.begin(), timeline_.end());
    timeline_on_ = true;
  } else if (std::holds_alternative<DeactivateTimeline>(command)) {
    if (manner_.strays && timeline_on_ && !timeline_.empty())
      out.push_back(encoder_.Encode(TimelineMessages{}));
    timeline_on_ = timeline_on_ && !Lists(PacketType::kDeactivateTimeline);
  }
}

std::vector<Bytes> FakeTarget::Answer() {
  std::vector<Bytes> out;
  if (!HasCommands()) return out;
  waiting_bytes_ = 0;
  for (const Packet& command : std::exchange(commands_, {})) Answer(command, out);
  return out;
}

// The pairs of one sample, in as many parts as it has packets.
std::vector<std::vector<CounterValue>> FakeTarget::Values(const std::vector<Uid>& uids,
                                                          const ServeStep& step) {
  constexpr std::array<std::uint32_t, 8> kEdges{0,       1,          0xff,       0xffff,
                                                0x10000, 0x7fffffff, 0x80000000, 0xffffffff};
  constexpr std::size_t kLongestBody = std::size_t{256} << 10;
  std::size_t most = (std::min<std::size_t>(metadata_.max_data_length, kLongestBody) - 16) / 6;
  if (manner_.seed % 7 == 1) most = std::min(most, 1 + uids.size() / 4);
  std::vector<std::vector<CounterValue>> parts;
  for (const Uid uid : uids) {
    if (parts.empty() || parts.back().size() == most) parts.emplace_back();
    const std::uint32_t any = Next();
    const bool edge = manner_.seed != 0 && any >> 30 == 0;
    parts.back().push_back({uid, edge ? kEdges[any >> 27] : any});
    if (step.values.empty()) continue;
    const auto given = std::ranges::find(step.values, uid, &CounterValue::uid);
    parts.back().back().value = given != step.values.end() ? given->value : 0;
  }
  return parts;
}

std::vector<Bytes> FakeTarget::Sample(const ServeStep& step, std::uint64_t now) {
  std::vector<Bytes> out;
  // A batch of samples runs ahead of the clock, and none is dated before it.
  const auto period = static_cast<std::uint64_t>(Duration(selection_.period).count());
  time_ = std::max(time_ + period, now + static_cast<std::uint64_t>(manner_.ahead.count()));
  // Only the times of one uid have to be in order, so a later part may have been sampled earlier.
  std::vector<std::vector<CounterValue>> parts = Values(selection_.uids, step);
  out.reserve(parts.size());
  for (std::uint64_t left = parts.size(); std::vector<CounterValue> & part : parts)
    out.push_back(encoder_.Encode(
        PeriodicCapture{time_ + (manner_.seed % 2 == 1 ? --left : 0), std::move(part)}));
  const bool asked = !job_.uids.empty();
  if (!asked && !step.jobs) return out;
  const std::uint64_t object = asked ? job_.object_id : 0x8000'0001'0000'004d;
  if (!asked) out.push_back(encoder_.Encode(JobSelection{object, selection_.uids}));
  for (const JobPhase phase : {JobPhase::kBefore, JobPhase::kAfter}) {
    ++time_;
    // A job's captures may have waited for its end, and then are older than the sample.
    const std::uint64_t time = time_ - (manner_.seed % 3 == 2 ? 1000 : 0);
    for (std::vector<CounterValue>& part : Values(asked ? job_.uids : selection_.uids, step))
      out.push_back(encoder_.Encode(JobCapture{phase, time, object, std::move(part)}));
  }
  if (asked) return out;
  for (const bool empty : {false, true})
    out.push_back(encoder_.Encode(JobSelection{.empty = empty}));
  return out;
}

}  // namespace pipecheck::conformance
