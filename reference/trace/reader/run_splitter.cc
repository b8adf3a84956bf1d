#include "reference/trace/reader/run_splitter.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

#include "pipecheck/wire/metadata.h"
#include "pipecheck/wire/packet_type.h"

namespace pipecheck::trace {
namespace {

// Metadata is known by its header, magic and version.
constexpr std::size_t kSignatureSize = 16;
constexpr std::size_t kMostHeld = std::size_t{64} << 10;
constexpr std::size_t kLeastJoined = 256;
// Without framing, all that follows counts as one packet.
constexpr std::uint64_t kEndless = std::numeric_limits<std::uint64_t>::max();

std::uint32_t Word(ByteView bytes, std::size_t index, ByteOrder order) {
  return Load<std::uint32_t>(bytes.data() + 4 * index, order);
}

// Nothing unless the bytes start with metadata.
std::optional<ByteOrder> MetadataOrder(ByteView bytes) {
  if (bytes.size() < kSignatureSize || Word(bytes, 0, kNativeOrder) != 0) return std::nullopt;
  for (const ByteOrder order : {ByteOrder::kLittle, ByteOrder::kBig}) {
    const std::uint32_t length = Word(bytes, 1, order);
    if (length >= 40 && length <= 4096 && Word(bytes, 2, order) == kMagic &&
        MajorOf(Version{Word(bytes, 3, order)}) == 1) {
      return order;
    }
  }
  return std::nullopt;
}

// The first metadata at or after `from`, or the size. It is found by one byte of the magic, since
// memchr is much quicker than any search for four. The other inner byte is in Arm NN's GUID for
// start_of_life.
std::size_t FindMetadata(ByteView bytes, std::size_t from) {
  constexpr int kByte = (kMagic >> 8) & 0xff;
  for (std::size_t at = from + kHeaderSize + 1; at < bytes.size(); ++at) {
    const void* const found = std::memchr(&bytes[at], kByte, bytes.size() - at);
    if (found == nullptr) break;
    at = static_cast<const std::uint8_t*>(found) - bytes.data();
    for (const std::size_t before : {kHeaderSize + 2, kHeaderSize + 1}) {
      if (at >= from + before && MetadataOrder(bytes.subspan(at - before))) return at - before;
    }
  }
  return bytes.size();
}

std::uint64_t PacketSize(ByteView header, ByteOrder order) {
  constexpr std::uint32_t kSequenceFlag = 1U << 24;
  std::uint32_t length = Word(header, 1, order);
  if (FamilyOf(PacketType{Word(header, 0, order)}) == 1) length &= ~kSequenceFlag;
  return length > kMaxBodySize ? kEndless : kHeaderSize + length;
}

}  // namespace

void RunSplitter::Feed(const Piece& piece) {
  if (piece.time || piece.sender != Side::kTarget || piece.bytes.empty() ||
      piece.connection != connection_.value_or(piece.connection)) {
    Finish();
  }
  if (!follows_packets_) return FollowTimes(piece);
  connection_ = piece.connection;
  ByteView bytes = piece.bytes;
  // What is held is mostly decided by a few more bytes, so the others need not be copied.
  while (!held_.empty() && !bytes.empty()) {
    const ByteView more = bytes.first(std::min(bytes.size(), std::max(held_.size(), kLeastJoined)));
    held_.insert(held_.end(), more.begin(), more.end());
    const std::size_t left = held_.size() - Split(held_);
    const std::size_t returned = left <= more.size() ? left : 0;
    held_.erase(held_.begin(), held_.end() - static_cast<std::ptrdiff_t>(left - returned));
    bytes = bytes.subspan(more.size() - returned);
  }
  if (bytes.empty()) return;
  const ByteView rest = bytes.subspan(Split(bytes));
  held_.assign(rest.begin(), rest.end());
}

void RunSplitter::Finish() {
  follows_packets_ = false;
  Pass(std::exchange(held_, {}));
}

void RunSplitter::FollowTimes(const Piece& piece) {
  if (piece.sender == Side::kTarget && piece.bytes.empty()) {
    times_.erase(piece.connection);
  } else if (piece.sender == Side::kTarget && piece.time) {
    const auto last = times_.try_emplace(piece.connection, *piece.time).first;
    if (std::exchange(last->second, *piece.time) > *piece.time && MetadataOrder(piece.bytes))
      sink_({.connection = piece.connection});
  }
  sink_(piece);
}

std::optional<bool> RunSplitter::BeginsRun(ByteView bytes, ByteOrder order) const {
  const std::size_t size = PacketSize(bytes, order);
  if (bytes.size() < size) return std::nullopt;
  if (metadata_.empty()) return false;
  if (!std::ranges::equal(bytes.first(size), metadata_)) return true;
  if (!past_handshake_) return false;
  for (std::size_t at = size; at < kMostHeld; at += size) {
    if (bytes.size() < at + kHeaderSize) return std::nullopt;
    const PacketType next{Word(bytes.subspan(at), 0, order)};
    if (next != PacketType::kMetadata) return next == PacketType::kCounterDirectory;
  }
  return true;  // So many repeats are a handshake.
}

std::size_t RunSplitter::Split(ByteView bytes) {
  std::size_t passed = 0;
  std::size_t at = 0;
  const auto end_run = [&] {
    Pass(bytes.subspan(passed, at - passed));
    passed = at;
    sink_({.connection = connection_.value_or(0), .between_runs = true});
    metadata_.clear();
    past_handshake_ = false;
  };
  for (std::size_t next = FindMetadata(bytes, 0); at < bytes.size();) {
    const ByteView rest = bytes.subspan(at);
    if (left_ == 0) {
      if (rest.size() < kHeaderSize) break;
      const bool is_metadata = Word(rest, 0, order_) == 0;
      if (is_metadata && rest.size() < kSignatureSize) break;
      if (const std::optional<ByteOrder> order = MetadataOrder(rest)) {
        const std::optional<bool> begins = BeginsRun(rest, *order);
        if (!begins) break;
        if (*begins) end_run();
        order_ = *order;
        const ByteView packet = rest.first(PacketSize(rest, order_));
        metadata_.assign(packet.begin(), packet.end());
        at += packet.size();
        continue;
      }
      left_ = metadata_.empty() ? kEndless : PacketSize(rest, order_);
      past_handshake_ = past_handshake_ || (!is_metadata && !metadata_.empty());
    }
    if (next < at) next = FindMetadata(bytes, at);
    if (next < bytes.size() && next - at < left_) {
      at = next;
      left_ = 0;
      if (!metadata_.empty()) end_run();
    } else if (left_ <= rest.size()) {
      at += std::exchange(left_, 0);
    } else {
      // Its last bytes may be the first of a signature.
      const std::size_t safe = rest.size() - std::min(rest.size(), kSignatureSize - 1);
      at += safe;
      left_ -= safe;
      break;
    }
  }
  Pass(bytes.subspan(passed, at - passed));
  return at;
}

void RunSplitter::Pass(ByteView bytes) {
  if (!bytes.empty()) sink_({.connection = connection_.value_or(0), .bytes = bytes});
}

}  // namespace pipecheck::trace
