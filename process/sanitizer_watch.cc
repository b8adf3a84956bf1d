#include "process/sanitizer_watch.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>

#include <climits>

namespace pipecheck::process {
namespace {

constexpr int kReportLines = 8;
constexpr std::size_t kLongestReportLine = SanitizerWatch::kMostBytes / kReportLines - 1;

constexpr std::size_t kLongestLineRead = 2 * std::size_t{PATH_MAX};

bool Matches(const char* glob, const std::string& text) {
  return fnmatch(glob, text.c_str(), FNM_EXTMATCH) == 0;
}

// UBSan starts with a place: a file of any name with its line, an address, or "<unknown>". A
// program's own log may have a time of day there.
bool IsOfUbsan(const std::string& line) {
  const std::size_t end = line.find(": runtime error: ");
  if (end == std::string::npos) return false;
  const std::string place = line.substr(0, end).substr(line.rfind(' ', end) + 1);
  if (Matches("*([-0-9/[T])[0-9]:[0-5][0-9]:[0-5][0-9]", place)) return false;
  return Matches("*:+([0-9])", place) || Matches("*+0x*)", place) || place.ends_with("<unknown>");
}

bool StartsAReport(const std::string& line) {
  constexpr std::array kStarts{"*==ERROR: *Sanitizer: *", "*WARNING: ThreadSanitizer: *",
                               "*WARNING: MemorySanitizer: *", "SUMMARY: *Sanitizer: *",
                               "WARNING: DATA RACE*"};  // Go's ThreadSanitizer.
  return IsOfUbsan(line) ||
         std::ranges::any_of(kStarts, [&](const char* glob) { return Matches(glob, line); });
}

}  // namespace

void SanitizerWatch::Feed(std::string_view text) {
  while (!text.empty() && lines_ < kReportLines) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    line_ += text.substr(0, std::min(end, kLongestLineRead - line_.size()));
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
  report_ += line_.substr(0, kLongestReportLine) + '\n';
  lines_ = line_.starts_with("SUMMARY: ") ? kReportLines : lines_ + 1;
}

}  // namespace pipecheck::process
