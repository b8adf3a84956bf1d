#include "reference/trace/writer.h"

#include <ostream>

#include "reference/trace/record_json.h"

namespace pipecheck::trace {

JsonLinesWriter::JsonLinesWriter(std::ostream& out)
    : dissector_(
          [&out](const Record& record, Extent /*extent*/) { out << ToJsonLine(record) << '\n'; }) {}

void JsonLinesWriter::Write(const Chunk& chunk) {
  dissector_.Feed({chunk.sender, chunk.connection, chunk.bytes, chunk.time});
}

}  // namespace pipecheck::trace
