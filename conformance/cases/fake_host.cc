#include "conformance/cases/fake_host.h"

#include <algorithm>

#include <fmt/format.h>

#include "conformance/monitor/describe.h"

namespace pipecheck::conformance {

FakeHost::FakeHost(Trial& trial, Link& link) : trial_(trial), link_(link) {
  link_.on_packet = [this](const Packet& packet, const Place& place) { OnPacket(packet, place); };
}

void FakeHost::OnPacket(const Packet& packet, const Place& place) {
  const PacketType type = TypeOf(packet);
  if (type != PacketType::kMetadata && !first_data_) first_data_ = {type, place};
  if (FamilyOf(type) == 1 && on_timeline) on_timeline(packet, place);
  if (const auto* capture = std::get_if<PeriodicCapture>(&packet))
    return OnCapture(*capture, place);
  if (const auto* directory = std::get_if<CounterDirectory>(&packet)) directory_ = *directory;
  if (const auto* echo = std::get_if<PeriodicSelection>(&packet)) {
    echo_ = *echo;
    samples_.clear();
  }
  if (FamilyOf(type) == 3 && std::holds_alternative<RawPacket>(packet)) captures_damaged_ = true;
  if (!IsKnown(type) || type == PacketType::kTimelineMessages) return;
  Waiting& waiting = waiting_[type];
  if (waiting.packets.size() >= kMaxWaiting || waiting.bytes >= kMaxWaitingBytes) return;
  waiting.packets.emplace_back(packet, place);
  waiting.bytes += place.length;
}

void FakeHost::OnCapture(const PeriodicCapture& capture, const Place& place) {
  ++captures_;
  for (const CounterValue& value : capture.values) {
    Samples& samples = samples_[value.uid];
    // The monitor reports a uid that comes twice. Here it is one sample.
    if (samples.latest.empty() || samples.latest.back().place != place) {
      ++samples.count;
      if (samples.latest.size() == Samples::kKept) samples.latest.erase(samples.latest.begin());
      samples.latest.push_back({capture.timestamp, value.value, place});
      samples.sum += value.value;
    }
  }
}

bool FakeHost::Holds(PacketType type) const {
  return waiting_.contains(type) && !waiting_.at(type).packets.empty();
}

void FakeHost::Forget(PacketType type) { waiting_.erase(type); }

Packet FakeHost::Take(PacketType type, const Rule& rule) {
  // Some targets answer only between two samples, which has a rule of its own.
  const Duration period = std::min<Duration>(echo_.period, trial_.Window(5s));
  const std::string name =
      type == PacketType::kPeriodicSelection ? "an echo (0/4)" : "the " + NameOf(type);
  trial_.Demand(
      rule, name, [&] { return Holds(type); }, period);
  Waiting& waiting = waiting_[type];
  auto [packet, place] = std::move(waiting.packets.front());
  waiting.packets.pop_front();
  waiting.bytes -= place.length;
  taken_at_ = place;
  trial_.Require(!std::holds_alternative<RawPacket>(packet),
                 fmt::format("its {} could not be decoded", NameOf(type)));
  return std::move(packet);
}

void FakeHost::AwaitMetadata() {
  metadata_ = Await<Metadata>(rules::kMetadataFirst);
  trial_.Require(metadata_->magic == kMagic, "its byte order is unknown");
}

void FakeHost::AwaitDirectory(const Rule& rule) { Await<CounterDirectory>(rule); }

void FakeHost::Handshake() {
  AwaitMetadata();
  Send(Acknowledgement{});
  AwaitDirectory();
}

Bytes FakeHost::Encode(const Packet& packet) {
  return Encoder(link_.monitor().order().value_or(kNativeOrder)).Encode(packet);
}

void FakeHost::Send(const Packet& packet) {
  trial_.WaitFor([&] { return link_.PeerHasRead(); }, trial_.Window(1s));
  trial_.Write(link_, Encode(packet));
}

PeriodicSelection FakeHost::Select(const PeriodicSelection& selection, const Rule& rule) {
  Forget(PacketType::kPeriodicSelection);
  Send(selection);
  auto echo = Await<PeriodicSelection>(rule);
  for (const Rule* broken : {&rules::kEchoMatches, &rules::kStops}) {
    trial_.Require(!trial_.findings().Failed(*broken), fmt::format("it breaks {}", broken->id));
  }
  return echo;
}

void FakeHost::AwaitSamples(std::uint64_t count, const Rule& rule) {
  std::vector<Uid> missing = echo_.uids;
  std::erase_if(missing, [&](Uid uid) { return !link_.monitor().declared().Has(uid); });
  trial_.Require(!echo_.Stops() && !missing.empty(), "it accepted none of the selected counters");
  trial_.Require(echo_.period <= 3s, "its shortest period is over 3 s");
  const auto done = [&] {
    std::erase_if(missing, [&](Uid uid) { return samples_[uid].count >= count; });
    trial_.Require(!captures_damaged_, "its captures could not be decoded");
    return missing.empty();
  };
  // The first wait finds out which uids the message has to name.
  if (!done()) trial_.WaitFor(done, 2 * echo_.period);
  trial_.Demand(rule, fmt::format("{} samples of {}", count, Describe(missing)), done,
                2 * count * echo_.period, [&] {
                  return fmt::format("Uid {} has had {}.", missing.front(),
                                     samples_[missing.front()].count);
                });
}

void FakeHost::Sync() {
  if (Lists(PacketType::kPeriodicSelection)) {
    Select({.empty = true});
  } else {
    trial_.Linger(trial_.Window(200ms));
  }
}

std::pair<Packet, PacketType> FakeHost::PingCommand() {
  using enum PacketType;
  if (Lists(kDirectoryRequest)) return {DirectoryRequest{}, kCounterDirectory};
  trial_.Require(Lists(kPeriodicSelection), "it lists no command that has an answer");
  return {PeriodicSelection{.empty = true}, kPeriodicSelection};
}

void FakeHost::Ping(const Rule* rule) {
  const auto [command, answer] = PingCommand();
  const Rule& own = answer == PacketType::kCounterDirectory ? rules::kDirectoryOnRequest
                                                            : rules::kSelectionIsEchoed;
  Forget(answer);
  Send(command);
  Take(answer, rule != nullptr ? *rule : own);
}

std::vector<Uid> FakeHost::Uids(std::size_t most) const {
  std::vector<bool> in_set(std::size_t{UINT16_MAX} + 1);
  for (const CategoryRecord& category : directory_.categories) {
    for (const CounterRecord& counter : category.counters) {
      if (counter.set == 0 || counter.last_uid < counter.first_uid) continue;
      std::fill(in_set.begin() + counter.first_uid, in_set.begin() + counter.last_uid + 1, true);
    }
  }
  std::vector<Uid> uids = link_.monitor().declared().WithinSetLimits(directory_.Uids());
  std::stable_partition(uids.begin(), uids.end(), [&](Uid uid) { return !in_set[uid]; });
  uids.resize(std::min(most, uids.size()));
  return uids;
}

std::vector<Uid> FakeHost::RequireUids(std::size_t most) {
  // A program may register its counters after it has connected.
  if (Uids(1).empty()) {
    trial_.WaitFor([&] { return Holds(PacketType::kCounterDirectory); }, trial_.Window(500ms));
  }
  trial_.Require(!Uids(1).empty(), "the target has no counters");
  if (!Lists(PacketType::kPeriodicSelection)) {
    Send(PeriodicSelection{.empty = true});
    const auto echoed = [&] { return Holds(PacketType::kPeriodicSelection); };
    trial_.Require(trial_.WaitFor(echoed, trial_.Window(1s)), "the target does not list 0/4");
  }
  return Uids(most);
}

std::vector<Uid> FakeHost::UnusedUids() const {
  std::vector<Uid> unused;
  for (std::uint32_t uid = 0; uid <= UINT16_MAX; ++uid) {
    if (!link_.monitor().declared().EverHad(uid)) unused.push_back(uid);
  }
  return unused;
}

}  // namespace pipecheck::conformance
