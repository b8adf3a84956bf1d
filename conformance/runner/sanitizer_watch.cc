#include "conformance/runner/sanitizer_watch.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>

namespace pipecheck::conformance {
namespace {

constexpr int kReportLines = 8;
constexpr std::size_t kLongestReportLine = SanitizerWatch::kMostBytes / kReportLines - 1;

bool StartsAReport(const std::string& line) {
  constexpr std::array kStarts{"*==ERROR: *Sanitizer: *",
                               "*WARNING: ThreadSanitizer: *",
                               "*WARNING: MemorySanitizer: *",
                               "WARNING: DATA RACE*",                   // Go's ThreadSanitizer.
                               "*.[a-zA-Z]*:[0-9]*: runtime error: *",  // UBSan, after a place.
                               "*<unknown>: runtime error: *",
                               "*+0x*): runtime error: *"};
  return std::ranges::any_of(kStarts,
                             [&](const char* glob) { return fnmatch(glob, line.c_str(), 0) == 0; });
}

}  // namespace

void SanitizerWatch::Feed(std::string_view text) {
  while (!text.empty() && lines_ < kReportLines) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    line_ += text.substr(0, std::min(end, kLongestReportLine - line_.size()));
    if (end == text.size()) return;
    OnLine();
    line_.clear();
    text.remove_prefix(end + 1);
  }
}

void SanitizerWatch::OnLine() {
  // A sanitizer may be told to use colours.
  for (std::size_t at = 0; (at = line_.find("\x1b[", at)) != std::string::npos;)
    line_.erase(at, std::min(line_.find('m', at), line_.size()) - at + 1);
  if (lines_ == 0 && !StartsAReport(line_)) return;
  report_ += line_ + '\n';
  lines_ = line_.starts_with("SUMMARY: ") ? kReportLines : lines_ + 1;
}

}  // namespace pipecheck::conformance
