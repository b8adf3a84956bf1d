// A capture is a u64 time, for a job a u64 object id, then packed (u16 uid, u32 value) pairs.
#include <algorithm>
#include <array>

#include "reference/wire/codecs.h"
#include "reference/wire/pairs.h"

namespace pipecheck::wire {
namespace {

std::optional<std::vector<CounterValue>> DecodePairs(BodyReader& in, Position head) {
  if (in.size() < head || (in.size() - head) % kPairSize != 0) {
    const bool padded = in.size() > head && (in.size() - head) % 8 == 0;
    in.ReportLength(Phrase("a body of ", head, " + 6n bytes"),
                    padded ? "The pairs look padded to 8 bytes; they are 6 bytes, packed." : "");
    return std::nullopt;
  }
  std::vector<CounterValue> values(static_cast<std::size_t>(in.size() - head) / kPairSize);
  const ByteOrder order = in.frame().order;
  for (const std::uint8_t* from = in.frame().body.data() + head; CounterValue & pair : values) {
    pair = {Load<Uid>(from, order), Load<std::uint32_t>(from + 2, order)};
    from += kPairSize;
  }
  return values;
}

// Through a block on the stack, because growing `out` first would fill it with zeros.
void EncodePairs(std::span<const CounterValue> values, ByteOrder order, Bytes& out) {
  constexpr std::size_t kPairsInBlock = 256;
  std::array<std::uint8_t, kPairsInBlock * kPairSize> block;
  while (!values.empty()) {
    const auto part = values.first(std::min(kPairsInBlock, values.size()));
    values = values.subspan(part.size());
    out.insert(out.end(), block.data(), StorePairs(block.data(), part, order));
  }
}

}  // namespace

std::optional<PeriodicCapture> DecodePeriodicCapture(BodyReader& in) {
  auto values = DecodePairs(in, 8);
  if (!values) return std::nullopt;
  return PeriodicCapture{in.Get<std::uint64_t>(0), std::move(*values)};
}

std::optional<JobCapture> DecodeJobCapture(BodyReader& in, JobPhase phase) {
  auto values = DecodePairs(in, 16);
  if (!values) return std::nullopt;
  return JobCapture{phase, in.Get<std::uint64_t>(0), in.Get<std::uint64_t>(8), std::move(*values)};
}

void EncodeBody(const PeriodicCapture& packet, const Layout& /*layout*/, ByteOrder order,
                Bytes& out) {
  Append(out, packet.timestamp, order);
  EncodePairs(packet.values, order, out);
}

void EncodeBody(const JobCapture& packet, const Layout& /*layout*/, ByteOrder order, Bytes& out) {
  Append(out, packet.timestamp, order);
  Append(out, packet.object_id, order);
  EncodePairs(packet.values, order, out);
}

}  // namespace pipecheck::wire
