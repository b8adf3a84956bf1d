#include "conformance/runner/kept_program.h"

#include <utility>

#include "conformance/rules/tolerances.h"

namespace pipecheck::conformance {

bool KeptProgram::GoOn() {
  if (!running_ || program_.AwaitEnding({})) return false;
  sessions_.remove_if([](const KeptSession& session) { return !session.open(); });
  handed_over_ = sessions_.size() == 1 && sessions_.front().HandOver(clock_);
  if (!handed_over_) {
    if (!may_reconnect_) return false;
    for (KeptSession& session : sessions_) session.Close();
    sessions_.clear();
    std::unique_ptr<Connection> next = program_.Connect(tolerance::kReconnection.usual);
    may_reconnect_ = next != nullptr;
    if (!next) return false;
    sessions_.emplace_back(std::move(next), side_);
  }
  offered_ = used_ = true;
  return true;
}

void KeptProgram::Retire() {
  program_.Stop();  // Before its connections close.
  for (KeptSession& session : sessions_) session.Close();
  sessions_.clear();
  running_ = spoiled_ = offered_ = used_ = handed_over_ = false;
}

std::unique_ptr<Connection> KeptProgram::Start() {
  if (std::exchange(offered_, false)) return sessions_.back().Lend();
  Retire();
  ++starts_;
  started_ = clock_.Now();
  sessions_.emplace_back(program_.Start(), side_);
  running_ = true;
  return sessions_.back().Lend();
}

std::unique_ptr<Connection> KeptProgram::Connect(Duration timeout) {
  std::unique_ptr<Connection> next = program_.Connect(timeout);
  if (!next) return nullptr;
  sessions_.remove_if([](const KeptSession& session) { return !session.open(); });
  return sessions_.emplace_back(std::move(next), side_).Lend();
}

void KeptProgram::Stop() {
  running_ = running_ && !spoiled_ && !program_.AwaitEnding({});
  if (!running_) return program_.Stop();
  for (KeptSession& session : sessions_) session.Keep();
}

process::Observable KeptProgram::observable() const {
  process::Observable observable = program_.observable();
  observable.used = used_;
  if (used_) observable.running_since = started_;
  return observable;
}

}  // namespace pipecheck::conformance
