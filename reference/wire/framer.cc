#include "pipecheck/wire/framer.h"

#include <algorithm>

#include "pipecheck/wire/metadata.h"
#include "reference/wire/phrase.h"

namespace pipecheck {
namespace {

constexpr std::uint32_t kSequenceFlag = 1U << 24;

PacketType TypeIn(ByteView header, ByteOrder order) {
  return static_cast<PacketType>(Load<std::uint32_t>(header.data(), order) & 0xffff0000);
}

std::uint32_t LengthWord(ByteView header, ByteOrder order) {
  return Load<std::uint32_t>(header.data() + 4, order);
}

bool StartsMetadata(ByteView header) {
  return Load<std::uint32_t>(header.data(), kNativeOrder) == 0;
}

// Without a magic: the order that leaves the low bits of word 0 clear, or gives the shorter length.
ByteOrder GuessOrder(ByteView header) {
  const auto oddness = [&](ByteOrder order) {
    return std::pair(Load<std::uint32_t>(header.data(), order) & 0xffff, LengthWord(header, order));
  };
  return oddness(ByteOrder::kBig) < oddness(ByteOrder::kLittle) ? ByteOrder::kBig
                                                                : ByteOrder::kLittle;
}

}  // namespace

Framer::Framer(std::optional<ByteOrder> order, std::size_t max_body_size)
    : order_(order), learns_(!order), max_body_size_(max_body_size) {}

void Framer::set_order(ByteOrder order) {
  order_ = order;
  learns_ = false;
}

void Framer::Feed(ByteView bytes) { input_ = bytes; }

void Framer::LearnOrder(ByteView bytes) {
  for (const ByteOrder order : {ByteOrder::kLittle, ByteOrder::kBig}) {
    if (Load<std::uint32_t>(bytes.data() + kHeaderSize, order) == kMagic) order_ = order;
  }
}

std::size_t Framer::Measure(ByteView bytes) {
  if (bytes.size() < kHeaderSize) return kHeaderSize;
  if (!order_) order_ = GuessOrder(bytes);
  if (learns_ && StartsMetadata(bytes)) {
    const std::uint32_t shortest =
        std::min(LengthWord(bytes, ByteOrder::kLittle), LengthWord(bytes, ByteOrder::kBig));
    if (shortest >= sizeof kMagic && shortest <= max_body_size_) {
      if (bytes.size() < kHeaderSize + sizeof kMagic) return kHeaderSize + sizeof kMagic;
      LearnOrder(bytes);
    }
  }
  const PacketType type = TypeIn(bytes, *order_);
  std::uint32_t length = LengthWord(bytes, *order_);
  if (FamilyOf(type) == 1) length &= ~kSequenceFlag;
  if (length > max_body_size_) {
    refusal_ =
        Defect{.kind = DefectKind::kTooLong,
               .offset = offset_ + 4,
               .length = 4,
               .expected = wire::Phrase("a body of at most ", max_body_size_, " bytes"),
               .actual = wire::Phrase("The header of ", NameOf(type), " claims ", length, ".")};
    if (__builtin_bswap32(length) <= 0xffff) {
      refusal_->hint = "The length seems to be in the other byte order.";
    }
  }
  return kHeaderSize + length;
}

[[gnu::always_inline]] inline Frame Framer::Take(ByteView packet) {
  Frame frame{
      .type = TypeIn(packet, *order_),
      .header_bits = static_cast<std::uint16_t>(Load<std::uint32_t>(packet.data(), *order_)),
      .order = *order_,
      .offset = offset_,
      .bytes = packet,
      .body = packet.subspan(kHeaderSize)};
  if (FamilyOf(frame.type) == 1 && (LengthWord(packet, *order_) & kSequenceFlag) != 0 &&
      frame.body.size() >= 4) {
    frame.sequence = Load<std::uint32_t>(frame.body.data(), *order_);
    frame.body = frame.body.subspan(4);
  }
  offset_ += packet.size();
  return frame;
}

std::optional<Frame> Framer::Next() {
  if (release_) partial_.clear();
  release_ = false;
  while (!refusal_) {
    const bool direct = partial_.empty();
    const std::size_t size = Measure(direct ? input_ : ByteView{partial_});
    if (refusal_) {
      if (direct) partial_.assign(input_.begin(), input_.begin() + kHeaderSize);
      partial_.resize(kHeaderSize);
      break;
    }
    if (direct && size <= input_.size()) {
      const ByteView packet = input_.first(size);
      input_ = input_.subspan(size);
      return Take(packet);
    }
    if (!direct && size <= partial_.size()) {
      release_ = true;
      return Take(partial_);
    }
    if (input_.empty()) break;
    const ByteView more = input_.first(std::min(size - partial_.size(), input_.size()));
    partial_.insert(partial_.end(), more.begin(), more.end());
    input_ = input_.subspan(more.size());
  }
  input_ = {};
  return std::nullopt;
}

std::optional<Defect> Framer::Unfinished() const {
  const ByteView rest = partial();
  if (rest.empty() || refusal_) return std::nullopt;
  Defect defect{.kind = DefectKind::kCutOff,
                .offset = offset_,
                .length = rest.size(),
                .expected = "a whole packet"};
  if (rest.size() < kHeaderSize) {
    defect.actual = wire::Phrase("The stream ends after ", rest.size(), " bytes of a header.");
    return defect;
  }
  const PacketType type = TypeIn(rest, *order_);
  const std::uint32_t length =
      LengthWord(rest, *order_) & (FamilyOf(type) == 1 ? ~kSequenceFlag : ~0U);
  const std::size_t arrived = rest.size() - kHeaderSize;
  defect.actual = wire::Phrase("The stream ends inside ", NameOf(type), ", after ", arrived,
                               " of the ", length, " bytes of its body.");
  if (length - arrived == kHeaderSize) {
    defect.hint = "The length is 8 too long: it seems to include the header.";
  }
  return defect;
}

}  // namespace pipecheck
