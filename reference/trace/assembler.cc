#include "reference/trace/assembler.h"

#include <stdexcept>
#include <string>

#include "reference/trace/record_json.h"

namespace pipecheck::trace {
namespace {

// Nothing unless `bytes` are exactly one packet.
std::optional<Packet> DecodeOne(Decoder& decoder, ByteView bytes, ByteOrder order, Layout* layout) {
  Framer framer(order);
  framer.Feed(bytes);
  const auto frame = framer.Next();
  if (!frame || frame->bytes.size() != bytes.size()) return std::nullopt;
  Defects defects;
  return decoder.Decode(*frame, defects, layout);
}

}  // namespace

Assembler::Stream& Assembler::StreamOf(std::uint32_t connection, Side sender) {
  auto found = streams_.find(connection);
  if (found == streams_.end()) {
    const bool full = streams_.size() == kMaxConnections;
    const std::uint64_t limit = kMaxConnections - 1 + forgotten_ + ended_.size();
    if (connection > limit || (full && ended_.empty())) {
      throw std::invalid_argument("connection: the limit is " +
                                  std::to_string(kMaxConnections - 1) +
                                  ", plus one for each connection that has hung up");
    }
    // A side may still send after the other's hang-up, so a connection is kept while there is room.
    if (full) {
      streams_.erase(ended_.extract(ended_.begin()).value());
      ++forgotten_;
    }
    found =
        streams_.emplace(connection, std::array{Stream(Side::kTarget), Stream(Side::kHost)}).first;
  }
  return found->second[sender == Side::kTarget ? 0 : 1];
}

Bytes Assembler::Encode(const Record& record, const Packet& packet) {
  Stream& stream = StreamOf(record.connection, sender_);
  const ByteOrder order = stream.order.value_or(
      StreamOf(record.connection, Side::kTarget).order.value_or(ByteOrder::kLittle));

  Layout layout;
  const auto meaning = DecodeOne(stream.decoder, record.original, order, &layout);
  const bool unedited = meaning && layout == record.layout && SameMeaning(*meaning, packet);
  const bool directory = std::holds_alternative<TimelineDirectory>(packet);
  if (unedited && !directory) return record.original;

  Bytes bytes = stream.encoder.Encode(packet, record.layout, order);
  if (unedited) return record.original;
  if (directory) DecodeOne(stream.decoder, bytes, order, nullptr);  // Later messages follow it.
  return bytes;
}

void Assembler::Add(const Record& record, const PieceSink& sink) {
  const auto* packet = std::get_if<Packet>(&record.content);
  if (record.sender) {
    sender_ = *record.sender;
  } else if (packet != nullptr) {
    const bool host = IsSentBy(TypeOf(*packet), Side::kHost);
    if (host != IsSentBy(TypeOf(*packet), Side::kTarget))
      sender_ = host ? Side::kHost : Side::kTarget;
  }
  Stream& stream = StreamOf(record.connection, sender_);
  if (record.order) stream.order = record.order;

  Piece piece{sender_, record.connection, {}, record.time, record.joined};
  if (std::holds_alternative<HangUp>(record.content)) {
    ended_.insert(record.connection);
    return sink(piece);
  }
  const Bytes bytes = packet ? Encode(record, *packet) : std::get<LooseBytes>(record.content).bytes;
  std::size_t done = 0;
  for (const Split& split : record.splits) {
    if (split.offset <= done || split.offset >= bytes.size()) continue;  // An edit shortened it.
    piece.bytes = ByteView(bytes).subspan(done, split.offset - done);
    sink(piece);
    done = split.offset;
    piece.time = split.time;
    piece.joined = false;
  }
  piece.bytes = ByteView(bytes).subspan(done);
  if (!piece.bytes.empty()) sink(piece);
}

}  // namespace pipecheck::trace
