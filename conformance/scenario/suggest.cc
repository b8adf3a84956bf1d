#include "conformance/scenario/suggest.h"

#include <algorithm>
#include <numeric>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "conformance/scenario/quantities.h"
#include "conformance/scenario/yaml.h"
#include "reference/trace/text.h"

namespace pipecheck::conformance::scenario {
namespace {

std::size_t EditDistance(const std::string& one, const std::string& other) {
  std::vector<std::size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : one) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (c == other[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

// Of letters that differ, in either letter case. A word's part after a slash may stand for it, and
// a word that holds the wrong one is near.
std::size_t Remoteness(std::string_view wrong, std::string_view word) {
  constexpr std::size_t kCompared = 64;
  constexpr std::size_t kTelling = 3;
  const std::string one = Lowered(wrong.substr(0, kCompared));
  const std::string other = Lowered(word.substr(0, kCompared));
  const std::size_t distance =
      std::min(EditDistance(one, other), EditDistance(one, other.substr(other.find('/') + 1)));
  const std::string part = one.substr(one.find('/') + 1);
  const bool is_part = part.size() >= kTelling && other.find(part) != std::string::npos;
  return is_part ? std::min<std::size_t>(distance, 2) : distance;
}

}  // namespace

std::string Suggest(std::string_view wrong, const std::vector<std::string>& words) {
  constexpr std::size_t kListed = 30;
  if (words.empty()) return "";
  const std::string& nearest = *std::ranges::min_element(
      words, {}, [&](const std::string& word) { return Remoteness(wrong, word); });
  if (Remoteness(wrong, nearest) <= std::max<std::size_t>(2, wrong.size() / 3))
    return fmt::format(" Did you mean {}?", Quoted(nearest));
  return trace::Printable(fmt::format(
      " There are: {}{}.", fmt::join(std::span(words).first(std::min(words.size(), kListed)), ", "),
      words.size() > kListed ? " and more" : ""));
}

}  // namespace pipecheck::conformance::scenario
