// Every step and key of a scenario. The reader's checks, its suggestions, the writer's defaults and
// the JSON Schema all come from these tables.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "conformance/walk/step.h"

namespace pipecheck::conformance::scenario {

enum class Type : std::uint8_t {
  kFlag,
  kWhole,
  kWholes,
  kNumber,
  kTime,
  kText,
  kWord,   // One of the key's words.
  kWords,  // One of them, or a list.
  kRange,
  kTimeRange,
  kAlive,
  kCounter,
  kCounters,
  kValues,
  kDeclarations,
  kPattern,
  kObject,  // Its keys are not the scenario's own.
  kSteps,
};

struct Key {
  std::string name;
  Type type;
  std::string help;
  std::vector<std::string> words{};
};

using Keys = std::vector<Key>;

struct StepForm {
  std::string name;
  Side side;  // What is tested.
  std::string help;
  Wait wait;         // Unless the step gives another.
  std::string main;  // The key that a value after the step's name stands for, if any.
  Keys keys;
};

const std::vector<StepForm>& StepForms();
// Null if that side has no such step.
const StepForm* FindForm(std::string_view name, Side side);

const Keys& HeadingKeys();
const Keys& CounterKeys();
const Keys& ValueKeys();
const Keys& DeclarationKeys();
const Keys& RangeKeys();

// Each in the order of its enum.
const std::vector<std::string>& WaitWords();
const std::vector<std::string>& LookWords();

std::vector<std::string> NamesOf(const Keys& keys);

}  // namespace pipecheck::conformance::scenario
