#include "conformance/ledger/adapter_lines.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include <fmt/format.h>

#include "process/subject/subject.h"

namespace pipecheck::conformance {
namespace {

std::string Shorten(std::string_view text) {
  constexpr std::size_t kShown = 120;
  return std::string(text.substr(0, kShown)) + (text.size() > kShown ? "..." : "");
}

std::optional<std::uint64_t> AsWholeNumber(const Json& value) {
  if (value.is_number_unsigned()) return value.get<std::uint64_t>();
  if (value.is_number_integer() && value >= 0) return value.get<std::uint64_t>();
  if (!value.is_string()) return std::nullopt;
  const std::string_view digits = value.get_ref<const std::string&>();
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  return error == std::errc{} && end == digits.end() ? std::optional(number) : std::nullopt;
}

template <class Record>
std::string NameOfOwner(const std::vector<Record>& records, Uid uid) {
  const auto record = std::ranges::find(records, uid, &Record::uid);
  return uid == 0 || record == records.end() ? "" : record->name;
}

}  // namespace

std::string ShowJson(const Json& value) {
  return Shorten(value.dump(-1, ' ', false, Json::error_handler_t::replace));
}

void RefuseLine(const std::string& problem, std::string_view line) {
  throw process::NoVerdict(fmt::format("The adapter {}: {}", problem, Shorten(line)));
}

std::uint64_t WholeNumber(const Json& line, const char* field) {
  const auto number = AsWholeNumber(line.value(field, Json()));
  if (!number) RefuseLine(fmt::format("gave no whole number in \"{}\"", field), ShowJson(line));
  return *number;
}

Json DescribeCounter(const CounterDirectory& directory, const CategoryRecord& category,
                     const CounterRecord& counter) {
  return {{"category", category.name},
          {"name", counter.name},
          {"description", counter.description},
          {"class", counter.counter_class == CounterClass::kDelta ? "delta" : "absolute"},
          {"interpolation", counter.interpolation == Interpolation::kLinear ? "linear" : "step"},
          {"multiplier", counter.multiplier},
          {"units", counter.units},
          {"device", NameOfOwner(directory.devices, counter.device)},
          {"set", NameOfOwner(directory.sets, counter.set)},
          {"cores", counter.last_uid - counter.first_uid + 1}};
}

std::string Difference(const Json& expected, const Json& actual) {
  for (const auto& [field, wanted] : expected.items()) {
    const Json given = actual.value(field, Json());
    const bool same_number =
        wanted.is_number_integer() && AsWholeNumber(given) == AsWholeNumber(wanted);
    const bool both_none =
        given.is_null() && wanted.is_string() && wanted.get<std::string>().empty();
    if (wanted == given || same_number || both_none) continue;
    return fmt::format("Its {} is {}, not {}.", field,
                       given.is_null() ? "missing" : ShowJson(given), ShowJson(wanted));
  }
  return "";
}

}  // namespace pipecheck::conformance
