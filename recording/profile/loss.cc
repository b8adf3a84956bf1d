#include "recording/profile/loss.h"

#include <algorithm>
#include <array>
#include <limits>

#include <fmt/format.h>

namespace pipecheck::recording {
namespace {

struct LossWords {
  std::string_view name;
  std::string_view sentence;
  bool counted = true;
};

// In the order of Loss::Kind.
constexpr auto kLossWords = std::to_array<LossWords>({
    {"records", "Timeline records that the target dropped"},
    {"packets", "Timeline packets that the target dropped"},
    {"captures", "Counter captures that the target dropped"},
    {"guids", "Timeline objects that Arm NN numbered and never sent"},
    {"silence", "Arm NN's inferences and samples break off together", false},
    {"unfinished_runs", "Inferences whose start or end is missing"},
    {"unreadable_packets", "Packets that are unreadable"},
    {"cut", "The end of the trace is missing", false},
});

const LossWords& WordsOf(Loss::Kind kind) { return kLossWords.at(static_cast<std::size_t>(kind)); }

}  // namespace

void Losses::Add(const Loss& loss) {
  const auto [entry, is_new] = by_kind_.try_emplace(loss.kind, loss);
  if (is_new) return;
  Loss& sum = entry->second;
  sum.amount += std::min(loss.amount, std::numeric_limits<std::uint64_t>::max() - sum.amount);
  sum.from = std::min(sum.from, loss.from);
  sum.to = std::max(sum.to, loss.to);
}

bool Losses::of_timeline() const {
  return std::ranges::any_of(by_kind_, [](const auto& each) { return each.second.of_timeline(); });
}

bool Losses::of_counters() const {
  return std::ranges::any_of(by_kind_, [](const auto& each) { return each.second.of_counters(); });
}

std::string_view NameOf(Loss::Kind kind) { return WordsOf(kind).name; }

std::string Describe(const Loss& loss, std::uint64_t start) {
  const auto seconds = [&](std::uint64_t time) {
    return static_cast<double>(time - std::min(time, start)) / 1e9;
  };
  const LossWords& words = WordsOf(loss.kind);
  std::string text(words.sentence);
  if (words.counted) text += fmt::format(": {}", loss.amount);
  if (loss.to == 0) return text + ".";
  return text +
         fmt::format(", between {:.3f} s and {:.3f} s.", seconds(loss.from), seconds(loss.to));
}

}  // namespace pipecheck::recording
