// A target's host carries on, stalls, or hangs up.

#include "conformance/cases/case_lists.h"
#include "conformance/cases/timeline_watch.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

void EverythingIsCaptured(FakeHost& host) {
  TimelineWatch timeline(host);
  host.Handshake();
  timeline.TryToSwitchOn();
  if (host.CanCapture()) host.Select({kUsualPeriod, host.Uids()});
  host->Linger(3s);
  timeline.SettleReferences();
}

void HostStalls(FakeHost& host) {
  TimelineWatch timeline(host);
  host.Handshake();
  host.Ping();
  // Arm NN's samples compete with its timeline for buffers, with no certain outcome.
  const bool has_timeline = timeline.TryToSwitchOn();
  if (!has_timeline && host.CanCapture()) host.Select({1ms, host.Uids()});
  host->Linger(200ms);

  Findings& findings = host->findings();
  for (const Rule* rule : {&kLength, &kKnownType, &kReservedBits, &kNoStreamId, &kNoSequenceNumber,
                           &kMessagesAsDeclared, &kCaptureLength}) {
    if (!findings.Failed(*rule)) findings.Blame({rule}, kStallSurvived);
  }
  host->Stake(kStallSurvived, "Read nothing for 2.5 s, and then went on reading.");
  host.link().reading = false;
  host->Linger(2500ms);
  host.link().reading = true;

  // It may have given up on this host, if it then offers a new session.
  host.link().vital = false;
  host->Linger(200ms);
  if (!host.link().open() && host->Connect(host->Timeout(Trial::kPatience)) != nullptr) return;
  host.link().vital = true;

  // An answer may be dropped while its buffers are still full.
  const auto ping = host.PingCommand();
  host.Forget(ping.second);
  for (int tries = 0; tries < 2; ++tries) {
    host.Send(ping.first);
    if (host->WaitFor([&] { return host.Holds(ping.second); }, host->Timeout(1s))) return;
  }
  host.Ping(&kStallSurvived);
}

void HostHangsUp(FakeHost& host) {
  TimelineWatch timeline(host);
  host.Handshake();
  timeline.TryToSwitchOn();
  if (host.CanCapture()) host.Select({kUsualPeriod, host.Uids()});
  host->Linger(100ms);
  // It may notice only when it next writes.
  const Duration period = std::min<Duration>(host.echo().period, 3s);
  host->Stake({&kHangUpSurvived, nullptr}, "Closed the connection while it was streaming.");
  host.link().HangUp();
  host->Linger(host->Window(1s) + 2 * period);
  host->findings().Exercise(kHangUpSurvived);

  Link* const next = host->Connect({});
  if (next == nullptr) return;
  host->Stake({&kHangUpSurvived, nullptr}, "Closed the connection, and accepted its next one.");
  FakeHost next_host(host.trial(), *next);
  next_host.Handshake();
  host->Linger(100ms);
}

}  // namespace

std::vector<Case> SessionCases() {
  return {
      PlainCase("session", "Capture the counters and the timeline for 3 s.",
                {&kStaysUp, &kLength, &kReservedBits, &kKnownType, &kMaxDataLength,
                 &kTableListsTraffic, &kReferencesResolve},
                AsHost<EverythingIsCaptured>, 3s),
      HarmfulCase("stall", "Stop reading for 2.5 s, and resume.", {&kStallSurvived},
                  AsHost<HostStalls>, 3s),
      HarmfulCase("hang-up", "Close the connection while the target is streaming.",
                  {&kHangUpSurvived}, AsHost<HostHangsUp>, 1300ms),
  };
}

}  // namespace pipecheck::conformance
