// Which counters a target captures: subsets, replacement, odd uids, stops and jobs.

#include <algorithm>

#include <fmt/format.h>

#include "conformance/cases/case_lists.h"
#include "conformance/cases/fake_host.h"
#include "conformance/monitor/describe.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

// Enough for the monitor to tell values that were in flight from values that go on.
constexpr std::uint64_t kTellingSamples = CaptureCheck::kStraySamples + 3;

void Capture(FakeHost& host, std::vector<Uid> uids, std::uint64_t samples) {
  host->findings().set_context("Selected " + Describe(uids) + ".");
  host.Select({kUsualPeriod, std::move(uids)});
  host.AwaitSamples(samples);
}

void AllAreCaptured(FakeHost& host) {
  host.Handshake();
  Capture(host, host.RequireUids(), kTellingSamples);
}

void SelectionIsReplaced(FakeHost& host) {
  host.Handshake();
  const std::vector<Uid> uids = host.RequireUids(6);
  const auto middle = uids.begin() + std::ssize(uids) / 2;
  Capture(host, {uids.rbegin(), uids.rend()}, 2);
  if (uids.size() == 1) return;
  Capture(host, {uids.begin(), middle}, kTellingSamples);
  Capture(host, {middle, uids.end()}, kTellingSamples);
}

void UnknownUidIsDropped(FakeHost& host) {
  host.Handshake();
  const std::vector<Uid> known = host.RequireUids(2);
  const std::vector<Uid> unused = host.UnusedUids();
  host->Require(unused.size() > 1, "it declares nearly every uid");
  Capture(host, known, 1);
  std::vector<Uid> mixed = known;
  mixed.insert(mixed.begin(), unused.back());
  mixed.insert(mixed.begin() + 2, unused.front());
  host->Stake({&kMalformedSurvived, &kEchoDropsUnknown}, "");
  Capture(host, mixed, 2);
}

void RepeatedUidIsDropped(FakeHost& host) {
  host.Handshake();
  std::vector<Uid> uids = host.RequireUids(2);
  Capture(host, uids, 1);
  host->Require(!host->findings().Failed(kUidOnce), "it breaks capture.uid-once");
  uids.push_back(uids.front());
  host->Stake({&kMalformedSurvived, &kEchoDropsRepeated}, "");
  Capture(host, uids, 2);
}

void OtherCommandsLeaveTheSelection(FakeHost& host) {
  host.Handshake();
  const std::vector<Uid> uids = host.RequireUids(1);
  Capture(host, uids, 2);
  std::vector<Packet> commands{ActivateTimeline{}, JobSelection{.empty = true},
                               DeactivateTimeline{}, DirectoryRequest{}};
  std::erase_if(commands, [&](const Packet& command) { return !host.Lists(TypeOf(command)); });
  std::string names;
  for (const Packet& command : commands) {
    names += (names.empty() ? "" : ", ") + NameOf(TypeOf(command));
    host->findings().set_context("While capturing, sent " + names + ".");
    host.Send(command);
    host->WaitFor([&] { return host.link().PeerHasRead(); }, host->Window(1s));
    host->Linger(50ms);
  }
  host.AwaitSamples(host.samples(uids.front()).count + kTellingSamples);
}

void StopsAndStartsAgain(FakeHost& host, const PeriodicSelection& stop, const std::string& name) {
  const std::vector<Uid> uids = host.RequireUids(2);
  Capture(host, uids, 2);
  const Duration period = host.echo().period;
  const Duration silence = std::max(host->Window(300ms), 3 * period);
  host->findings().set_context("Sent a selection with " + name + " while capturing.");
  host.Select(stop);
  const std::optional<Place> command = host.link().last_write();
  for (std::uint64_t late = 0;; ++late) {
    const std::uint64_t before = host.captures();
    if (!host->WaitFor([&] { return host.captures() > before; }, silence)) break;
    if (late > kTellingSamples * uids.size()) {
      host->FailAndEnd(kStops, {"no more captures", "They went on.", command});
    }
  }
  host->findings().Exercise(kStops);
  Capture(host, uids, 2);
}

void EmptyBodyStops(FakeHost& host) {
  host.Handshake();
  StopsAndStartsAgain(host, {.empty = true}, "an empty body");
}

void PeriodZeroStops(FakeHost& host) {
  host.Handshake();
  StopsAndStartsAgain(host, {0us, host.RequireUids(2)}, "period 0");
}

void NoUidStops(FakeHost& host) {
  host.Handshake();
  StopsAndStartsAgain(host, {kUsualPeriod, {}}, "a period and no uid");
}

void NoValidUidStops(FakeHost& host) {
  host.Handshake();
  const std::vector<Uid> unused = host.UnusedUids();
  host->Require(!unused.empty(), "it declares every uid");
  host->Stake({&kMalformedSurvived, &kStops}, "");
  // A target that keeps the unknown uid goes on to capture it, which is the same defect.
  host.RequireUids();
  host.Select({kUsualPeriod, {unused.back()}});
  host->Require(!host->findings().Failed(kEchoDropsUnknown),
                "it breaks selection.echo-drops-unknown");
  StopsAndStartsAgain(host, {kUsualPeriod, {unused.back()}}, "only an undeclared uid");
}

JobSelection SelectJob(FakeHost& host, const JobSelection& selection) {
  host.Forget(PacketType::kJobSelection);
  host.Send(selection);
  const std::optional<Place> command = host.link().last_write();
  host.Sync();
  const auto echoed = [&] { return host.Holds(PacketType::kJobSelection); };
  if (!host->WaitFor(echoed, host->Window(1s))) {
    host->FailAndEnd(kJobEchoed, {"an echo (0/5)", "None came.", command});
  }
  return host.Await<JobSelection>(kJobEchoed);
}

void JobSelectionIsEchoed(FakeHost& host) {
  constexpr std::uint64_t kObject = 0x0102'0304'0506'0708;
  host.Handshake();
  host->Require(host.Lists(PacketType::kJobSelection), "the target does not list 0/5");
  const std::vector<Uid> known = host.Uids(2);
  std::vector<Uid> untidy = known;
  if (!known.empty()) untidy.push_back(known.front());
  if (const auto unused = host.UnusedUids(); !unused.empty()) untidy.push_back(unused.back());

  for (const std::vector<Uid>& uids : {known, untidy}) {
    host->findings().set_context("Selected " + Describe(uids) + " for a job.");
    JobSelection echo = SelectJob(host, {kObject, uids});
    std::ranges::sort(echo.uids);
    const bool same =
        std::ranges::includes(AsSet(known), echo.uids) &&
        std::ranges::includes(echo.uids, host.link().monitor().declared().Binding(AsSet(known)));
    host->Check(
        kJobEchoMatches, same && (echo.object_id == kObject || echo.uids.empty()),
        {fmt::format("object {:#x} and {}", kObject, Describe(known)),
         fmt::format("The echo has object {:#x} and {}.", echo.object_id, Describe(echo.uids)),
         host.taken_at()});
  }
  host->findings().set_context("Sent an empty per-job selection.");
  const JobSelection echo = SelectJob(host, {.empty = true});
  host->Check(kJobEchoMatches, echo.uids.empty(),
              {"no uids", "The echo has " + Describe(echo.uids) + ".", host.taken_at()});
}

}  // namespace

std::vector<Case> SelectionCases() {
  return {
      PlainCase("select-all", "Select every counter, up to 500.",
                {&kSelectionIsEchoed, &kEchoMatches, &kEchoLength, &kCapturesFollow,
                 &kCaptureLength, &kCaptureHeader, &kUidOnce, &kCaptureClock, &kTimeOrder},
                AsHost<AllAreCaptured>),
      PlainCase("select-subsets", "Replace one selection with another.",
                {&kOnlySelected, &kEchoMatches, &kCapturesFollow, &kCaptureLength},
                AsHost<SelectionIsReplaced>),
      PlainCase("select-unknown-uid", "Select undeclared uids among declared ones.",
                {&kEchoDropsUnknown}, AsHost<UnknownUidIsDropped>),
      PlainCase("select-repeated-uid", "Select one uid twice.", {&kEchoDropsRepeated},
                AsHost<RepeatedUidIsDropped>),
      PlainCase("select-and-command", "Send the other commands while counters are captured.",
                {&kCapturesFollow}, AsHost<OtherCommandsLeaveTheSelection>),
      PlainCase("stop-empty-body", "Stop the captures with an empty body, and start them again.",
                {&kStops, &kSelectionIsEchoed, &kCapturesFollow}, AsHost<EmptyBodyStops>),
      PlainCase("stop-period-zero", "Stop the captures with period 0.", {&kStops},
                AsHost<PeriodZeroStops>),
      PlainCase("stop-no-uid", "Stop the captures with a period and no uid.", {&kStops},
                AsHost<NoUidStops>),
      PlainCase("stop-unknown-uid", "Stop the captures by selecting only an undeclared uid.",
                {&kStops}, AsHost<NoValidUidStops>),
      PlainCase("select-job", "Select counters for a job.", {&kJobEchoed, &kJobEchoMatches},
                AsHost<JobSelectionIsEchoed>, 1s),
  };
}

}  // namespace pipecheck::conformance
