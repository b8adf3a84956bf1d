// A program that is not stopped after a case, so that the next one can go on with it: in the same
// session if it is a target that can be brought to rest, and otherwise on a new connection.
#pragma once

#include <list>
#include <string>

#include "conformance/runner/kept_session.h"
#include "process/subject/subject.h"

namespace pipecheck::conformance {

class KeptProgram final : public process::Subject {
 public:
  KeptProgram(process::Subject& program, Side side, Clock& clock)
      : program_(program), side_(side), clock_(clock) {}

  // Gets a session with the running program, for the next Start. False if there is none to be had.
  bool GoOn();
  // Stops the program, so that the next Start is a new one.
  void Retire();
  bool handed_over() const { return handed_over_; }
  int starts() const { return starts_; }

  std::unique_ptr<Connection> Start() override;
  std::unique_ptr<Connection> Connect(Duration timeout) override;
  // Only a program that has ended, or that no other case could use, is stopped.
  void Stop() override;
  process::Observable observable() const override;

  void StopListening() override {
    spoiled_ = true;
    program_.StopListening();
  }
  bool AskToEnd() override {
    spoiled_ = true;
    return program_.AskToEnd();
  }
  bool LimitDescriptors(std::uint64_t more) override {
    spoiled_ = true;
    return program_.LimitDescriptors(more);
  }

  std::optional<process::Ending> AwaitEnding(Duration timeout) override {
    return program_.AwaitEnding(timeout);
  }
  void FollowAnother() override { program_.FollowAnother(); }
  void FindChildren() override { program_.FindChildren(); }
  bool MissedAnEnding() const override { return program_.MissedAnEnding(); }
  Duration TimeWithoutProcessor() override { return program_.TimeWithoutProcessor(); }
  Duration WakeUpDelay() const override { return program_.WakeUpDelay(); }
  Duration RawClockOffset() const override { return program_.RawClockOffset(); }
  std::optional<int> pid() const override { return program_.pid(); }
  std::optional<Memory> PeakMemory() override { return program_.PeakMemory(); }
  std::optional<process::Usage> CurrentUsage() override { return program_.CurrentUsage(); }
  std::string stderr_tail() const override { return program_.stderr_tail(); }
  std::string sanitizer_report() const override { return program_.sanitizer_report(); }

 private:
  process::Subject& program_;
  Side side_;
  Clock& clock_;
  std::list<KeptSession> sessions_;
  TimePoint started_{};
  int starts_ = 0;
  bool running_ = false;
  bool spoiled_ = false;
  bool offered_ = false;  // The last session waits for Start.
  bool used_ = false;
  bool handed_over_ = false;
  bool may_reconnect_ = true;
};

}  // namespace pipecheck::conformance
