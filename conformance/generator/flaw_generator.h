// Sessions with one flaw each: in every length, offset, count and id that a target sends, and in
// the order of its packets. Hosts and decoders get the same ones.
#pragma once

#include <string>
#include <vector>

#include "pipecheck/wire/bytes.h"

namespace pipecheck::conformance {

enum class FlawIn : std::uint8_t { kMetadata, kDirectory, kTimeline, kTraffic };

struct FlawedSession {
  ByteOrder order;
  std::string flaw;  // "a counter directory in which a device's cores is 0"
  // Some of the metadata, the counter directory and the timeline directory.
  std::vector<Bytes> valid;
  Bytes rest;    // The flaw, and packets that make use of what it declares.
  bool extreme;  // It has the least or the greatest value of its field, or no value at all.
};

std::vector<FlawedSession> FlawedSessions(FlawIn where);

}  // namespace pipecheck::conformance
