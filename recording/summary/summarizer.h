// Adds up a profile. Memory grows with the networks, layers and counters, not with their runs.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <tuple>

#include "recording/profile/profile_reader.h"
#include "recording/summary/summary.h"

namespace pipecheck::recording {

class Summarizer final : public ProfileWriter {
 public:
  bool WantsSlices() const override { return true; }
  void OnSession(const Session& session) override;
  void OnCounters(const Session& session, const NamedCounters& counters) override;
  void OnSlice(const Session& session, const Slice& slice) override;
  void OnSample(const Session& session, const Sample& sample) override;
  void OnLoss(const Session& session, const Loss& loss) override;

  // Call it once, with what ProfileReader::Finish gave.
  Summary Take(const ProfileTotals& totals);

 private:
  struct Layer {
    std::uint64_t order = 0;
    LayerSummary summary{};
  };
  struct Network {
    std::uint64_t order = ~std::uint64_t{0};
    NetworkSummary summary{};
    std::map<Guid, Layer> layers{};
    std::map<std::uint64_t, Period> periods{};  // By start >> period_bits.
    unsigned period_bits = 0;

    void Plot(Run run);
    NetworkSummary Take(std::string name);
  };
  // A later directory may give a uid another meaning. So this is the category, name, device, set,
  // core, and the kind of capture.
  using CounterKey = std::tuple<std::string, std::string, Uid, Uid, unsigned, int>;
  struct Target {
    SessionSummary summary{};
    std::map<std::optional<Guid>, Network> networks{};
    std::map<CounterKey, CounterSummary> counters{};
    std::map<std::pair<Uid, int>, Tally*> by_uid{};
  };

  std::deque<Target> targets_;  // By the session's index.
};

}  // namespace pipecheck::recording
