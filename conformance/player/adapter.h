// pipecheck's end of the adapter protocol, as docs/options.md describes it.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "conformance/ledger/adapter_lines.h"
#include "conformance/player/case_run.h"

namespace pipecheck::conformance {

// A line that breaks the protocol throws NoVerdict.
class Adapter {
 public:
  static constexpr std::size_t kMaxLine = std::size_t{32} << 20;
  static constexpr int kMaxDepth = 16;

  // Waits for the program to say what it supports. The subject must have been started.
  explicit Adapter(CaseRun& run);
  ~Adapter() { run_.on_pump = nullptr; }
  Adapter(const Adapter&) = delete;
  Adapter& operator=(const Adapter&) = delete;

  bool Supports(const std::string& feature) const { return features_.contains(feature); }
  const std::set<std::string>& features() const { return features_; }
  void RequireNoRefusal() { run_.Require(refusal_.empty(), {Cause::kRefused, refusal_}); }

  void Tell(const Json& request);
  // The same, but `on_answer` does not get the answer. No other may be owed.
  void TellAside(const Json& request);
  // The first request that it has refused, and why. Empty if there is none.
  const std::string& refusal() const { return refusal_; }
  bool Owes() const { return !unanswered_.empty(); }
  // A refusal ends the case, and silence breaks `rule`.
  void AwaitAnswers(const Rule& rule);

  // The program is reporting a malformed session, so a line that can't be read is skipped.
  bool lenient = false;
  std::function<void(const Json&)> on_answer;
  // Gets each line that reports something unasked.
  std::function<void(const Json&)> on_event;

 private:
  void Exchange();
  void OnLine(std::string_view line);

  CaseRun& run_;
  Connection& streams_;
  std::string unsent_;
  std::string line_;
  std::uint64_t bytes_read_ = 0;
  std::deque<std::string> unanswered_;  // Their operations.
  std::string refusal_;
  std::set<std::string> features_;
  bool greeted_ = false;
  bool next_is_aside_ = false;
};

}  // namespace pipecheck::conformance
