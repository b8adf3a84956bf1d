// Where a player hands over to conformance/scenario, which plays the steps that only a scenario
// has. For any other walk, these do nothing.
#pragma once

#include <functional>
#include <memory>

#include "conformance/player/case_run.h"
#include "conformance/walk/walk.h"

namespace pipecheck::conformance {

class Adapter;
struct Playback;

class ScenarioHooks {
 public:
  using Maker = std::function<std::unique_ptr<ScenarioHooks>(CaseRun&, Playback&)>;

  static std::unique_ptr<ScenarioHooks> Make(const Maker& maker, CaseRun& run, Playback& playback) {
    return maker ? maker(run, playback) : std::make_unique<ScenarioHooks>();
  }
  virtual ~ScenarioHooks() = default;

  // Once the player has set the adapter up.
  virtual void Listen(Adapter& /*adapter*/) {}
  // Before each step, which it may fill in. A host's walk may have no connection for it.
  virtual void Prepare(Walk& /*walk*/, std::size_t /*next*/, MonitoredConnection* /*connection*/) {}
  // For a ScenarioStep.
  virtual void Play(const Step& /*step*/, MonitoredConnection* /*connection*/) {}
  // After the subject has been stopped, when the playback is complete.
  virtual void Finish() {}
};

}  // namespace pipecheck::conformance
