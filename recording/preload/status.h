// How the preload library reports to the pipecheck that loaded it: through shared memory, so that
// no redirection hides a report, none waits for a reader, and all survive the program's death.
//
// pipecheck makes a sealed file that holds one StatusTable, and puts its path into kStatusVariable.
// Each Arm NN runtime takes the next row.
#pragma once

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

namespace pipecheck::preload {

inline constexpr const char* kStatusVariable = "PIPECHECK_PRELOAD_STATUS";
inline constexpr int kStatusSeals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL;

enum class Fact : std::uint8_t {
  kCreated,  // The runtime exists, so the next three are final.
  kProfilingSwitchedOn,
  kPoolRaised,
  kRelayed,
  kConnected,  // It has tried to reach a host.
  kPoolExhausted,
  kUsedAfterFork,  // In a child, where it has no thread to send anything.
  kBehind,         // The relay holds bytes that the host has not taken.
  kDropping,       // It has dropped packets, and not yet told the host.
};

struct Status {
  std::atomic<std::uint32_t> pid;
  std::atomic<std::uint32_t> facts;

  bool Has(Fact fact) const { return (facts & BitOf(fact)) != 0; }
  // A runtime whose profiling stayed off has no connection to miss.
  bool Lacks(Fact hook) const {
    return Has(Fact::kCreated) && !Has(hook) && (hook != Fact::kRelayed || Has(Fact::kConnected));
  }
  void Set(Fact fact, bool holds = true) { holds ? facts |= BitOf(fact) : facts &= ~BitOf(fact); }

  static constexpr std::uint32_t BitOf(Fact fact) { return 1U << static_cast<unsigned>(fact); }
};

struct StatusTable {
  static constexpr std::uint32_t kMostRows = 1U << 20;  // Only those in use take memory.

  // A limit on the size of files may have cut the table short.
  static std::uint32_t RowsIn(std::uint64_t file_size) {
    const std::uint64_t rows =
        (std::max<std::uint64_t>(file_size, sizeof used) - sizeof used) / sizeof(Status);
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(rows, kMostRows));
  }

  std::atomic<std::uint32_t> used;
  std::array<Status, kMostRows> rows;
};

static_assert(std::atomic<std::uint32_t>::is_always_lock_free, "Processes share them.");

// What a hook that did not take effect means for the user.
struct MissingHook {
  Fact fact;
  std::string_view meaning;
};

inline constexpr auto kMissingHooks = std::to_array<MissingHook>({
    {Fact::kProfilingSwitchedOn,
     "The program uses another release of Arm NN than the preload library was built for, so it has "
     "to set m_EnableProfiling and m_TimelineEnabled itself. Or build pipecheck with that "
     "release's headers."},
    {Fact::kPoolRaised,
     "The preload library could not raise this Arm NN's limit of 15 buffers, so a large network or "
     "a busy machine may abort the program."},
    {Fact::kRelayed,
     "The preload library did not get this Arm NN's connection, so Arm NN may drop packets, and "
     "dies if its host hangs up."},
});

}  // namespace pipecheck::preload
