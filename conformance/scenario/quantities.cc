#include "conformance/scenario/quantities.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "conformance/monitor/describe.h"
#include "reference/trace/text.h"

namespace pipecheck::conformance::scenario {
namespace {

struct Unit {
  std::string_view name;
  std::int64_t nanoseconds;
};

// The largest first. Of two names for one unit, the first is written.
constexpr auto kUnits = std::to_array<Unit>({{"min", 60'000'000'000},
                                             {"s", 1'000'000'000},
                                             {"ms", 1'000'000},
                                             {"us", 1000},
                                             {"\u00b5s", 1000},
                                             {"\u03bcs", 1000},
                                             {"ns", 1}});

template <typename Number, typename... Base>
std::optional<Number> FromChars(std::string_view text, Base... base) {
  Number value{};
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value, base...);
  return result.ec == std::errc{} && result.ptr == end ? std::optional(value) : std::nullopt;
}

}  // namespace

std::string Lowered(std::string_view text) {
  std::string lowered(text);
  for (char& c : lowered) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lowered;
}

std::optional<bool> ParseFlag(std::string_view text) {
  const std::string word = Lowered(text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return std::nullopt;
}

std::optional<std::uint64_t> ParseWhole(std::string_view text) {
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  return FromChars<std::uint64_t>(text.substr(hex ? 2 : 0), hex ? 16 : 10);
}

std::optional<double> ParseNumber(std::string_view text) {
  if (const std::optional<std::uint64_t> whole = ParseWhole(text))
    return static_cast<double>(*whole);
  const std::optional<double> number = FromChars<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<Duration> ParseTime(std::string_view text) {
  constexpr std::int64_t kLongest = std::int64_t{1} << 61;
  if (text == "0") return Duration::zero();
  const std::size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::string name = Lowered(trace::Trim(text.substr(end)));
  const auto* const unit = std::ranges::find(kUnits, name, &Unit::name);
  const std::optional<double> number = FromChars<double>(text.substr(0, end));
  if (unit == kUnits.end() || !number) return std::nullopt;
  const double nanoseconds = *number * static_cast<double>(unit->nanoseconds);
  if (nanoseconds > static_cast<double>(kLongest)) return std::nullopt;
  const std::optional<std::int64_t> whole = FromChars<std::int64_t>(text.substr(0, end));
  return Duration(whole ? *whole * unit->nanoseconds : std::llround(nanoseconds));
}

std::string TimeText(Duration time) {
  if (time == Duration::zero()) return "0s";
  const Unit& unit = *std::ranges::find_if(
      kUnits, [&](const Unit& each) { return time.count() % each.nanoseconds == 0; });
  return fmt::format("{}{}", time.count() / unit.nanoseconds, unit.name);
}

std::string NumberText(double number) {
  constexpr double kWithoutDecimals = 1000;
  const bool is_whole = number == std::floor(number) || std::abs(number) >= kWithoutDecimals;
  return is_whole ? fmt::format("{:.0f}", number) : fmt::format("{:.4g}", number);
}

std::string RangeText(const Range& range, bool of_times) {
  const auto text = [&](double end) {
    return of_times ? Describe(Duration(static_cast<std::int64_t>(end))) : NumberText(end);
  };
  if (!range.max) return "at least " + text(range.min.value_or(0));
  if (!range.min) return "at most " + text(*range.max);
  if (range.min == range.max) return "exactly " + text(*range.min);
  return fmt::format("from {} to {}", text(*range.min), text(*range.max));
}

}  // namespace pipecheck::conformance::scenario
