#include "process/sanitizer_watch.h"

#include <gmock/gmock.h>

namespace pipecheck::process {
namespace {

std::string ReportIn(std::string_view text) {
  SanitizerWatch watch;
  for (const char letter : text) watch.Feed({&letter, 1});
  return watch.report();
}

TEST(SanitizerWatch, FindsEachSanitizersReportAmongOtherLines) {
  for (const std::string start :
       {"==12==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x6\n",
        "==12==ERROR: LeakSanitizer: detected memory leaks\n",
        "==12==WARNING: MemorySanitizer: use-of-uninitialized-value\n",
        "WARNING: ThreadSanitizer: data race (pid=12)\n",
        "/usr/include/c++/12/array:209:17: runtime error: index 5 out of bounds\n",
        "my project/2:7: runtime error: load of null pointer\n",
        "(/bin/app+0x12ab): runtime error: division by zero\n",
        "src/wire.cc:7:12: runtime error: signed integer overflow\n"}) {
    const std::string report = start + "    #0 main\nSUMMARY: it\n";
    EXPECT_EQ(ReportIn("starting\n" + report + "going on\n"), report);
  }
  EXPECT_EQ(ReportIn("\x1b[1ma.c:1:2:\x1b[31m runtime error: \x1b[0mx\n"),
            "a.c:1:2: runtime error: x\n");
}

TEST(SanitizerWatch, FindsAReportAfterALongPath) {
  EXPECT_NE(ReportIn(std::string(3000, 'x') + ":1:2: runtime error: x\n"), "");
}

TEST(SanitizerWatch, IgnoresAProgramsOwnWords) {
  EXPECT_EQ(ReportIn("12:30:45: runtime error: retrying\nBuilt with AddressSanitizer: yes\n"
                     "Jan 1 2025-01-01T12:30:45: runtime error: retrying\n"
                     "panic: runtime error: recovered\n"
                     "==12==WARNING: AddressSanitizer failed to allocate 0x10 bytes\n"),
            "");
}

TEST(SanitizerWatch, KeepsOnlyTheStart) {
  std::string text = "WARNING: ThreadSanitizer: data race\n";
  for (int i = 0; i < 100; ++i) text += std::string(2000, 'x') + '\n';
  EXPECT_THAT(ReportIn(text).size(),
              testing::AllOf(testing::Gt(2000), testing::Le(SanitizerWatch::kMostBytes)));
}

}  // namespace
}  // namespace pipecheck::process
