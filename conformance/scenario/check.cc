#include "conformance/scenario/check.h"

namespace pipecheck::conformance::scenario {

Check::State Check::Read() {
  for (; next_ < scope_.history.size(); ++next_) Take(scope_.history[next_], next_);
  return Judge();
}

Check::State Check::JudgeAmount(double amount) const {
  if (expectation_.range.IsAbove(amount)) return State::kBroken;
  return expectation_.range.IsBelow(amount) ? State::kNotYet : State::kMet;
}

std::string Check::WhyUnknown(const CounterName& name, const CounterTrail& trail) const {
  if (!trail.On(scope_.connection).uids.empty()) return "";
  const CounterDirectory* const directory = scope_.history.DirectoryOf(scope_.connection);
  return directory != nullptr ? WhyNotFound(name, *directory)
                              : "No counter directory has come on this connection.";
}

std::unique_ptr<Check> MakeCheck(const Expectation& expectation, const Scope& scope) {
  using enum Expectation::Kind;
  const Expectation::Kind kind = expectation.kind;
  if (kind == kTotal || kind == kLevel || kind == kRate) return MakeValueCheck(expectation, scope);
  if (kind == kEntities || kind == kRuns) return MakeEntityCheck(expectation, scope);
  return MakePacketCheck(expectation, scope);
}

}  // namespace pipecheck::conformance::scenario
