// A selection is a u32 period or a u64 object id, then u16 uids; or it is empty.
#include <stdexcept>

#include "reference/wire/codecs.h"

namespace pipecheck::wire {
namespace {

std::optional<std::vector<Uid>> DecodeUids(BodyReader& in, Position head) {
  if (in.size() < head || in.size() % 2 != 0) {
    in.ReportLength(Phrase("an empty body, or one of ", head, " + 2n bytes"));
    return std::nullopt;
  }
  std::vector<Uid> uids;
  uids.reserve(static_cast<std::size_t>(in.size() - head) / 2);
  for (Position at = head; at < in.size(); at += 2) uids.push_back(in.Get<Uid>(at));
  return uids;
}

}  // namespace

std::optional<PeriodicSelection> DecodePeriodicSelection(BodyReader& in) {
  if (in.size() == 0) return PeriodicSelection{.empty = true};
  auto uids = DecodeUids(in, 4);
  if (!uids) return std::nullopt;
  return PeriodicSelection{std::chrono::microseconds(in.Word(0)), std::move(*uids)};
}

std::optional<JobSelection> DecodeJobSelection(BodyReader& in) {
  if (in.size() == 0) return JobSelection{.empty = true};
  auto uids = DecodeUids(in, 8);
  if (!uids) return std::nullopt;
  return JobSelection{in.Get<std::uint64_t>(0), std::move(*uids)};
}

void EncodeBody(const PeriodicSelection& packet, const Layout& /*layout*/, ByteOrder order,
                Bytes& out) {
  if (packet.empty) return;
  const auto period = static_cast<std::uint32_t>(packet.period.count());
  if (period != packet.period.count()) {
    throw std::invalid_argument(
        Phrase("a period of ", packet.period.count(), " microseconds does not fit 32 bits"));
  }
  Append(out, period, order);
  for (const Uid uid : packet.uids) Append(out, uid, order);
}

void EncodeBody(const JobSelection& packet, const Layout& /*layout*/, ByteOrder order, Bytes& out) {
  if (packet.empty) return;
  Append(out, packet.object_id, order);
  for (const Uid uid : packet.uids) Append(out, uid, order);
}

}  // namespace pipecheck::wire
