// Ten u32: magic, version, max_data_length, pid, four offsets of text, the offset of the version
// table, zero. Offsets count from the start of the body.
#include "pipecheck/wire/metadata.h"

#include <algorithm>
#include <array>

#include "reference/wire/codecs.h"
#include "reference/wire/parts.h"

namespace pipecheck {

std::vector<PacketVersion> FullVersionTable() {
  std::vector<PacketVersion> table;
  table.reserve(kAllPacketTypes.size());
  for (const PacketType type : kAllPacketTypes) table.push_back({type});
  return table;
}

bool Metadata::Lists(PacketType type) const {
  return std::ranges::find(versions, type, &PacketVersion::type) != versions.end();
}

namespace wire {
namespace {

constexpr Position kMetadataHead = 40;
constexpr Position kTextOffsets = 16;
constexpr Position kTableOffset = 32;

struct TextField {
  const char* name;
  std::string Metadata::*member;
};
constexpr std::array<TextField, 4> kTextFields = {
    {{"info", &Metadata::info},
     {"hardware_version", &Metadata::hardware_version},
     {"software_version", &Metadata::software_version},
     {"process_name", &Metadata::process_name}}};

// Recognises a wrong base by where the first part lies: normally straight after the head.
std::string OffsetHint(const BodyReader& in) {
  Position first = ~Position{0};
  for (Position at = kTextOffsets; at <= kTableOffset; at += 4) {
    first = std::min<Position>(first, in.Word(at));
  }
  if (first == 0)
    return "It would be valid counted from the end of the ten words; count from the start of the "
           "body.";
  if (first == kMetadataHead + kHeaderSize)
    return "It would be valid counted from the packet's header; count from the start of the body.";
  if (first == kMetadataHead - 4)
    return "It would be valid counted from after the magic; count from the start of the body.";
  return {};
}

// Then the offsets have another base, and 0 does not stand for an empty string.
bool PointsIntoHead(const BodyReader& in) {
  for (Position at = kTextOffsets; at <= kTableOffset; at += 4) {
    if (in.Word(at) > 0 && in.Word(at) < kMetadataHead) return true;
  }
  return false;
}

bool CheckOffset(BodyReader& in, Position at, std::string_view name, Position size) {
  const Position offset = in.Word(at);
  if (offset >= kMetadataHead && in.Has(offset, size)) return true;
  in.Report(
      DefectKind::kOffsetOutside, at, 4,
      Phrase("the ", name, " to lie between byte 40 and the end of the ", in.size(), "-byte body"),
      Phrase("Its offset is ", offset, size > 1 ? Phrase(" and its size ", size) : "", "."),
      OffsetHint(in));
  return false;
}

// Of a packet type, or else of the stream.
void CheckMajor(BodyReader& in, Position at, std::optional<PacketType> type = std::nullopt) {
  const Version version{in.Word(at)};
  if (MajorOf(version) == 1) return;
  in.Report(
      DefectKind::kMajorVersion, at, 4,
      Phrase("major version 1 for ", type ? NameOf(*type) : "the stream"),
      Phrase("It is ", MajorOf(version), ".", MinorOf(version), ".", PatchOf(version), "."),
      MajorOf(version) == 0 ? "The major version is in bits 31 to 22: 1.0.0 is 0x400000." : "");
}

bool DecodeVersionTable(BodyReader& in, Metadata& metadata, PartLog& log) {
  if (!CheckOffset(in, kTableOffset, "version table", 4)) return false;
  const Position table = in.Word(kTableOffset);
  const Position size = 4 + Position{in.High(table)} * 8;
  if (!CheckOffset(in, kTableOffset, "version table", size)) return false;
  log.Add({"versions"}, table, size);
  metadata.versions.reserve(in.High(table));
  for (Position at = table + 4; at < table + size; at += 8) {
    const PacketType type{in.Word(at) & 0xffff0000};
    metadata.versions.push_back({type, Version{in.Word(at + 4)}});
    // gator never looks at the versions of these two.
    const bool unchecked =
        type == PacketType::kActivateTimeline || type == PacketType::kDeactivateTimeline;
    if (IsKnown(type) && !unchecked) CheckMajor(in, at + 4, type);
  }
  return true;
}

}  // namespace

std::optional<Metadata> DecodeMetadata(BodyReader& in, Layout* layout) {
  if (in.size() < kMetadataHead) {
    in.ReportLength("a body of at least 40 bytes");
    return std::nullopt;
  }
  Metadata metadata{in.Word(0), Version{in.Word(4)}, in.Word(8), in.Word(12)};
  if (metadata.magic != kMagic) {
    in.Report(DefectKind::kBadMagic, 0, 4, Phrase("the magic ", Hex{kMagic}),
              Phrase("It is ", Hex{metadata.magic}, "."));
  }
  CheckMajor(in, 4);
  PartLog log(kMetadataHead, layout != nullptr);
  Position at = kTextOffsets;
  for (const TextField& field : kTextFields) {
    const Position offset = in.Word(at);
    if (offset == 0 && !PointsIntoHead(in)) {
      in.Report(DefectKind::kNullOffset, at, 4,
                Phrase("an offset of at least 40 for the ", field.name), "It is 0.",
                "An empty string still needs its NUL, and an offset that leads to it.");
      if (layout != nullptr) layout->empty_at_zero = true;
    } else {
      if (!CheckOffset(in, at, field.name, 1)) return std::nullopt;
      const std::string_view rest = in.Text(offset, in.size() - offset);
      const std::size_t length = rest.find('\0');
      if (length == std::string_view::npos) {
        in.Report(DefectKind::kBadString, offset, rest.size(),
                  Phrase("a NUL after the ", field.name), "The body ends first.");
        return std::nullopt;
      }
      metadata.*field.member = rest.substr(0, length);
      log.Add({field.name}, offset, length + 1);
    }
    at += 4;
  }
  if (!DecodeVersionTable(in, metadata, log)) return std::nullopt;
  if (layout != nullptr) log.Describe(in.size(), *layout);
  return metadata;
}

void EncodeBody(const Metadata& packet, const Layout& layout, ByteOrder order, Bytes& out) {
  constexpr PartWriter::Id kHead = PartWriter::kHead;
  PartWriter parts(order);
  for (const std::uint32_t word : {packet.magic, static_cast<std::uint32_t>(packet.version),
                                   packet.max_data_length, packet.pid}) {
    Append(parts.bytes(kHead), word, order);
  }
  for (const TextField& field : kTextFields) {
    const std::string& text = packet.*field.member;
    PartWriter::Id part = kHead;
    if (!text.empty() || !layout.empty_at_zero) {
      part = parts.Add(field.name);
      parts.bytes(part).assign(text.c_str(), text.c_str() + text.size() + 1);
    }
    parts.Point(kHead, part, kHead);
  }
  const PartWriter::Id table = parts.Add("versions");
  AppendHalves(parts.bytes(table), packet.versions.size(), 0, order);
  for (const PacketVersion& entry : packet.versions) {
    Append(parts.bytes(table), static_cast<std::uint32_t>(entry.type), order);
    Append(parts.bytes(table), static_cast<std::uint32_t>(entry.version), order);
  }
  parts.Point(kHead, table, kHead);
  Append(parts.bytes(kHead), std::uint32_t{0}, order);
  parts.Finish(layout, out);
}

}  // namespace wire
}  // namespace pipecheck
