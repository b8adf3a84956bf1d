// What a host is told through its adapter, and what it then has to select and to report. For a
// host without an adapter, it does nothing.
#pragma once

#include <optional>

#include "conformance/ledger/host_ledger.h"
#include "conformance/player/adapter.h"
#include "conformance/player/host_faults.h"
#include "conformance/player/host_writer.h"

namespace pipecheck::conformance {

class HostAdapter {
 public:
  HostAdapter(CaseRun& run, HostWriter& writer, HostFaults& faults)
      : run_(run), writer_(writer), faults_(faults) {}

  // Once the host has been started. Gives what a script may know of it.
  TargetFacts Begin();
  bool present() const { return adapter_.has_value(); }
  Adapter& adapter() { return *adapter_; }

  void Tell(const Json& request);

  void OnSent(const SessionWithHost& session, const Packet& packet, const Place& place);
  // The host need not report what this target has sent so far.
  void Excuse(const SessionWithHost& session);
  // From now on it may report anything.
  void Distrust();
  void OnClosed(const SessionWithHost& session);

  // These end the walk if the host falls short.
  void AwaitObedience(SessionWithHost& session);
  void AwaitReports();
  void CheckReports();

 private:
  bool ToldToCapture() const { return orders_ && orders_->capture; }

  CaseRun& run_;
  Findings& findings_ = run_.findings();
  HostWriter& writer_;
  HostFaults& faults_;
  std::optional<Adapter> adapter_;
  std::optional<HostLedger> ledger_;
  std::optional<Orders> orders_;
};

}  // namespace pipecheck::conformance
