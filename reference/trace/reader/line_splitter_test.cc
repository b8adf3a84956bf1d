#include "reference/trace/reader/line_splitter.h"

#include <gtest/gtest.h>

namespace pipecheck::trace {
namespace {

TEST(LineSplitter, FindsTheSameLinesWhereverBlocksEnd) {
  const std::string_view text = "a\nbb\r\n\r\nc\rd\n\r\re";
  for (std::size_t step = 1; step <= text.size(); ++step) {
    std::string lines;
    LineSplitter splitter(2, [&](std::string_view line) {
      lines += std::to_string(splitter.number()) + std::string(line) + " ";
    });
    for (std::size_t at = 0; at < text.size(); at += step)
      ASSERT_TRUE(splitter.Feed(text.substr(at, step)));
    splitter.Finish();
    EXPECT_EQ(lines, "1a 2bb 3 4c 5d 6 7 8e ") << step;
  }
}

TEST(LineSplitter, RefusesALongLineBeforeItEnds) {
  LineSplitter splitter(2, [](std::string_view /*line*/) {});
  EXPECT_TRUE(splitter.Feed("a\nbb"));
  EXPECT_FALSE(splitter.Feed("b"));
  EXPECT_EQ(splitter.number(), 2);
}

}  // namespace
}  // namespace pipecheck::trace
