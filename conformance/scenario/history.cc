#include "conformance/scenario/history.h"

#include <algorithm>

namespace pipecheck::conformance::scenario {

bool History::HasRoomFor(std::uint64_t bytes) {
  if (keeps_) bytes_ += sizeof(Seen) + bytes;
  return keeps_ && !overflowed();
}

void History::Add(const Packet& packet, const Place& place) {
  starts_.try_emplace(place.connection, size());
  if (const auto* const directory = std::get_if<CounterDirectory>(&packet))
    directories_[place.connection] = *directory;
  const auto* const echo = std::get_if<PeriodicSelection>(&packet);
  if (echo != nullptr && place.sender == Side::kTarget)
    captures_[place.connection] = echo->Stops() ? PeriodicSelection{} : *echo;
  if (HasRoomFor(place.length)) seen_.push_back({packet, place});
}

void History::Add(const nlohmann::json& line) {
  constexpr std::uint64_t kOfAField = 100;
  if (HasRoomFor(kOfAField * line.size()))
    seen_.push_back({decltype(Seen::content)(std::in_place_type<nlohmann::json>, line)});
}

std::size_t History::StartOf(std::uint32_t connection) const {
  return starts_.contains(connection) ? starts_.at(connection) : size();
}

const CounterDirectory* History::DirectoryOf(std::uint32_t connection) const {
  return directories_.contains(connection) ? &directories_.at(connection) : nullptr;
}

PeriodicSelection History::CaptureOf(std::uint32_t connection) const {
  return captures_.contains(connection) ? captures_.at(connection) : PeriodicSelection{};
}

void CounterTrail::Follow(const Seen& seen) {
  const auto* const directory = seen.As<CounterDirectory>();
  if (directory == nullptr) return;
  FoundCounter found = FindCounter(name_, *directory);
  if (!found.uids.empty()) found_[seen.place.connection] = std::move(found);
}

const FoundCounter& CounterTrail::On(std::uint32_t connection) const {
  static const FoundCounter kNone;
  return found_.contains(connection) ? found_.at(connection) : kNone;
}

std::vector<Uid> UidsIn(const Packet& packet) {
  return std::visit(
      [](const auto& content) {
        std::vector<Uid> uids;
        if constexpr (requires { content.uids; }) {
          uids = content.uids;
        } else if constexpr (requires { content.values; }) {
          uids.resize(content.values.size());
          std::ranges::transform(content.values, uids.begin(), &CounterValue::uid);
        } else if constexpr (requires { content.Uids(); }) {
          uids = content.Uids();
        }
        return uids;
      },
      packet);
}

}  // namespace pipecheck::conformance::scenario
