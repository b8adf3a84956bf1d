#include "conformance/generator/covering_array.h"

#include <algorithm>
#include <set>
#include <stdexcept>

namespace pipecheck::conformance {

namespace {

constexpr std::size_t kOpen = SIZE_MAX;

// A value for some of the dimensions, and kOpen for the others.
using Partial = std::vector<std::size_t>;

void AddTuples(const Table& table, std::size_t from, std::size_t strength, Partial& tuple,
               std::set<Partial>& tuples) {
  if (strength == 0) return void(tuples.insert(tuple));
  for (std::size_t dimension = from; dimension < table.size(); ++dimension) {
    for (tuple[dimension] = 0; tuple[dimension] < table[dimension].values.size();
         ++tuple[dimension])
      AddTuples(table, dimension + 1, strength - 1, tuple, tuples);
    tuple[dimension] = kOpen;
  }
}

bool Holds(const Partial& row, const Partial& tuple) {
  return std::ranges::equal(tuple, row, [](std::size_t wanted, std::size_t given) {
    return wanted == kOpen || wanted == given;
  });
}

// The value of a dimension that completes the most tuples that are still missing.
std::size_t BestValue(const Table& table, std::size_t dimension, Partial row,
                      const std::set<Partial>& missing, Dice& dice) {
  std::vector<std::size_t> gains(table[dimension].values.size());
  for (const Partial& tuple : missing) {
    if (tuple[dimension] == kOpen) continue;
    row[dimension] = tuple[dimension];
    if (Holds(row, tuple)) ++gains[tuple[dimension]];
  }
  const std::size_t most = std::ranges::max(gains);
  std::size_t value = dice.Below(gains.size());
  while (gains[value] != most) value = (value + 1) % gains.size();
  return value;
}

}  // namespace

Row::Row(const Table& table, Dice& dice) : Row(table) {
  for (std::size_t i = 0; i < table.size(); ++i) choices_[i] = dice.Below(table[i].values.size());
}

std::size_t Row::Find(std::string_view name) const {
  const auto found = std::ranges::find(*table_, name, &Dimension::name);
  if (found == table_->end()) throw std::logic_error("there is no dimension " + std::string(name));
  return found - table_->begin();
}

bool Row::Is(std::string_view name, std::string_view value) const {
  const std::vector<std::string_view>& values = (*table_)[Find(name)].values;
  if (std::ranges::count(values, value) == 0)
    throw std::logic_error("there is no value " + std::string(value));
  return values[(*this)[name]] == value;
}

bool Row::IsAny(std::string_view name, std::initializer_list<std::string_view> values) const {
  return std::ranges::any_of(values, [&](std::string_view value) { return Is(name, value); });
}

void Row::Forgo(std::string_view name) {
  unplayed_[Find(name)] = true;
  Set(name, 0);
}

std::vector<std::string> Row::Words() const {
  std::vector<std::string> words;
  for (std::size_t i = 0; i < table_->size(); ++i) {
    const Dimension& dimension = (*table_)[i];
    if (!unplayed_[i])
      words.push_back(std::string(dimension.name) + "=" +
                      std::string(dimension.values[choices_[i]]));
  }
  return words;
}

// Each row starts from a tuple that is missing, and is filled in greedily.
std::vector<Row> Cover(const Table& table, std::size_t strength, std::uint64_t seed) {
  Dice dice(seed, 0);
  std::set<Partial> missing;
  Partial open(table.size(), kOpen);
  AddTuples(table, 0, strength, open, missing);
  std::vector<Row> rows;
  while (!missing.empty()) {
    Partial partial = *std::next(missing.begin(), dice.Below(missing.size()));
    Row& row = rows.emplace_back(table);
    for (std::size_t i = 0; i < table.size(); ++i) {
      if (partial[i] == kOpen) partial[i] = BestValue(table, i, partial, missing, dice);
      row.Set(table[i].name, partial[i]);
    }
    std::erase_if(missing, [&](const Partial& tuple) { return Holds(partial, tuple); });
  }
  return rows;
}

}  // namespace pipecheck::conformance
