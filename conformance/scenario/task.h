// The steps that only a scenario has.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "conformance/scenario/counter_name.h"
#include "conformance/scenario/quantities.h"
#include "conformance/scenario/yaml.h"
#include "conformance/walk/step.h"
#include "pipecheck/wire/packet.h"

namespace pipecheck::conformance::scenario {

struct EntityPattern {
  std::map<std::string, std::string> properties{};
  std::vector<EntityPattern> parent{};  // One or none.
  std::vector<EntityPattern> of{};      // The same: what it is a run of.
};

struct Expectation {
  enum class Kind : std::uint8_t {
    kPacket,
    kLine,
    kTotal,
    kLevel,
    kRate,
    kEntities,
    kRuns,
    kSilence,
    kAlive,
    kCommand,
  };
  enum class Since : std::uint8_t { kStep, kSelection, kConnection, kStart };

  Kind kind{};
  std::string packet{};  // Its type's name. Empty for any.
  NodeRef fields{};      // Of the packet or the line. May be null.
  std::vector<CounterName> counters{};
  EntityPattern entity{};
  std::string command{};
  Range range{.min = 1};  // Of the total, level or rate, or of how many there are.
  std::optional<Range> duration{};
  std::optional<Since> since{};
  std::optional<Duration> within{};
  Duration hold{};  // How long it must stay so. Also the length of a silence or a measurement.
};

// Its uids are looked up when it is played, since a later directory may have others.
struct NamedSelection {
  Packet packet{};
  std::vector<CounterName> counters{};
  SendStep send{};
};

struct CommandTask {
  std::string command{};
  std::optional<Duration> within{};
};

// A request that the ledger knows nothing about.
struct OwnRequest {
  std::string json{};
  std::optional<Duration> within{};
};

// It follows the last step, to show that the walk got there.
struct LastTask {};

struct Task {
  std::variant<Expectation, NamedSelection, CommandTask, OwnRequest, LastTask> what;
};

// Null if the step is no such task.
template <typename Kind>
const Kind* TaskOf(const Step& step) {
  const auto* const own = step.As<ScenarioStep>();
  return own != nullptr ? std::get_if<Kind>(&own->task->what) : nullptr;
}

// Gives a periodic or per-job selection these uids.
inline Packet WithUids(Packet selection, std::vector<Uid> uids) {
  if (auto* const job = std::get_if<JobSelection>(&selection)) {
    job->uids = std::move(uids);
  } else {
    std::get<PeriodicSelection>(selection).uids = std::move(uids);
  }
  return selection;
}

}  // namespace pipecheck::conformance::scenario
