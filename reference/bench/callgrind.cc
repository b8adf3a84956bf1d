#include "reference/bench/callgrind.h"

#include <atomic>
#include <cstdlib>
#include <fstream>
#include <map>
#include <new>
#include <sstream>
#include <stdexcept>

#include <valgrind/callgrind.h>

namespace {
std::atomic<std::size_t> allocation_count = 0;
}

[[gnu::noinline]] void* operator new(std::size_t size) {
  allocation_count.fetch_add(1, std::memory_order_relaxed);
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

namespace pipecheck::bench {
namespace {

// A dump names its events on one line and sums them on another, which leaves off final zeros.
std::map<std::string, double> ReadTotals(const std::string& path) {
  std::ifstream dump(path);
  std::istringstream names;
  std::istringstream sums;
  for (std::string key, rest; dump >> key && std::getline(dump, rest);) {
    if (key == "events:") names.str(rest);
    if (key == "totals:") sums.str(rest);
  }
  std::map<std::string, double> totals;
  for (std::string name; names >> name;) sums >> totals[name];
  for (const char* name : {"Ir", "Bc", "Ge", "sysCount"}) {
    if (!totals.contains(name)) throw std::runtime_error(path + " has no count of " + name);
  }
  return totals;
}

}  // namespace

Cost Callgrind::Measure(std::size_t units, const std::function<void()>& work) {
  const std::size_t before = allocation_count;
  CALLGRIND_ZERO_STATS;
  work();
  CALLGRIND_DUMP_STATS;
  const auto allocations = static_cast<double>(allocation_count - before);

  const auto totals = ReadTotals(dump_path_ + "." + std::to_string(++dumps_));
  const auto count = static_cast<double>(units);
  return {.instructions = totals.at("Ir") / count,
          .branches = totals.at("Bc") / count,
          .atomics = totals.at("Ge") / count,
          .system_calls = totals.at("sysCount") / count,
          .allocations = allocations / count};
}

}  // namespace pipecheck::bench
