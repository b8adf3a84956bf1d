#include "reference/trace/record_json.h"

#include <vector>

#include "reference/trace/packet_fields.h"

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

namespace {

constexpr std::size_t kLooseBytesType = kPacketNames.size();

// The names of packets, then those of a record's other contents.
const std::vector<const char*>& LineTypes() {
  static const auto types = [] {
    std::vector<const char*> names(kPacketNames.begin(), kPacketNames.end());
    names.insert(names.end(), {"bytes", "hang_up"});
    return names;
  }();
  return types;
}

void TypeField(FieldWriter& io, const Record& record) {
  const auto* packet = std::get_if<Packet>(&record.content);
  io.json["type"] =
      LineTypes()[packet ? packet->index() : kLooseBytesType + record.content.index() - 1];
}

void TypeField(FieldReader& io, Record& record) {
  const std::size_t type = io.Get("type").NameOrNumber(LineTypes(), 0);
  if (type < kLooseBytesType) {
    record.content = MakeAlternative<Packet>(type);
  } else {
    record.content = MakeAlternative<decltype(record.content)>(type - kLooseBytesType + 1);
  }
}

}  // namespace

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

std::string ToJsonLine(const Record& record) { return ToJson(record).dump(); }

Record FromJsonLine(std::string_view line) {
  Record record;
  FromJson({.json = ParseJson(line), .strict = true}, record);
  return record;
}

Packet PacketFromJson(const JsonIn& line) {
  const JsonPlace place{line};
  FieldReader io(place);
  auto packet = MakeAlternative<Packet>(io.Get("type").NameOrNumber(kPacketNames, 0));
  AlternativeFields(io, packet);
  return packet;
}

bool SameMeaning(const Packet& a, const Packet& b) {
  return a == b || ToJsonLine({.content = a}) == ToJsonLine({.content = b});
}

}  // namespace pipecheck::trace
