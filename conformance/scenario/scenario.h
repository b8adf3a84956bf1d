// A scenario is a walk that a user has written as YAML, with expectations. docs/scenarios.md
// describes the file.
//
//   file ─▶ yaml ─▶ reader ─▶ Scenario ─▶ script ─▶ walk ─▶ player ◀─▶ stage ─▶ history, checks
//            ▲                                       │
//            └─────────────── writer ◀───────────────┘
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "conformance/rules/rule.h"
#include "conformance/scenario/task.h"
#include "conformance/walk/script.h"
#include "reference/wire/layout.h"

namespace pipecheck::conformance::scenario {

inline constexpr std::size_t kMaxSteps = 20'000;

// What a target may lack.
enum class Need : std::uint8_t {
  kCounters,
  kTimeline,
  kSelect,
  kSelectJob,
  kRequestDirectory,
  kActivateTimeline,
  kDeactivateTimeline,
};

// A step, and what it takes from the target at hand.
struct Entry {
  Step step{};
  std::optional<Packet> command{};  // Its bytes, in the target's byte order.
  Layout layout{};
  std::optional<std::size_t> any{};  // The command selects up to so many of the target's uids.
  bool usual_period = false;         // Its period may be raised to suit their number.
  std::optional<Need> condition{};
  std::vector<Need> required{};  // If there are any, there is no step.
};

// Cases and rules point into it, so it never moves.
struct Scenario {
  Scenario() = default;
  Scenario(const Scenario&) = delete;
  Scenario& operator=(const Scenario&) = delete;

  std::string path;
  std::string text;  // The whole file.
  std::string case_id;
  std::string rule_id;
  std::string title;
  Rule rule{};  // Stands for all its expectations.
  Side side = Side::kTarget;
  std::vector<const Rule*> rules;  // Those of the protocol that it lists.
  bool harmful = false;
  Duration usual_length{};

  std::vector<Entry> entries;
  std::vector<Step> expectations;  // The same steps again.
  std::uint32_t adapter_line = 0;  // The first that needs an adapter, if any does.
  bool tells_host = false;         // It has a request to capture.
  bool several_connections = false;

  // "stuck.yaml:7".
  std::string Where(std::uint32_t line) const { return path + ":" + std::to_string(line); }
};

// `path` gives it its ids. Throws std::runtime_error, with the path, the line and the cause. With
// `counters`, a target's scenario may name only those, and the ones that it registers.
std::shared_ptr<const Scenario> ReadScenario(const std::string& path, std::string_view text,
                                             const CounterDirectory* counters = nullptr);

// The scenario must outlive the script. Those of pipecheck's own cases have no line numbers, and
// keep to the usual budget.
Script ScriptOf(const Scenario& scenario, bool built_in);

}  // namespace pipecheck::conformance::scenario
