// The keys of one step, or of another part of a scenario. Every function throws Mistake.
#pragma once

#include <map>
#include <span>

#include "conformance/scenario/counter_name.h"
#include "conformance/scenario/quantities.h"
#include "conformance/scenario/vocabulary.h"
#include "conformance/scenario/yaml.h"

namespace pipecheck::conformance::scenario {

// No step waits longer, nor do all pauses together.
inline constexpr Duration kLongestWait = std::chrono::minutes(10);

class Arguments {
 public:
  // `owner` is how a message names what has these keys.
  Arguments(const Node& place, std::string owner, const Keys& keys)
      : place_(place), owner_(std::move(owner)), keys_(keys) {}
  // Takes all keys of a map.
  static Arguments Of(const Node& map, std::string owner, const Keys& keys);

  // Refuses a key that is unknown, or given already.
  void Add(const Node& key, const Node& value);
  void Add(const std::string& key, const Node& value);

  bool Has(const std::string& key) const { return given_.contains(key); }
  const Node& Get(const std::string& key) const;
  const Node& place() const { return place_; }
  std::vector<std::string> given() const;

  // Those with a last argument give that if the key is absent. The others need the key.
  bool Flag(const std::string& key, bool usual = false) const;
  std::uint64_t Whole(const std::string& key, std::uint64_t most) const;
  std::uint64_t Whole(const std::string& key, std::uint64_t most, std::uint64_t usual) const;
  Duration Time(const std::string& key) const;
  Duration Time(const std::string& key, Duration usual, Duration most = kLongestWait) const;
  const std::string& Text(const std::string& key) const;
  std::string Text(const std::string& key, const std::string& usual) const;
  // The position of the value among the key's words.
  std::size_t Word(const std::string& key, std::size_t usual) const;
  std::vector<std::size_t> Words(const std::string& key) const;

 private:
  const std::vector<std::string>& WordsOf(const std::string& key) const;

  const Node& place_;
  std::string owner_;
  const Keys& keys_;
  std::map<std::string, const Node*> given_;
};

// A list's items, or the one value that stands in place of a list.
std::vector<const Node*> ItemsOf(const Node& node);

const std::string& ReadText(const Node& node);
std::uint64_t ReadWhole(const Node& node, std::uint64_t most);
double ReadNumber(const Node& node);
Duration ReadTime(const Node& node, Duration most = kLongestWait);
// A value alone, or min and max. Times become nanoseconds.
Range ReadRange(const Node& node, bool of_times = false);
CounterName ReadCounter(const Node& node);
CounterName ReadCounter(const Arguments& arguments);

}  // namespace pipecheck::conformance::scenario
