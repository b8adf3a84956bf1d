// Adds up a profile. Memory grows with the networks, layers and counters, not with their runs.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "recording/profile/profile_reader.h"
#include "recording/summary/summary.h"

namespace pipecheck::recording {

class Summarizer final : public ProfileWriter {
 public:
  // So many runs of each network and layer are left out of its median.
  explicit Summarizer(std::size_t warmup = 1) : warmup_(warmup) {}

  bool WantsSlices() const override { return true; }
  void OnSession(const Session& session) override;
  void OnCounters(const Session& session, const NamedCounters& counters) override;
  void OnSlice(const Session& session, const Slice& slice) override;
  void OnSample(const Session& session, const Sample& sample) override;
  void OnLoss(const Session& session, const Loss& loss) override;
  void OnSessionEnd(const Session& session, std::uint64_t start) override;

  // Call it once, with what ProfileReader::Finish gave.
  Summary Take(const ProfileTotals& totals);

 private:
  struct NetworkTotals {
    const Network* network = nullptr;
    NetworkSummary summary{};                   // Until the end, its layers are by their places.
    std::map<std::uint64_t, Period> periods{};  // By start >> period_bits.
    unsigned period_bits = 0;
    std::uint64_t load = 0;  // The latest that had an inference, and its times.
    Durations of_load{};
    Tally log_medians{};  // Of the loads before that.

    void AddInference(Run run, std::uint64_t its_load, std::size_t warmup);
    void EndLoad();
    void Plot(Run run);
    NetworkSummary Take();
  };
  // A later directory may give a uid another meaning. So this is the category, name, device, set,
  // core, and the kind of capture.
  using CounterKey = std::tuple<std::string, std::string, Uid, Uid, unsigned, int>;
  struct Target {
    SessionSummary summary{};
    std::map<std::size_t, NetworkTotals> networks{};  // By index.
    std::map<CounterKey, CounterSummary> counters{};
    std::map<std::pair<Uid, int>, Tally*> by_uid{};
  };

  std::size_t warmup_;
  std::deque<Target> targets_;  // By the session's index.
};

}  // namespace pipecheck::recording
