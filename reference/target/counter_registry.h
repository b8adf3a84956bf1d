// The counters of a target: their directory, their values, and which backend each belongs to.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "pipecheck/target/backend.h"
#include "pipecheck/target/counter.h"

namespace pipecheck::target {

// Short enough for a std::string to hold it without an allocation.
inline constexpr const char* kOutOfMemory = "out of memory";

// A counter as its backend knows it. Backends are numbered from 0.
struct BackendKey {
  std::size_t backend = 0;
  BackendCounterId id = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): Clang 14 takes the implicit 0 for a pointer.
  auto operator<=>(const BackendKey&) const = default;
};

// Only the cells are safe from many threads. Uids count up from 0.
class CounterRegistry {
 public:
  using Cell = Counter::Cell;

  // What the cores of one counter share. It never moves.
  struct Source {
    std::string name;
    std::uint32_t bits = 0;
    std::function<std::uint64_t(std::uint32_t)> read;
    std::vector<Cell> cells;
    Counter counter{};
    bool setback_reported = false;
  };

  struct Entry {
    Cell* cell = nullptr;
    bool delta = true;
    std::optional<BackendKey> key{};
    const Source* source = nullptr;
    std::uint32_t core = 0;
  };

  // Refuses whatever would make the directory, or an echo, longer than `max_packet_size`.
  explicit CounterRegistry(std::size_t max_packet_size) : max_packet_size_(max_packet_size) {}

  template <typename Result>
  static Result OutOfMemory() {
    Result result;
    result.error_ = kOutOfMemory;
    return result;
  }

  // If these throw std::bad_alloc, nothing is registered.
  Device AddDevice(const DeviceSpec& spec);
  CounterSet AddSet(const SetSpec& spec);
  Counter AddCounter(const CounterSpec& spec, std::optional<BackendKey> key = std::nullopt);

  const CounterDirectory& directory() const { return directory_; }
  // Changes with the directory.
  std::uint64_t revision() const { return revision_; }
  // Indexed by uid.
  const std::vector<Entry>& entries() const { return entries_; }
  std::optional<Uid> Find(BackendKey key) const;

  // How often a selected counter's running total has gone back.
  std::uint64_t setbacks() const { return setbacks_; }
  // The counters to which that has happened, quoted. Each comes only once.
  std::vector<std::string> TakeNamesOfSetbacks();

 private:
  // Each gives the reason for a refusal, or nothing.
  std::string Check(const DeviceSpec& spec) const;
  std::string Check(const SetSpec& spec) const;
  std::string Check(const CounterSpec& spec) const;
  std::string CheckIds(std::uint32_t cores, std::optional<BackendKey> key) const;

  // Makes room for a record of `size` bytes and sets the uid, or sets the error.
  bool Admit(Registration& result, const std::string& what, std::string reason, std::size_t size,
             std::size_t uid);
  void Enter(const CounterSpec& spec, std::optional<BackendKey> key, Counter& counter);
  std::uint32_t CoresOf(const Device& device) const;

  std::size_t max_packet_size_;
  std::size_t directory_size_ = 32;  // Its header and the body's.
  std::uint64_t revision_ = 0;
  CounterDirectory directory_;
  std::vector<Entry> entries_;
  std::deque<Source> sources_;
  std::atomic<std::uint64_t> setbacks_ = 0;
  std::map<std::string, std::size_t> category_index_;
  std::set<std::string> device_names_;
  std::set<std::string> set_names_;
  std::set<std::tuple<std::string, Uid, Uid, std::string>> counter_names_;
  std::map<BackendKey, Uid> backend_uids_;
};

}  // namespace pipecheck::target
