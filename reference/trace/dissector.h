// Pieces to records. Every byte ends up in a record from which Assembler gives it back.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <utility>

#include "reference/trace/record.h"

namespace pipecheck::trace {

// Where a record's bytes lie in its sender's stream.
struct Extent {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

// A record is handed over as soon as its last byte has come. Memory is bounded by one packet for
// each sender and connection.
class Dissector {
 public:
  using Sink = std::function<void(const Record&, Extent)>;

  explicit Dissector(Sink sink);
  ~Dissector();

  void Feed(const Piece& piece);
  // Hands over the tails that were cut off.
  void Finish();

 private:
  class Stream;

  Sink sink_;
  std::map<std::pair<std::uint32_t, Side>, std::unique_ptr<Stream>> streams_;
};

}  // namespace pipecheck::trace
