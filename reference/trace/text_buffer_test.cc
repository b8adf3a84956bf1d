#include "reference/trace/text_buffer.h"

#include <limits>
#include <sstream>

#include <gtest/gtest.h>

namespace pipecheck::trace {
namespace {

TEST(TextBuffer, WritesTheLongestNumbers) {
  TextBuffer text;
  text << UINT64_MAX << ' ' << INT64_MIN << ' ' << Hex{UINT64_MAX} << ' ' << Hex{0} << ' '
       << -std::numeric_limits<double>::min() << ' ' << 1000.0 << ' ' << std::uint8_t{7};
  EXPECT_EQ(text.view(),
            "18446744073709551615 -9223372036854775808 0xffffffffffffffff 0x0 "
            "-2.2250738585072014e-308 1000 7");
}

TEST(TextBuffer, KeepsItsTextAsItGrowsAndStartsAgainOnceMoved) {
  TextBuffer text;
  std::string expected;
  for (std::size_t size = 0; size < 1000; ++size) {
    const std::string piece(size, static_cast<char>('a' + size % 26));
    text << piece;
    expected += piece;
  }
  std::ostringstream out;
  text.MoveTo(out);
  (text << "end").MoveTo(out);
  EXPECT_TRUE(out.str() == expected + "end");
}

TEST(TextBuffer, AJsonStringCannotEndEarly) {
  TextBuffer text;
  text << JsonString{"µs"} << JsonString{"a\"b"} << JsonString{"\\"} << JsonString{"\n\x01"};
  EXPECT_EQ(text.view(), R"("µs""a\"b""\\""\n\u0001")");
}

}  // namespace
}  // namespace pipecheck::trace
