// A table of dimensions, and few rows of it in which every two or three values meet.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "reference/dice/dice.h"

namespace pipecheck::conformance {

struct Dimension {
  std::string_view name;
  std::vector<std::string_view> values;  // The plainest is first.
};

using Table = std::vector<Dimension>;

// One value of each dimension. A name or a value that the table lacks throws std::logic_error.
class Row {
 public:
  // The plainest. The table must outlive it.
  explicit Row(const Table& table)
      : table_(&table), choices_(table.size()), unplayed_(table.size()) {}
  // Any.
  Row(const Table& table, Dice& dice);

  bool Is(std::string_view name, std::string_view value) const;
  bool IsAny(std::string_view name, std::initializer_list<std::string_view> values) const;
  // The place of its value among those of the dimension.
  std::size_t operator[](std::string_view name) const { return choices_[Find(name)]; }
  void Set(std::string_view name, std::size_t choice) { choices_[Find(name)] = choice; }

  // The program gives no occasion for this value, so the plainest is played in its place.
  void Forgo(std::string_view name);
  // "timeline=off" for each value that has not been forgone.
  std::vector<std::string> Words() const;

 private:
  std::size_t Find(std::string_view name) const;

  const Table* table_;
  std::vector<std::size_t> choices_;
  std::vector<bool> unplayed_;
};

// Rows in which any `strength` values of different dimensions meet.
std::vector<Row> Cover(const Table& table, std::size_t strength, std::uint64_t seed);

}  // namespace pipecheck::conformance
