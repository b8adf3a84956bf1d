// Streams traces into a ProfileWriter. It judges nothing, and hands over what it can read.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "recording/profile/profile.h"
#include "reference/trace/record.h"

namespace pipecheck::recording {

// From one time to another, both included. At first it is empty.
struct TimeSpan {
  std::uint64_t first = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t last = 0;

  static TimeSpan All() { return {0, TimeSpan().first}; }
  double seconds() const { return first > last ? 0 : static_cast<double>(last - first) / 1e9; }
};

struct ProfileTotals {
  std::uint64_t packets = 0;  // The target's.
  TimeSpan times{};           // Of all slices, events and samples.

  // Those that were handed over.
  std::uint64_t slices = 0;
  std::uint64_t events = 0;  // Those that are no part of a slice.
  std::uint64_t samples = 0;
  std::uint64_t counter_losses = 0;
  std::uint64_t executions = 0;  // Of workloads, among the slices.

  std::uint64_t untimed_inferences = 0;
  std::uint64_t doubtful_slices = 0;
  std::uint64_t lost_events = 0;
  std::uint64_t lost_properties = 0;
  std::uint64_t lost_samples = 0;
  std::uint64_t lost_packets = 0;
  bool cut_off = false;
  std::string refusal{};  // Why the rest of a stream could not be split into packets.
  Losses losses{};        // Of all sessions.

  // A sentence for each way in which the profile falls short of the trace.
  std::vector<std::string> Caveats() const;
};

class ProfileReader {
 public:
  explicit ProfileReader(ProfileWriter& writer);
  ~ProfileReader();

  // From now on it hands over only what touches these times. Slices stay whole.
  void KeepOnly(TimeSpan wanted) { wanted_ = wanted; }

  // A host's pieces are ignored.
  void Feed(const trace::Piece& piece);
  // For a trace that is still growing: hands over the slices so far, at the risk of a wrong name,
  // and gives the losses that a session would show if it ended now.
  Losses CatchUp();
  // What is fed after this is another trace.
  void EndTrace();
  ProfileTotals Finish();

  const ProfileTotals& totals() const { return totals_; }

 private:
  class Stream;

  bool Wants(std::uint64_t start, std::uint64_t end);

  ProfileWriter& writer_;
  ProfileTotals totals_;
  TimeSpan wanted_ = TimeSpan::All();
  std::size_t sessions_ = 0;
  std::size_t traces_ = 0;
  std::map<std::uint32_t, std::unique_ptr<Stream>> streams_;  // By connection.
};

}  // namespace pipecheck::recording
