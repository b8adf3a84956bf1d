#include "reference/trace/text.h"

#include <gtest/gtest.h>

namespace pipecheck::trace {
namespace {

TEST(Text, PrintableEscapesWhatATerminalWouldObey) {
  EXPECT_EQ(Printable("a\x1b[2J\r\n\xc2\x9b\xff"), R"(a\x1b[2J\x0d\n\xc2\x9b\xff)");
  EXPECT_EQ(Printable("\xe2\x80\xae"), R"(\xe2\x80\xae)");
  EXPECT_EQ(Printable("µs <\"&> \\"), "µs <\"&> \\");
}

TEST(Text, EscapedBytesComeBack) {
  EXPECT_EQ(EscapeBytes("µ\xb5"), "µ\uf7b5");
  for (const std::string_view bytes : {"", "\xff\xc3", "\uf7b5", "\xed\xa0\x80", "\xc0\x80x"}) {
    EXPECT_EQ(UnescapeBytes(EscapeBytes(bytes)), bytes);
  }
}

TEST(Text, HexIsReadAsPeopleTypeIt) {
  EXPECT_EQ(ToHex(Bytes{0, 0xab}), "00ab");
  EXPECT_EQ(FromHex(" 00 AB"), (Bytes{0, 0xab}));
  for (const char* bad : {"0", "0g", "-1", "0 0"}) EXPECT_FALSE(FromHex(bad)) << bad;
}

}  // namespace
}  // namespace pipecheck::trace
