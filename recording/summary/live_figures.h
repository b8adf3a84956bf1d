// The latest figures of a trace that is still growing.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "recording/profile/profile_reader.h"
#include "recording/summary/durations.h"

namespace pipecheck::recording {

struct LiveNetwork {
  std::string name{};
  std::uint64_t inferences = 0;  // Since the start. The rest is of the latest ones.
  double per_second = 0;
  std::optional<double> median{};
  std::vector<std::pair<std::string, double>> layers{};  // With their shares, the slowest first.
};

struct LiveTarget {
  std::string title{};
  std::vector<LiveNetwork> networks{};
  Losses losses{};
  std::uint64_t start = 0;
};

class LiveFigures final : private ProfileWriter {
 public:
  // The next bytes of a target's stream.
  void Feed(ByteView bytes) { reader_.Feed({Side::kTarget, 0, bytes}); }
  // Of what was fed since the last call. A network that has not run since then keeps its latency
  // and layers. `now` is in seconds.
  LiveTarget Take(double now);

 private:
  struct LayerTime {
    std::string name{};
    double sum = 0;
  };
  struct Watched {
    LiveNetwork shown{};
    Durations latest{};
    std::map<std::size_t, LayerTime> layers{};
    std::uint64_t since = 0;  // The inferences in `latest` took from here to `until`.
    std::uint64_t until = 0;
    double ran_at = 0;
  };

  bool WantsSlices() const override { return true; }
  void OnSession(const Session& session) override;
  void OnSlice(const Session& session, const Slice& slice) override;
  void OnSample(const Session& session, const Sample& sample) override;
  static void Refresh(Watched& network, double now);

  std::string title_;
  std::uint64_t start_ = ~std::uint64_t{0};
  std::map<std::size_t, Watched> networks_;  // In the order of their loading.
  ProfileReader reader_{*this};
};

// At most `height` printable lines. Losses come first, and then the busiest networks.
std::vector<std::string> LiveLines(const std::vector<LiveTarget>& targets, double seconds,
                                   std::size_t height);

}  // namespace pipecheck::recording
