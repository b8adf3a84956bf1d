// An object in this process as the subject of a case, reached through memory pairs.
#pragma once

#include <unistd.h>

#include <memory>
#include <variant>
#include <vector>

#include "pipecheck/gtest/conformance.h"
#include "process/subject/processor_wait.h"
#include "process/subject/subject.h"

namespace pipecheck::gtest {

using Factory = std::variant<TargetFactory, HostFactory>;

class ObjectSubject final : public process::Subject {
 public:
  ObjectSubject(Factory factory, bool adapter, Duration startup_timeout)
      : factory_(std::move(factory)), has_adapter_(adapter), startup_timeout_(startup_timeout) {}
  ~ObjectSubject() override { Stop(); }

  std::unique_ptr<Connection> Start() override;
  std::unique_ptr<Connection> Connect(Duration timeout) override;
  // An object can't end by itself: its crash takes the test program along.
  std::optional<process::Ending> AwaitEnding(Duration /*timeout*/) override { return {}; }
  void Stop() override;
  Duration TimeWithoutProcessor() override { return wait_.Update({getpid()}); }
  Duration WakeUpDelay() const override { return wait_.wake_up_delay(); }
  Connection* adapter() override { return adapter_.get(); }

 private:
  struct Lobby;

  Factory factory_;
  bool has_adapter_;
  Duration startup_timeout_;
  std::shared_ptr<Lobby> lobby_;  // The target's threads may hold on to it.
  std::vector<std::shared_ptr<Connection>> ends_;
  std::unique_ptr<Connection> adapter_;
  std::shared_ptr<void> target_;
  Serve serve_;
  process::ProcessorWait wait_;
};

}  // namespace pipecheck::gtest
