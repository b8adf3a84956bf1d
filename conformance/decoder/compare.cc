#include "conformance/decoder/compare.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <stdexcept>

#include <fmt/format.h>

#include "reference/trace/json_fields.h"
#include "reference/trace/record_json.h"

namespace pipecheck::conformance {
namespace {

using trace::JsonIn;
using trace::JsonOut;

constexpr std::size_t kShownSize = 100;

struct OutputLine {
  std::size_t number;
  std::string type;
  JsonIn json;
};

// Throws std::runtime_error with a sentence about the first bad line.
std::vector<OutputLine> SplitLines(std::string_view text) {
  std::vector<OutputLine> lines;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (trace::Trim(line).empty()) continue;
    try {
      JsonIn json = trace::ParseJson(line);
      std::string type;
      const trace::JsonPlace place{json};
      trace::FieldReader(place).Required("type", type);
      for (char& c : type) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
      lines.push_back({number, std::move(type), std::move(json)});
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("Line {} is `{}`: {}.", number,
                                           trace::Trim(line).substr(0, kShownSize), error.what()));
    }
  }
  return lines;
}

// The one spelling of a line's meaning.
JsonOut Canonical(const JsonIn& line) {
  Packet packet = trace::PacketFromJson(line);
  // An empty selection means the same as one of nothing.
  if (auto* selection = std::get_if<PeriodicSelection>(&packet)) selection->empty = false;
  if (auto* selection = std::get_if<JobSelection>(&packet)) selection->empty = false;
  return JsonOut::parse(trace::ToJsonLine({.content = std::move(packet)}));
}

// What tells the items of a list apart: the first field, or a version's first two.
std::string Identity(const JsonOut& item) {
  if (!item.is_object() || item.empty()) return item.dump();
  return item.front().dump() + (item.contains("family") ? "/" + item["id"].dump() : "");
}

void PutInOrderOf(const JsonOut& expected, JsonOut& actual) {
  std::map<std::string, std::size_t> rank;
  for (const JsonOut& item : expected) rank.emplace(Identity(item), rank.size());
  std::multimap<std::size_t, JsonOut> sorted;
  for (const JsonOut& item : actual) {
    const auto found = rank.find(Identity(item));
    if (found == rank.end()) return;  // That item is the difference, and its place says most.
    sorted.emplace(found->second, item);
  }
  actual.clear();
  for (const auto& [position, item] : sorted) actual.push_back(item);
}

std::string Spelling(const JsonOut& value) {
  const std::string text = value.is_null() ? "absent" : value.dump();
  return text.size() > kShownSize ? text.substr(0, kShownSize) + "..." : text;
}

// Sets `expected` and `actual` of the difference.
bool Differs(const std::string& path, JsonOut& expected, JsonOut& actual, Difference& difference) {
  if (expected == actual) return false;
  if (expected.is_object() && actual.is_object()) {
    for (auto field = actual.begin(); field != actual.end(); ++field) expected[field.key()];
    for (auto field = expected.begin(); field != expected.end(); ++field) {
      const std::string inner = path + (path.empty() ? "" : ".") + field.key();
      if (Differs(inner, *field, actual[field.key()], difference)) return true;
    }
    return false;
  }
  if (expected.is_array() && actual.is_array()) {
    if (!path.ends_with("messages") && !path.ends_with("arguments")) PutInOrderOf(expected, actual);
    for (std::size_t i = 0; i < std::max(expected.size(), actual.size()); ++i) {
      if (Differs(fmt::format("{}[{}]", path, i), expected[i], actual[i], difference)) return true;
    }
    return false;
  }
  difference.expected = fmt::format("{} to be {}", path, Spelling(expected));
  difference.actual = fmt::format("It is {}.", Spelling(actual));
  return true;
}

std::optional<Difference> CompareLine(const OutputLine& expected, const OutputLine& printed,
                                      std::size_t packet) {
  if (printed.json == expected.json) return std::nullopt;
  Difference difference{.type = expected.type, .packet = packet};
  JsonOut wanted = Canonical(expected.json);
  JsonOut given;
  try {
    given = Canonical(printed.json);
  } catch (const std::runtime_error& error) {
    difference.expected = "the fields of a " + expected.type;
    difference.actual = fmt::format("In line {}, {}.", printed.number, error.what());
    return difference;
  }
  if (!Differs("", wanted, given, difference)) return std::nullopt;
  difference.expected += fmt::format(" in line {} ({})", printed.number, expected.type);
  return difference;
}

std::optional<Difference> CompareOrder(const std::vector<OutputLine>& expected,
                                       const std::vector<OutputLine>& printed) {
  for (std::size_t i = 0; i < printed.size(); ++i) {
    if (i < expected.size() && expected[i].type == printed[i].type) continue;
    return Difference{
        .expected = i < expected.size() ? "a line of type " + expected[i].type : "no more lines",
        .actual = fmt::format("Line {} has the type \"{}\".", printed[i].number,
                              printed[i].type.substr(0, kShownSize))};
  }
  return std::nullopt;
}

}  // namespace

std::vector<Difference> CompareDecoding(std::string_view expected, std::string_view printed) {
  const std::vector<OutputLine> wanted = SplitLines(expected);
  std::vector<OutputLine> given;
  try {
    given = SplitLines(printed);
  } catch (const std::runtime_error& error) {
    return {{.expected = "each line to be a JSON object with a type", .actual = error.what()}};
  }
  std::multimap<std::string, const OutputLine*> unmatched;
  for (const OutputLine& line : given) unmatched.emplace(line.type, &line);

  // A line that is left out or added shifts the others of its type, whose fields are not to blame.
  std::map<std::string, std::size_t> owed;
  for (const OutputLine& line : wanted) ++owed[line.type];
  std::map<std::string, std::size_t> came;
  for (const OutputLine& line : given) ++came[line.type];

  std::vector<Difference> differences;
  std::set<std::string> differing;
  bool complete = true;
  for (std::size_t packet = 0; packet < wanted.size(); ++packet) {
    const std::string& type = wanted[packet].type;
    std::optional<Difference> difference;
    if (const auto match = unmatched.lower_bound(type);
        match != unmatched.end() && match->first == type) {
      if (!differing.contains(type))
        difference = CompareLine(wanted[packet], *match->second, packet);
      unmatched.erase(match);
    } else {
      complete = false;
      difference = {type, packet, "a line of type " + type, "There is none for this packet.", true};
    }
    if (!difference || !differing.insert(type).second) continue;
    if (came[type] != 0 && came[type] != owed[type]) {
      complete = false;
      difference = {"", packet, fmt::format("{} lines of type {}", owed[type], type),
                    fmt::format("There are {}. They first differ at this packet.", came[type])};
    }
    differences.push_back(*difference);
  }
  if (const auto disorder = CompareOrder(wanted, given); disorder && complete) {
    differences.push_back(*disorder);
  }
  return differences;
}

std::vector<std::string> PacketTypesIn(std::string_view expected) {
  std::vector<std::string> types;
  for (OutputLine& line : SplitLines(expected)) types.push_back(std::move(line.type));
  return types;
}

}  // namespace pipecheck::conformance
