#include "reference/trace/record_json.h"

#include "reference/trace/line_writer.h"
#include "reference/trace/record_fields.h"

namespace pipecheck::trace {

void AppendJsonLine(const Record& record, TextBuffer& out) {
  LineWriter writer(out);
  WriteJson(writer, record);
}

std::string ToJsonLine(const Record& record) {
  TextBuffer line;
  AppendJsonLine(record, line);
  return std::string(line.view());
}

Record FromJsonLine(std::string_view line) {
  Record record;
  FromJson({.json = ParseJson(line), .strict = true}, record);
  return record;
}

Packet PacketFromJson(const JsonIn& line) {
  const JsonPlace place{line};
  FieldReader io(place);
  auto packet = MakeAlternative<Packet>(io.Get("type").NameOrNumber(kPacketNames, 0));
  AlternativeFields(io, packet);
  return packet;
}

bool SameMeaning(const Packet& a, const Packet& b) {
  return a == b || ToJsonLine({.content = a}) == ToJsonLine({.content = b});
}

}  // namespace pipecheck::trace
