// What a piece of work costs all threads together, for a program that runs under callgrind.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <utility>

namespace pipecheck::bench {

struct Cost {
  double instructions = 0;
  double branches = 0;  // Conditional ones.
  double atomics = 0;   // Instructions that lock the bus, as every lock and unlock does.
  double system_calls = 0;
  double allocations = 0;
};

class Callgrind {
 public:
  explicit Callgrind(std::string dump_path) : dump_path_(std::move(dump_path)) {}

  // The cost of each of the `units` that `work` does.
  Cost Measure(std::size_t units, const std::function<void()>& work);

 private:
  std::string dump_path_;
  int dumps_ = 0;
};

}  // namespace pipecheck::bench
