// How much a timeline has sent so far. The model compares this with what the host has asked for.
#pragma once

#include <array>
#include <cstdint>

namespace pipecheck::conformance {

struct TimelineActivity {
  // The parts of the structure that a target may send again.
  enum Part : std::uint8_t { kLabels, kClasses, kEntities, kLinks, kParts };

  std::uint64_t packets = 0;
  std::uint64_t events = 0;
  // The highest timestamps: of any event, of one that ends no life, and of an inference's start.
  std::uint64_t latest_event = 0;
  std::uint64_t latest_beginning = 0;
  std::uint64_t latest_inference = 0;
  // For each well-known label, how often it has been declared.
  std::array<std::uint64_t, 15> well_known{};
  std::array<std::uint64_t, kParts> repeats{};
};

}  // namespace pipecheck::conformance
