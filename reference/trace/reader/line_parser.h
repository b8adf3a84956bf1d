// Reads the lines of a JSON Lines trace with simdjson.
#pragma once

#include <memory>
#include <string_view>

#include "reference/trace/record.h"

namespace pipecheck::trace {

// It keeps its buffers from one line to the next.
class LineParser {
 public:
  LineParser();
  ~LineParser();

  // Gives and throws what FromJsonLine does.
  Record Parse(std::string_view line);

 private:
  struct Buffers;

  std::unique_ptr<Buffers> buffers_;
};

}  // namespace pipecheck::trace
