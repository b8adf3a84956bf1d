// A capture is a u64 time, for a job a u64 object id, then packed (u16 uid, u32 value) pairs.
#include "reference/wire/codecs.h"

namespace pipecheck::wire {
namespace {

constexpr std::size_t kPairSize = 6;

std::optional<std::vector<CounterValue>> DecodePairs(BodyReader& in, Position head) {
  if (in.size() < head || (in.size() - head) % kPairSize != 0) {
    const bool padded = in.size() > head && (in.size() - head) % 8 == 0;
    in.ReportLength(Phrase("a body of ", head, " + 6n bytes"),
                    padded ? "The pairs look padded to 8 bytes; they are 6 bytes, packed." : "");
    return std::nullopt;
  }
  std::vector<CounterValue> values(static_cast<std::size_t>(in.size() - head) / kPairSize);
  for (Position at = head; CounterValue & pair : values) {
    pair = {in.Get<Uid>(at), in.Word(at + 2)};
    at += kPairSize;
  }
  return values;
}

void EncodePairs(const std::vector<CounterValue>& values, ByteOrder order, Bytes& out) {
  const std::size_t start = out.size();
  out.resize(start + values.size() * kPairSize);
  std::uint8_t* to = out.data() + start;
  for (const CounterValue pair : values) to = Store(Store(to, pair.uid, order), pair.value, order);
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
