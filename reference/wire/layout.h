// How a packet's bytes differ from the plain encoding of its meaning.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pipecheck {

// One movable part of a metadata or counter directory body.
//
// Metadata: "info", "hardware_version", "software_version", "process_name", "versions".
// Counter directory: the tables "devices", "sets" and "categories"; the records "device0", "set0",
// "category0" and "category0.counter0"; a category's table "category0.counters"; and a record's
// strings, such as "device0.name" or "category0.counter0.units".
struct Part {
  std::string name{};
  std::uint32_t gap = 0;  // Zero bytes before it.

  bool operator==(const Part&) const = default;
};

// A default Layout is the plain encoding. A layout holds no meaning, so it stays usable when a
// field is edited. It does not describe shared parts or non-zero filler: to know that it gives the
// same bytes back, encode and compare.
struct Layout {
  std::uint16_t header_bits = 0;            // Word 0 [15:0]; in family 1, the stream id.
  std::optional<std::uint32_t> sequence{};  // Family 1 only. It counts in the length.
  std::vector<Part> parts{};   // In body order. Parts not named follow in the plain order.
  bool empty_at_zero = false;  // Empty metadata strings and empty tables have offset 0.
  bool old_form = false;       // The 20.02 counter directory.
  bool short_end = false;      // The timeline directory's last string lacks its NUL and padding.
  std::uint32_t trailing = 0;  // Zero bytes at the end of the body.

  bool operator==(const Layout&) const = default;
};

}  // namespace pipecheck
