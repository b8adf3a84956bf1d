// A trace file in either form is refused with a reason, or goes to JSON Lines and back unchanged.
#include <map>
#include <sstream>
#include <utility>

#include "fuzz/targets/script.h"
#include "fuzz/targets/targets.h"
#include "reference/trace/dump/text_dump.h"
#include "reference/trace/reader/line_parser.h"
#include "reference/trace/reader/reader.h"
#include "reference/trace/record_json.h"
#include "reference/trace/text.h"

namespace pipecheck::fuzz {
namespace {

using Streams = std::map<std::pair<std::uint32_t, Side>, std::string>;

// A short line can ask for a packet of many MiB, which would only slow the search.
constexpr std::size_t kLargestTrace = std::size_t{64} << 10;

void Note(const trace::Piece& piece, Streams& streams) {
  streams[{piece.connection, piece.sender}] += piece.bytes.empty() ? "<end>" : AsText(piece.bytes);
}

}  // namespace

void FuzzTrace(ByteView input) {
  trace::Conversation chunks;
  try {
    std::istringstream file{std::string(AsText(input))};
    std::size_t size = 0;
    trace::ReadTrace(file, [&](const trace::Piece& piece) {
      size += piece.bytes.size();
      if (size > kLargestTrace) throw std::runtime_error("too large");
      chunks.push_back({piece.sender,
                        piece.time.value_or(std::chrono::nanoseconds()),
                        {piece.bytes.begin(), piece.bytes.end()},
                        piece.connection});
    });
  } catch (const std::runtime_error& error) {
    return Require(*error.what() != '\0', "a refusal has a reason");
  }

  Streams before;
  Streams after;
  trace::TextDump dump;
  trace::LineParser parser;
  trace::Assembler assembler;
  trace::Dissector dissector([&](const trace::Record& record, trace::Extent extent) {
    std::istringstream lines(dump.Describe(record, extent));
    for (std::string line; std::getline(lines, line);) {
      Require(trace::Printable(line) == line, "a dump is safe to show");
    }
    assembler.Add(parser.Parse(trace::ToJsonLine(record)),
                  [&](const trace::Piece& piece) { Note(piece, after); });
  });
  for (const trace::Chunk& chunk : chunks) {
    const trace::Piece piece{chunk.sender, chunk.connection, chunk.bytes, chunk.time};
    Note(piece, before);
    dissector.Feed(piece);
  }
  dissector.Finish();
  Require(before == after, "encode gives back the bytes that dump read");
}

}  // namespace pipecheck::fuzz
