// What has crossed a scenario's connections, and what its adapter has printed, in order.
#pragma once

#include <deque>
#include <map>
#include <variant>

#include <nlohmann/json.hpp>

#include "conformance/monitor/findings.h"
#include "conformance/scenario/counter_name.h"
#include "pipecheck/wire/packet.h"

namespace pipecheck::conformance::scenario {

struct Seen {
  std::variant<Packet, nlohmann::json> content;
  Place place{};  // Of a packet.

  const Packet* packet() const { return std::get_if<Packet>(&content); }
  const nlohmann::json* line() const { return std::get_if<nlohmann::json>(&content); }
  template <typename Kind>
  const Kind* As() const {
    return std::get_if<Kind>(packet());
  }
};

class History {
 public:
  static constexpr std::uint64_t kMaxBytes = std::uint64_t{64} << 20;

  // Counter directories are followed even if nothing is kept.
  explicit History(bool keeps) : keeps_(keeps) {}

  void Add(const Packet& packet, const Place& place);
  void Add(const nlohmann::json& line);

  std::size_t size() const { return seen_.size(); }
  const Seen& operator[](std::size_t index) const { return seen_[index]; }
  // More has come than it keeps.
  bool overflowed() const { return bytes_ > kMaxBytes; }

  // The position of a connection's first packet.
  std::size_t StartOf(std::uint32_t connection) const;
  // The latest. Null if there has been none.
  const CounterDirectory* DirectoryOf(std::uint32_t connection) const;
  // The target's latest echo.
  PeriodicSelection CaptureOf(std::uint32_t connection) const;

 private:
  bool HasRoomFor(std::uint64_t bytes);

  bool keeps_;
  std::deque<Seen> seen_;
  std::uint64_t bytes_ = 0;
  std::map<std::uint32_t, std::size_t> starts_;
  std::map<std::uint32_t, CounterDirectory> directories_;
  std::map<std::uint32_t, PeriodicSelection> captures_;
};

// Follows one counter through the directories of a history. One that is withdrawn keeps its uids.
class CounterTrail {
 public:
  explicit CounterTrail(CounterName name) : name_(std::move(name)) {}

  void Follow(const Seen& seen);
  // It has no uids on a connection that has not declared it.
  const FoundCounter& On(std::uint32_t connection) const;

 private:
  CounterName name_;
  std::map<std::uint32_t, FoundCounter> found_;
};

// Those of a selection, a capture or a directory.
std::vector<Uid> UidsIn(const Packet& packet);

}  // namespace pipecheck::conformance::scenario
