#include "reference/wire/encoder.h"

#include <stdexcept>
#include <type_traits>

#include "reference/wire/codecs.h"
#include "reference/wire/parts.h"

namespace pipecheck {

PacketType TypeOf(const Packet& packet) {
  if (const auto* raw = std::get_if<RawPacket>(&packet)) return raw->type;
  if (const auto* job = std::get_if<JobCapture>(&packet); job && job->phase == JobPhase::kAfter) {
    return PacketType::kPostJobCapture;
  }
  // The variant's order is that of kAllPacketTypes, with one alternative for both job captures.
  constexpr std::size_t kJobIndex = 9;
  static_assert(std::is_same_v<std::variant_alternative_t<kJobIndex, Packet>, JobCapture>);
  return kAllPacketTypes.at(packet.index() + (packet.index() > kJobIndex ? 1 : 0));
}

void Encoder::AppendBody(const Packet& packet, const Layout& layout, Bytes& out) {
  std::visit(
      [&]<class Body>(const Body& body) {
        if constexpr (std::is_same_v<Body, RawPacket>) {
          out.insert(out.end(), body.body.begin(), body.body.end());
        } else if constexpr (std::is_same_v<Body, TimelineMessages>) {
          if (!schema_) schema_.emplace(StandardTimelineDirectory());
          for (const TimelineMessage& message : body.messages) schema_->Write(message, order_, out);
        } else if constexpr (!std::is_empty_v<Body>) {
          wire::EncodeBody(body, layout, order_, out);
        }
      },
      packet);
}

void Encoder::Append(const Packet& packet, Bytes& out, const Layout& layout) {
  const std::size_t start = out.size();
  const PacketType type = TypeOf(packet);
  try {
    out.resize(start + kHeaderSize);
    if (layout.sequence) pipecheck::Append(out, *layout.sequence, order_);
    AppendBody(packet, layout, out);
    const std::uint64_t length = std::uint64_t{out.size() - start - kHeaderSize} + layout.trailing;
    wire::CheckBodySize(length + (FamilyOf(type) == 1 ? 1 : 0));  // Family 1 has 24 bits for it.
    out.resize(out.size() + layout.trailing);
    StoreHeader(out.data() + start,
                PacketType{static_cast<std::uint32_t>(type) | layout.header_bits},
                static_cast<std::uint32_t>(length) | (layout.sequence ? 1U << 24 : 0), order_);
  } catch (const std::invalid_argument&) {
    out.resize(start);
    throw;
  }
  if (const auto* directory = std::get_if<TimelineDirectory>(&packet)) schema_.emplace(*directory);
}

Bytes Encoder::Encode(const Packet& packet, const Layout& layout) {
  Bytes out;
  Append(packet, out, layout);
  return out;
}

}  // namespace pipecheck
