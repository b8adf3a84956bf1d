// What a trace shows to be missing from it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace pipecheck::recording {

struct Loss {
  enum class Kind : std::uint8_t {
    // The target has reported these.
    kRecords,
    kPackets,
    kCaptures,
    // These are seen in what did arrive.
    kGuids,
    kSilence,  // Events and samples stop together, and only the samples come back.
    kUnfinishedRuns,
    kUnreadablePackets,
    kCut,
  };

  Kind kind = Kind::kRecords;
  std::uint64_t amount = 1;
  std::uint64_t from = 0;  // Timestamps. Both are 0 if the time is unknown.
  std::uint64_t to = 0;

  bool of_timeline() const { return kind != Kind::kCaptures; }
  bool of_counters() const {
    return kind != Kind::kRecords && kind != Kind::kPackets && kind != Kind::kUnfinishedRuns;
  }
};

// Losses added up, so that any number of them takes bounded memory.
class Losses {
 public:
  void Add(const Loss& loss);

  // One of each kind, from the first time to the last.
  const std::map<Loss::Kind, Loss>& by_kind() const { return by_kind_; }
  bool empty() const { return by_kind_.empty(); }
  bool of_timeline() const;
  bool of_counters() const;

 private:
  std::map<Loss::Kind, Loss> by_kind_;
};

// For files: "records", "unfinished_runs".
std::string_view NameOf(Loss::Kind kind);
// A sentence, with times in seconds from `start`.
std::string Describe(const Loss& loss, std::uint64_t start);

}  // namespace pipecheck::recording
