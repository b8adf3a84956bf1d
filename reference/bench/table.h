// The benchmark's output: rows of a Markdown table.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

#include <fmt/format.h>

namespace pipecheck::bench {

struct Row {
  std::string work;
  std::string measured;
  std::string beside{};  // What else was measured in the same run, and the ratio.
  std::string goal{};
  bool met = true;
};

class Table {
 public:
  void Add(const Row& row) {
    fmt::print("| {} | {} | {} | {}{} |\n", row.work, row.measured, row.beside, row.goal,
               row.met ? "" : ": **missed**");
    std::fflush(stdout);
    all_met_ = all_met_ && row.met;
  }

  bool all_met() const { return all_met_; }

 private:
  bool all_met_ = true;
};

// Each adds its rows. The first must run under callgrind, with `dump_path` as its output file.
void CountInstructions(Table& table, const std::string& dump_path);
void TimeInference(Table& table);
void TimeCapturePeriod(Table& table);
void TimeMemory(Table& table);
void TimeSocket(Table& table);
void MeasureModel(Table& table);
// These run the `pipecheck` program on traces that they write in `folder`. Linux counts the
// caller's peak memory in a child's, so call nothing else before them.
void MeasureCommands(Table& table, const std::string& pipecheck, const std::string& folder,
                     const std::string& recording);
void MeasureLint(Table& table, const std::string& pipecheck, const std::string& folder);
void MeasureScale(Table& table, const std::string& pipecheck, const std::string& folder);

template <typename Work>
double Nanoseconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

inline double Median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values.at(values.size() / 2);
}

}  // namespace pipecheck::bench
