// Decides which rule a host breaks when it dies, hangs up, falls silent or reports nonsense. It
// finds all that a walk does to the host in the walk's own bytes, so a recording is judged like a
// generated walk. Each act can be taken out again, to see whether the failure goes with it.
#pragma once

#include <bitset>
#include <set>
#include <vector>

#include "conformance/model/blame.h"

namespace pipecheck::conformance {

// A host's limits may not be lower than these.
inline constexpr std::size_t kSessionsThatMustFit = 4;
inline constexpr std::size_t kSessionsThatShouldFit = 32;
inline constexpr std::size_t kBodyThatMustFit = std::size_t{256} << 10;

// Where in a walk a host failed.
struct Scene {
  std::uint32_t connection = 0;
  bool extra_target = false;  // It failed after the player had connected a target of its own.
};

class HostBlame {
 public:
  // What one step is, as far as the host's duties go.
  struct Facts {
    std::bitset<64> acts{};
    bool excuses = false;           // From here on the host may drop this connection.
    bool greets = false;            // It completes valid metadata, which must be acknowledged.
    const Rule* refusal = nullptr;  // It is metadata that this rule says must not be.
    std::uint32_t claim = 0;        // Its header claims this length, which is over any limit.

    bool Has(Act act) const { return acts.test(static_cast<std::size_t>(act)); }
    void Add(Act act) { acts.set(static_cast<std::size_t>(act)); }
  };

  // The walk must outlive it.
  explicit HostBlame(const Walk& walk);

  const Facts& operator[](std::size_t step) const { return facts_[step]; }
  // The rules that the first `steps` steps test.
  std::set<const Rule*> Provoked(std::size_t steps) const;
  // The acts of those steps that may explain the symptom, the likeliest first. `rule` is the one
  // that the symptom breaks by itself.
  std::vector<Provocation> Suspects(Symptom symptom, const Rule& rule, std::size_t steps,
                                    const Scene& scene) const;

 private:
  const Walk& walk_;
  std::vector<Facts> facts_;
};

// Whether its targets answer no commands, and the player has to add the next target.
bool IsRecording(const Walk& walk);

// The walk with that act left out.
Walk Without(Act act, const Scene& scene, const Walk& walk);

}  // namespace pipecheck::conformance
