#include "conformance/rules/tolerances.h"

#include <cctype>
#include <string_view>

#include <fmt/format.h>

namespace pipecheck::conformance {
namespace {

std::string LengthOf(Fixed time) {
  if (time % 1min == 0s) return fmt::format("{} min", time / 1min);
  if (time % 1s == 0s) return fmt::format("{} s", time / 1s);
  return time % 1ms == 0s ? fmt::format("{} ms", time / 1ms) : fmt::format("{} µs", time / 1us);
}

// The value, and whether the scale applies.
std::string CellsOf(Fixed time) { return LengthOf(time) + " | No"; }
std::string CellsOf(Timeout timeout) { return LengthOf(timeout.usual) + " | Yes"; }
std::string CellsOf(Window window) { return LengthOf(window.usual) + " | Over 1"; }
std::string CellsOf(Count count) { return fmt::format("{} |", count); }
std::string CellsOf(Ratio ratio) {
  return fmt::format("{}/{} |", ratio.numerator, ratio.denominator);
}

// "kStartUp" gives "start up".
std::string WordsOf(std::string_view name) {
  std::string words;
  for (const unsigned char letter : name.substr(1)) {
    if (std::isupper(letter) != 0 && !words.empty()) words += ' ';
    words += static_cast<char>(std::tolower(letter));
  }
  return words;
}

}  // namespace

std::string TolerancesAsMarkdown() {
  std::string text;
#define PIPECHECK_TOLERANCE_GROUP(title) \
  text += "\n### " title "\n\n| Name | Value | Scaled | Meaning |\n|---|---|---|---|\n";
#define PIPECHECK_TOLERANCE(kind, name, value, reason) \
  text += fmt::format("| {} | {} | {} |\n", WordsOf(#name), CellsOf(tolerance::name), reason);
#include "conformance/rules/tolerances.inc"
#undef PIPECHECK_TOLERANCE
#undef PIPECHECK_TOLERANCE_GROUP
  return text;
}

}  // namespace pipecheck::conformance
