#include "reference/trace/reader/line_parser.h"

#include <stdexcept>
#include <string>

#include <gtest/gtest.h>

#include "reference/trace/record_json.h"

namespace pipecheck::trace {
namespace {

std::string RecordOrRefusal(auto read) {
  try {
    return ToJsonLine(read());
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

TEST(LineParser, AgreesWithTheReaderOfDocumentsOnEverySpelling) {
  LineParser parser;
  const auto compare = [&](const std::string& line) {
    EXPECT_EQ(RecordOrRefusal([&] { return parser.Parse(line); }),
              RecordOrRefusal([&] { return FromJsonLine(line); }))
        << line;
  };
  for (const std::string value : {"0",
                                  "-1",
                                  "2.0",
                                  "0.123456789012",
                                  "1e19",
                                  "1e999",
                                  "9223372036854775808",
                                  "18446744073709551616",
                                  "01",
                                  "true",
                                  "null",
                                  "[]",
                                  "{}",
                                  "[1,",
                                  R"(" 0x1F ")",
                                  R"("7")",
                                  R"("Big")",
                                  R"("1.2.3")",
                                  R"("a\u0000\"\n")",
                                  R"("\ud83d\ude00")",
                                  R"("\ud83d")",
                                  R"("\ude00")",
                                  R"("\uf7ff")",
                                  "\"\xff\"",
                                  "\"\t\""}) {
    for (const std::string field : {"type", "time_ns", "joined", "byte_order", "version", "info",
                                    "versions", "layout", "pid\":1,\"pid", "p\\u0069d", "other"}) {
      compare(R"({"type":"metadata",")" + field + "\":" + value + "}");
    }
    compare(R"({"type":"counter_directory","categories":[{"name":"a","counters":)"
            R"([{"first_uid":1,"name":"b","multiplier":)" +
            value + "}]}]}");
    compare(value);
  }
  for (std::size_t depth = 60; depth < 68; ++depth)
    compare(R"({"type":)" + std::string(depth, '[') + std::string(depth, ']') + "}");
  compare("\xef\xbb\xbf{\"type\":\"hang_up\"}");
  compare(R"({"type":"hang_up"} {"type":"hang_up"})");
}

}  // namespace
}  // namespace pipecheck::trace
