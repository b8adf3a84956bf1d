// Writes a conversation as it happens. A raw trace needs no writer: it is one sender's bytes.
#pragma once

#include <iosfwd>

#include "reference/trace/chunk.h"
#include "reference/trace/dissector.h"

namespace pipecheck::trace {

// Keeps both directions, times and write boundaries: ReadConversation gives the chunks back.
class JsonLinesWriter {
 public:
  explicit JsonLinesWriter(std::ostream& out);

  void Write(const Chunk& chunk);
  // Writes the packets that were cut off.
  void Finish() { dissector_.Finish(); }

 private:
  Dissector dissector_;
};

}  // namespace pipecheck::trace
