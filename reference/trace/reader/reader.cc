#include "reference/trace/reader/reader.h"

#include <algorithm>
#include <array>
#include <istream>
#include <map>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "pipecheck/wire/framer.h"
#include "reference/trace/file_kind.h"
#include "reference/trace/reader/line_parser.h"
#include "reference/trace/reader/line_splitter.h"
#include "reference/trace/reader/run_splitter.h"
#include "reference/trace/text.h"

namespace pipecheck::trace {
namespace {

constexpr std::size_t kBlockSize = std::size_t{128} << 10;

ByteView AsBytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

// Some AMD processors take five times as long to copy from the page cache to an address just after
// the start of a page, which is where malloc puts a large block.
struct alignas(64) Block : std::array<char, kBlockSize> {};

// Gives a stream's bytes as they arrive, and can look at its start first.
class Blocks {
 public:
  explicit Blocks(std::istream& in) : in_(in) {}

  // At least `size` bytes, unless the stream is shorter.
  std::string_view Start(std::size_t size) {
    while (held_ < size && ReadMore()) {
    }
    return {buffer_->data(), held_};
  }

  // Empty at the end.
  std::string_view Next() {
    if (held_ == 0) ReadMore();
    return {buffer_->data(), std::exchange(held_, 0)};
  }

 private:
  bool ReadMore() {
    char* const to = buffer_->data() + held_;
    std::streamsize count = in_.readsome(to, static_cast<std::streamsize>(kBlockSize - held_));
    if (count == 0) count = in_.read(to, 1).gcount();  // This waits.
    if (in_.bad()) throw std::runtime_error("it could not be read to its end");
    held_ += static_cast<std::size_t>(count);
    return count > 0;
  }

  std::istream& in_;
  std::unique_ptr<Block> buffer_ = std::make_unique_for_overwrite<Block>();
  std::size_t held_ = 0;
};

// A header of a known type. With reserved bits set that could be chance, so more must fit.
std::optional<PacketType> FirstType(Blocks& blocks) {
  const ByteView start = AsBytes(blocks.Start(kHeaderSize));
  if (start.size() < kHeaderSize) return std::nullopt;
  if (Load<std::uint64_t>(start.data(), kNativeOrder) == 0) {
    // Arm NN's incoming file has a header of zeros for each time that it waited in vain.
    const std::string_view longer = blocks.Start(kSniffSize);
    const std::size_t next =
        std::min(longer.find_first_not_of('\0'), longer.size()) / kHeaderSize * kHeaderSize;
    if (longer.substr(next).starts_with(std::string_view("\0\0\1\0\0\0\0\0", kHeaderSize)))
      return PacketType::kAcknowledgement;
    if (longer.find_first_not_of('\0') >= 2 * kHeaderSize) return std::nullopt;
  }
  std::optional<PacketType> likely;
  for (const ByteOrder order : {ByteOrder::kLittle, ByteOrder::kBig}) {
    const auto word = Load<std::uint32_t>(start.data(), order);
    if (IsKnown(PacketType{word})) return PacketType{word};
    const PacketType type{word & 0xffff0000};
    if (!IsKnown(type) || Load<std::uint32_t>(start.data() + 4, order) > 2 * kMaxBodySize) continue;
    const ByteView longer = AsBytes(blocks.Start(kHeaderSize + sizeof kMagic));
    const bool magic = longer.size() >= kHeaderSize + sizeof kMagic &&
                       Load<std::uint32_t>(longer.data() + kHeaderSize, order) == kMagic;
    if (magic || (type != PacketType::kMetadata && !likely)) likely = type;
  }
  return likely;
}

// Both sides send selections, so after one the next packets decide.
Side SenderOf(PacketType first, Blocks& blocks) {
  if (!IsSentBy(first, Side::kHost)) return Side::kTarget;
  if (!IsSentBy(first, Side::kTarget)) return Side::kHost;
  Framer framer;
  framer.Feed(AsBytes(blocks.Start(kSniffSize).substr(0, kSniffSize)));
  while (const auto frame = framer.Next()) {
    const bool target = IsSentBy(frame->type, Side::kTarget);
    if (target != IsSentBy(frame->type, Side::kHost)) return target ? Side::kTarget : Side::kHost;
  }
  return Side::kHost;
}

std::string_view WithoutMark(std::string_view text) {
  return Trim(text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
}

void RefuseIfForeign(std::string_view start) {
  const std::string_view description = DescribeForeignFile(start.substr(0, kSniffSize));
  if (!description.empty()) throw std::runtime_error(std::string(description));
}

void RequireJsonLines(Blocks& blocks) {
  if (WithoutMark(blocks.Start(kHeaderSize)).starts_with('{')) return;
  const std::string_view start = blocks.Start(kSniffSize);
  if (WithoutMark(start).starts_with('{')) return;
  if (WithoutMark(start).empty()) throw std::runtime_error("it is empty");
  RefuseIfForeign(start);
  const std::string_view line = WithoutMark(start).substr(0, 40);
  if (std::ranges::all_of(line, [](char c) { return c >= '\t' && c <= '~'; })) {
    throw std::runtime_error(
        fmt::format("it is no trace: it starts with the text \"{}\", and JSON Lines has one object "
                    "on each line and nothing else",
                    line.substr(0, line.find_first_of("\r\n"))));
  }
  throw std::runtime_error(fmt::format(
      "it is no trace: it starts with {:02x}, which is neither a packet's header nor a JSON object",
      fmt::join(AsBytes(start.substr(0, kHeaderSize)), " ")));
}

void ReadJsonLines(Blocks& blocks, const PieceSink& sink) {
  Assembler assembler;
  LineParser parser;
  // If the first object is no record, this may tell what the file is instead.
  std::string start(blocks.Start(kHeaderSize).substr(0, kSniffSize));
  const auto refuse = [](std::uint64_t number, std::string_view why) {
    throw std::runtime_error(fmt::format("line {}: {}", number, why));
  };
  LineSplitter lines(kMaxLineSize, [&](std::string_view line) {
    if (WithoutMark(line).empty()) return;
    try {
      const Record record = parser.Parse(line);
      start.clear();
      assembler.Add(record, sink);
    } catch (const std::bad_alloc&) {
      refuse(lines.number(), "out of memory");
    } catch (const std::exception& error) {
      RefuseIfForeign(start);
      refuse(lines.number(), error.what());
    }
  });
  for (std::string_view block; !(block = blocks.Next()).empty();) {
    if (lines.Feed(block)) continue;
    RefuseIfForeign(start);
    refuse(lines.number(), fmt::format("it is over the limit of {} bytes", kMaxLineSize));
  }
  lines.Finish();
}

void ReadPieces(std::istream& in, const PieceSink& sink, std::optional<Side> sender) {
  Blocks blocks(in);
  const auto first = FirstType(blocks);
  if (!first) {
    RequireJsonLines(blocks);
    return ReadJsonLines(blocks, sink);
  }
  Piece piece{.sender = sender ? *sender : SenderOf(*first, blocks)};
  while (!(piece.bytes = AsBytes(blocks.Next())).empty()) sink(piece);
}

}  // namespace

void ReadTrace(std::istream& in, const PieceSink& sink, std::optional<Side> sender) {
  RunSplitter splitter(sink);
  ReadPieces(
      in, [&](const Piece& piece) { splitter.Feed(piece); }, sender);
  splitter.Finish();
}

Conversation ReadConversation(std::istream& in) {
  Conversation chunks;
  std::map<std::pair<std::uint32_t, Side>, std::size_t> last;
  std::chrono::nanoseconds time{};
  const auto add = [&](const Piece& piece) {
    const auto [entry, first] = last.try_emplace({piece.connection, piece.sender}, chunks.size());
    time = piece.time.value_or(time);
    if (first || !piece.joined || piece.bytes.empty()) {
      // Whatever the times say, a sender's bytes keep their order.
      chunks.push_back({piece.sender,
                        first ? time : std::max(time, chunks[entry->second].time),
                        {},
                        piece.connection});
      entry->second = chunks.size() - 1;
    }
    Bytes& bytes = chunks[entry->second].bytes;
    bytes.insert(bytes.end(), piece.bytes.begin(), piece.bytes.end());
  };
  ReadPieces(in, add, std::nullopt);
  std::ranges::stable_sort(chunks, {}, &Chunk::time);
  return chunks;
}

}  // namespace pipecheck::trace
