#include "reference/trace/writer.h"

#include <ostream>

#include "reference/trace/record_json.h"
#include "reference/trace/text_buffer.h"

namespace pipecheck::trace {

JsonLinesWriter::JsonLinesWriter(std::ostream& out)
    : dissector_([&out, line = TextBuffer()](const Record& record, Extent /*extent*/) mutable {
        AppendJsonLine(record, line);
        (line << '\n').MoveTo(out);
      }) {}

void JsonLinesWriter::Write(const Chunk& chunk) {
  dissector_.Feed({chunk.sender, chunk.connection, chunk.bytes, chunk.time});
}

}  // namespace pipecheck::trace
