// Finds the acts that a walk does to a host. It reads them from the walk's own bytes, so a
// recording is judged like a generated walk.
#pragma once

#include <bitset>
#include <set>
#include <vector>

#include "conformance/blame/acts.h"

namespace pipecheck::conformance {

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

  explicit HostBlame(const Walk& walk);

  const Facts& operator[](std::size_t step) const { return facts_[step]; }
  // The rules that the first `steps` steps test.
  // An act whose harm shows later counts only in the first `witnessed` steps.
  std::set<const Rule*> Provoked(std::size_t steps, std::size_t witnessed = SIZE_MAX) const;

 private:
  std::vector<Facts> facts_;
};

// Whether its targets answer no commands, and the player has to add the next target.
bool IsRecording(const Walk& walk);

// The acts of a walk that may explain the symptom, the likeliest first. `rule` is the one that the
// symptom breaks by itself.
std::vector<Provocation> SuspectsIn(const Walk& walk, Symptom symptom, const Rule& rule,
                                    const Scene& scene);

}  // namespace pipecheck::conformance
