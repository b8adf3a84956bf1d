// Records as people read them.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "reference/timeline/guid_map.h"
#include "reference/trace/dissector.h"
#include "reference/trace/text_buffer.h"

namespace pipecheck::trace {

class TextDump {
 public:
  // Printable lines: a heading with the packet's number and offset, as findings give them, and
  // then its fields.
  void Describe(const Record& record, Extent extent, TextBuffer& out);
  std::string Describe(const Record& record, Extent extent);

  // One line that counts what has been described.
  std::string Totals() const;

 private:
  class Body;

  std::map<std::pair<std::uint32_t, Side>, std::uint64_t> packets_;
  std::uint64_t values_ = 0;
  std::array<std::uint64_t, std::variant_size_v<TimelineMessage>> messages_{};
  GuidMap<std::string> names_;  // Of the first labels and event classes.
};

}  // namespace pipecheck::trace
