// The options and the outputs that summary and compare share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/outputs.h"
#include "cli/profile_input.h"
#include "recording/compare/comparison.h"

namespace pipecheck::cli {

class Summarizing {
 public:
  // Adds --max-slowdown, --warmup, --from, --to, --top, and an option for each kind of file.
  explicit Summarizing(CLI::App& parser);
  Summarizing(const Summarizing&) = delete;
  Summarizing& operator=(const Summarizing&) = delete;

  // Before any work. Throws if an option is wrong, or a file is in the way.
  void Open(const std::vector<std::string>& inputs);
  recording::Summary Read(const std::vector<std::string>& paths) const;

  std::optional<double> max_slowdown() const { return max_slowdown_; }
  // Where text goes.
  std::ostream& out() const;
  void Print(const recording::Summary& summary) const;
  void Print(const recording::Comparison& comparison) const;
  void Save(const recording::Summary& summary,
            const std::optional<recording::Comparison>& comparison) const;

  static int ExitStatusOf(recording::Gate gate);

 private:
  ProfileInput input_;
  std::optional<double> max_slowdown_;
  int warmup_ = 1;
  std::optional<std::size_t> top_;
  std::string json_;
  std::string csv_;
  std::string html_;
  std::string markdown_;
  Outputs outputs_;
};

}  // namespace pipecheck::cli
