// The JSON fields of a line of a trace, around those of its packet.
#pragma once

#include <algorithm>
#include <array>

#include "reference/trace/packet_fields.h"
#include "reference/trace/record.h"

namespace pipecheck::trace {

// The "layout" object: wire's layout, and the original bytes beside it.
struct StoredLayout {
  Layout layout{};
  Bytes original{};

  bool operator==(const StoredLayout&) const = default;
};

template <typename Io>
void Fields(Io& io, Part& part) {
  io.Required("name", part.name);
  io.Optional("gap", part.gap);
}

template <typename Io>
void Fields(Io& io, StoredLayout& stored) {
  io.Optional("header_bits", stored.layout.header_bits);
  io.Optional("sequence", stored.layout.sequence);
  io.Optional("old_form", stored.layout.old_form);
  io.Optional("empty_at_zero", stored.layout.empty_at_zero);
  io.Optional("short_end", stored.layout.short_end);
  io.Optional("trailing", stored.layout.trailing);
  io.Optional("parts", stored.layout.parts);
  io.Optional("original", stored.original);
}

template <typename Io>
void Fields(Io& io, Split& split) {
  io.Required("offset", split.offset);
  io.Required("time_ns", split.time);
}

inline constexpr std::size_t kLooseBytesType = kPacketNames.size();

// The names of packets, then those of a record's other contents.
inline constexpr auto kLineTypes = [] {
  std::array<const char*, kLooseBytesType + 2> names{};
  std::copy(kPacketNames.begin(), kPacketNames.end(), names.begin());
  names[kLooseBytesType] = "bytes";
  names[kLooseBytesType + 1] = "hang_up";
  return names;
}();

template <typename Io>
void TypeField(Io& io, Record& record) {
  if constexpr (Io::kReads) {
    const std::size_t type = io.Get("type").NameOrNumber(kLineTypes, 0);
    if (type < kLooseBytesType) {
      record.content = MakeAlternative<Packet>(type);
    } else {
      record.content = MakeAlternative<decltype(record.content)>(type - kLooseBytesType + 1);
    }
  } else {
    const auto* packet = std::get_if<Packet>(&record.content);
    io.Required(
        "type",
        kLineTypes[packet ? packet->index() : kLooseBytesType + record.content.index() - 1]);
  }
}

template <typename Io>
void Fields(Io& io, Record& record) {
  TypeField(io, record);
  io.Optional("sender", record.sender);
  io.Optional("connection", record.connection);
  io.Optional("time_ns", record.time);
  io.Optional("joined", record.joined);
  io.Optional("splits", record.splits);
  io.Optional("byte_order", record.order);
  io.Optional("problem", record.problem);
  if (auto* loose = std::get_if<LooseBytes>(&record.content)) io.Required("hex", loose->bytes);
  if (auto* packet = std::get_if<Packet>(&record.content)) {
    AlternativeFields(io, *packet);
    StoredLayout stored{record.layout, record.original};
    io.Optional("layout", stored);
    if constexpr (Io::kReads) {
      record.layout = std::move(stored.layout);
      record.original = std::move(stored.original);
    }
  }
}

}  // namespace pipecheck::trace
