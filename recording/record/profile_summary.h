// What one target's recording comes to: its counters, inferences and slowest layers.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "pipecheck/host/host_session.h"
#include "pipecheck/host/timeline_model.h"

namespace pipecheck::conformance {

class ProfileSummary final : public PacketHandler {
 public:
  // Bounds the memory of a long recording. The files have no limit.
  static constexpr std::size_t kMostMessages = 5'000'000;

  void OnPacket(const Delivery& delivery, HostSession& session) override;

  // Printable lines.
  std::string Text(const HostSession& session) const;

 private:
  struct Tally {
    std::uint64_t count = 0;
    double sum = 0;
    double least = std::numeric_limits<double>::infinity();
    double most = -std::numeric_limits<double>::infinity();

    void Add(double value);
    void AddLifetime(const ModelEntity& entity);
    double mean() const { return sum / static_cast<double>(count); }
  };
  struct Counter {
    std::string name;
    std::string units;
    bool delta = false;
    Tally values{};
  };
  // Category, name, device, set and core, since a later directory may give a uid another meaning.
  using CounterKey = std::tuple<std::string, std::string, Uid, Uid, std::uint16_t>;

  void Add(const std::vector<CounterValue>& values, const HostSession& session);
  std::string CounterLines(const HostSession& session) const;
  std::string InferenceLines() const;
  std::string LayerLines() const;

  std::map<CounterKey, Counter> counters_;
  TimelineModel model_{kMostMessages};
};

}  // namespace pipecheck::conformance
