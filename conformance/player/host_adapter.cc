#include "conformance/player/host_adapter.h"

#include <chrono>

#include "conformance/rules/rules.h"

namespace pipecheck::conformance {

using namespace rules;

TargetFacts HostAdapter::Begin() {
  if (run_.subject().adapter() == nullptr) return {};
  ledger_.emplace(findings_, adapter_.emplace(run_).features());
  adapter_->on_event = [this](const Json& line) {
    if (ToldToCapture()) ledger_->OnReport(line);  // What an idle host prints is up to it.
  };
  return {.has_adapter = true, .adapter_features = adapter_->features()};
}

void HostAdapter::Tell(const Json& request) {
  const Orders orders{request.value("op", "") == "capture",
                      std::chrono::microseconds(request.value("period_us", 0))};
  findings_.set_context(orders.capture ? "Told it to capture." : "Told it to stop.");
  orders_.reset();
  adapter_->Tell(request);
  adapter_->AwaitAnswers(kHostSelectsWhenTold);
  orders_ = orders;
}

void HostAdapter::OnSent(const SessionWithHost& session, const Packet& packet, const Place& place) {
  if (!ledger_) return;
  const auto* const sample = std::get_if<PeriodicCapture>(&packet);
  if (sample != nullptr && session.target && session.target->IsStray(sample->timestamp))
    return ledger_->Overlook(sample->timestamp);
  ledger_->OnSent(packet, place, ToldToCapture() && !session.may_drop && !session.large);
}

void HostAdapter::Excuse(const SessionWithHost& session) {
  if (ledger_) ledger_->Excuse(session.connection->index());
}

void HostAdapter::Distrust() {
  if (!ledger_) return;
  ledger_->Distrust();
  adapter_->lenient = true;
}

void HostAdapter::OnClosed(const SessionWithHost& session) {
  if (ledger_) ledger_->Close(session.connection->index());
}

void HostAdapter::AwaitObedience(SessionWithHost& session) {
  if (!orders_ || !session.target || !session.open()) return;
  const auto disobedience = [&] { return session.model.Disobedience(*orders_); };
  if (!writer_.AwaitCommands(session, [&] { return !disobedience(); }))
    faults_.Fail(session, kHostSelectsWhenTold, disobedience().value_or(Breach{}));
  if (session.model.capturing()) findings_.Exercise(kHostSelectsWhenTold);
}

void HostAdapter::AwaitReports() {
  while (ledger_ && ledger_->Owes()) {
    if (writer_.Await(
            [&, paid = ledger_->paid()] { return ledger_->paid() != paid || !ledger_->Owes(); }))
      continue;
    faults_.FailInReports(ledger_->Missing());
  }
}

void HostAdapter::CheckReports() {
  if (ledger_ && ledger_->wrong()) faults_.FailInReports(*ledger_->wrong());
}

}  // namespace pipecheck::conformance
