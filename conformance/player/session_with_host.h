// One connection of a host's walk.
#pragma once

#include <deque>
#include <optional>

#include "conformance/model/fake_target.h"
#include "conformance/model/host_model.h"
#include "conformance/player/case_run.h"

namespace pipecheck::conformance {

// The number of a connection that the player makes for itself.
inline constexpr std::uint32_t kExtraTarget = UINT32_MAX;

struct Flood {
  TimePoint poured{};  // When it was last topped up.
  std::size_t bytes = 0;
};

struct SessionWithHost {
  MonitoredConnection* connection = nullptr;  // Null once the connection is over.
  std::uint32_t number = 0;
  std::optional<FakeTarget> target{};  // A recording has none.
  HostModel model{};
  TimePoint opened{};
  std::size_t others = 0;  // How many were open when it connected,
  std::size_t recent = 0;  // and how many had ended so lately that the host may still count them.
  Bytes greeting{};        // All that it has sent before the acknowledgement.
  Bytes heard{};           // The host's first bytes, if they are not judged.
  Bytes parked{};          // The rest of an unfinished packet.
  std::deque<Bytes> answers{};
  std::optional<TimePoint> asked{};  // Since when commands have waited.
  std::optional<Flood> flood{};
  std::size_t unread = 0;
  bool greeted = false;
  bool busy = false;  // The walk is writing to it, so no answer may come between.
  bool stalled = false;
  bool leaves = false;    // Its next step hangs up at once, so a prompt host gets no time to read.
  bool unheard = false;   // In this stall, the host has stopped reading it too.
  bool may_drop = false;  // It has stalled, so the host may have given up on it.
  bool excused = false;
  bool large = false;  // It has sent a packet that may be over the host's limit.

  bool open() const { return connection != nullptr && connection->open(); }
  // The host has closed it before the acknowledgement. That is judged once the metadata is sent.
  bool turned_away() const {
    return connection != nullptr && connection->dropped() && !model.acknowledged() && !excused;
  }
};

}  // namespace pipecheck::conformance
