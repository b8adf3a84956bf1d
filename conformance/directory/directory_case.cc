#include "conformance/directory/directory_case.h"

#include <utility>

#include "conformance/cases/fake_host.h"

namespace pipecheck::conformance {
namespace {

// A program may register counters after it has connected, and need not announce them.
void LookAgainAfter(FakeHost& host, Duration pause) {
  host->Linger(pause);
  if (host.Lists(PacketType::kDirectoryRequest)) host.Ping();
}

void CheckCounters(FakeHost& host, const CounterList& expected) {
  const auto compare = [&] { return CompareCounters(expected, ListCounters(host.directory())); };
  const TimePoint deadline = host->Now() + host->Timeout(Trial::kPatience);
  while (compare() && host->Now() < deadline) LookAgainAfter(host, 250ms);
  const std::optional<Breach> breach = compare();
  host->Check(rules::kDirectoryAsExpected, !breach, breach.value_or(Breach{}));
}

}  // namespace

Case DirectoryCase(std::optional<CounterList> expected,
                   std::function<std::string(const CounterList&)> save) {
  Case test_case{.id = kDirectoryCaseId,
                 .summary = "Read the counter directory, to compare it with a list or to save it.",
                 .rules = {&rules::kDirectoryAfterAck},
                 .usual_length = 2s,
                 .on_demand = true};
  if (expected) test_case.rules.push_back(&rules::kDirectoryAsExpected);
  test_case.run = [expected = std::move(expected), save = std::move(save)](Trial& trial) {
    FakeHost host(trial);
    host.Handshake();
    LookAgainAfter(host, trial.Window(2s));
    if (expected) CheckCounters(host, *expected);
    if (save) trial.findings().Note(save(ListCounters(host.directory())));
  };
  return test_case;
}

}  // namespace pipecheck::conformance
