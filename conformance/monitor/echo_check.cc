#include "conformance/monitor/echo_check.h"

#include <algorithm>
#include <utility>

#include "conformance/monitor/describe.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {
namespace {

std::size_t HashOf(const std::vector<Uid>& uids) {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(uids.data()), 2 * uids.size()});
}

}  // namespace

void EchoCheck::OnSelection(const PeriodicSelection& selection, std::uint64_t time) {
  saw_selection_ = true;
  stored_uids_ += selection.uids.size() + sizeof(Asked);
  if (stored_uids_ > kMaxStoredUids) Unreliable();
  if (unreliable_) return;
  Asked asked{{selection.period, AsSet(selection.uids), selection.empty}, false, time};
  asked.repeats = asked.selection.uids.size() != selection.uids.size();
  saw_repeat_ = saw_repeat_ || asked.repeats;
  unanswered_.push_back(std::move(asked));
}

void EchoCheck::OnAcknowledgement() {
  // The selections so far may never be answered, and too many would hide those that follow.
  if (!acknowledged_ && unanswered_.size() > kLookAhead / 2) Unreliable();
  acknowledged_ = true;
}

std::deque<EchoCheck::Asked>::const_iterator EchoCheck::EndOfLookAhead() const {
  return unanswered_.begin() +
         static_cast<std::ptrdiff_t>(std::min(unanswered_.size(), kLookAhead));
}

bool EchoCheck::Awaits(Uid uid) const {
  return std::any_of(unanswered_.begin(), EndOfLookAhead(), [&](const Asked& asked) {
    return !asked.selection.Stops() && std::ranges::binary_search(asked.selection.uids, uid);
  });
}

bool EchoCheck::IsStop(const PeriodicSelection& selection) const {
  return selection.Stops() ||
         std::ranges::none_of(selection.uids, [&](Uid uid) { return declared_.Has(uid); });
}

bool EchoCheck::Matches(const PeriodicSelection& asked, const PeriodicSelection& echo) const {
  // A longer period may not fit into its field once it is rounded up.
  constexpr std::chrono::microseconds kLongestRoundedUp(std::uint32_t{1} << 31);
  if (IsStop(asked)) return IsStop(echo);
  return std::ranges::includes(asked.uids, echo.uids) &&
         std::ranges::includes(echo.uids, declared_.Binding(asked.uids, declared_.per_job)) &&
         (echo.uids.empty() || echo.period >= std::min(asked.period, kLongestRoundedUp));
}

// Rounding up gives the first period that the target can keep, which is less than twice as long or
// at most its minimum further on.
const EchoCheck::Rounding* EchoCheck::Contradiction(const PeriodicSelection& asked,
                                                    const PeriodicSelection& echo) const {
  if (IsStop(echo)) return nullptr;
  const Rounding now{HashOf(echo.uids), asked.period, echo.period};
  const auto too_long = [](const Rounding& one, const Rounding& other) {
    return one.echoed > other.echoed &&
           (other.echoed >= one.asked ||
            (one.echoed >= 2 * one.asked && one.echoed > one.asked + other.echoed));
  };
  for (const Rounding& earlier : roundings_) {
    if (earlier.uids == now.uids && (too_long(now, earlier) || too_long(earlier, now)))
      return &earlier;
  }
  return nullptr;
}

void EchoCheck::OnEcho(const PeriodicSelection& echo, const Place& place) {
  asked_at_ = 0;
  if (unreliable_) return;
  const PeriodicSelection set{echo.period, AsSet(echo.uids), echo.empty};
  if (set.uids.size() != echo.uids.size()) {
    saw_repeat_ = true;
    findings_.Fail(rules::kEchoDropsRepeated,
                   {"each uid once", "The echo has " + Describe(echo.uids) + ".", place});
  }
  if (!declared_.known()) return;
  std::vector<Uid> unknown = set.uids;
  std::erase_if(unknown, [&](Uid uid) { return declared_.EverHad(uid); });
  if (!unknown.empty()) {
    findings_.Fail(
        rules::kEchoDropsUnknown,
        {"only declared uids", "The echo has the undeclared " + Describe(unknown) + ".", place});
  }
  if (saw_selection_) Pair(set, place);
  latest_ = set;
}

void EchoCheck::Pair(const PeriodicSelection& echo, const Place& place) {
  const auto matches = [&](const Asked& asked) { return Matches(asked.selection, echo); };
  const auto take = [&] {
    Asked asked = std::move(unanswered_.front());
    unanswered_.pop_front();
    stored_uids_ -= asked.selection.uids.size() + sizeof(Asked);
    return asked;
  };
  // A selection may have been ignored, so one that explains the period goes before an earlier one.
  const auto fits = [&](const Asked& asked) {
    return matches(asked) && Contradiction(asked.selection, echo) == nullptr;
  };
  const auto index_before = [&](const auto& end, auto wanted) -> std::optional<std::ptrdiff_t> {
    const auto found = std::find_if(unanswered_.cbegin(), end, wanted);
    return found == end ? std::nullopt : std::optional(found - unanswered_.cbegin());
  };
  std::optional<std::ptrdiff_t> index = index_before(EndOfLookAhead(), fits);
  if (!index) index = index_before(EndOfLookAhead(), matches);
  const auto late = index ? passed_over_.end() : std::ranges::find_if(passed_over_, matches);
  // Any number of echoes may have been dropped, which has a rule of its own.
  if (!index && late == passed_over_.end()) index = index_before(unanswered_.cend(), matches);
  if (index) {
    if (index == 0) passed_over_.clear();
    for (std::ptrdiff_t i = 0; i < *index; ++i) passed_over_.push_back(take());
    if (passed_over_.size() > kLookAhead) passed_over_.clear();
    CheckMatched(take(), echo, place);
    return;
  }
  const std::string actual = "The echo has " + Describe(echo) + ".";
  if (late != passed_over_.end()) {
    passed_over_.erase(late);
    if (!disorder_)
      disorder_ = {"echoes in the order of their selections",
                   "The echo of " + Describe(echo) + " follows the echo of a later selection.",
                   place};
    if (passed_over_.empty()) Finish();
  } else if (!unanswered_.empty()) {
    disorder_.reset();
    const PeriodicSelection asked = take().selection;
    findings_.Fail(
        IsStop(asked) ? rules::kStops : rules::kEchoMatches,
        {"an echo of " + Describe(asked),
         actual + (IsStop(asked) ? "" : DescribeDifference(asked.uids, echo.uids)), place});
    // Captures may follow either the selection or its echo.
    Unreliable();
  } else if (!echo.Stops() && echo != latest_) {
    findings_.Fail(rules::kEchoMatches,
                   {"no echo, since every selection has had one", actual, place});
  }
}

void EchoCheck::Finish() {
  if (auto breach = std::exchange(disorder_, {}))
    findings_.Fail(rules::kRepliesInOrder, std::move(*breach));
}

void EchoCheck::CheckMatched(const Asked& asked, const PeriodicSelection& echo,
                             const Place& place) {
  findings_.Exercise(rules::kEchoMatches);
  if (!unanswered_.empty()) findings_.Exercise(rules::kRepliesInOrder);
  if (asked.repeats) findings_.Exercise(rules::kEchoDropsRepeated);
  if (!std::ranges::all_of(asked.selection.uids, [&](Uid uid) { return declared_.EverHad(uid); })) {
    findings_.Exercise(rules::kEchoDropsUnknown);
  }
  if (IsStop(echo)) return;
  asked_at_ = asked.time;
  if (asked.selection.period == std::chrono::microseconds(1)) {
    findings_.Exercise(rules::kPeriodMinimum);
    findings_.Measure("shortest period", static_cast<double>(echo.period.count()) / 1000, "ms");
    if (echo.period == asked.selection.period)
      findings_.Fail(rules::kPeriodMinimum, {"a longer period in the echo", "It is 1 µs.", place});
  }
  // If a selection was ignored or its echo was lost, this may be the echo of a later one.
  const auto explains_it = [&](const Asked& later) {
    return later.selection.period > asked.selection.period && Matches(later.selection, echo);
  };
  if (std::any_of(unanswered_.cbegin(), EndOfLookAhead(), explains_it)) return;
  if (const Rounding* const other = Contradiction(asked.selection, echo)) {
    findings_.Fail(
        rules::kEchoMatches,
        {"each period to be kept, or rounded up to the next that the target can keep",
         "For the same uids, " + Describe(other->asked) + " became " + Describe(other->echoed) +
             " and " + Describe(asked.selection.period) + " becomes " + Describe(echo.period) + ".",
         place});
  }
  if (roundings_.size() == kLookAhead) roundings_.pop_front();
  roundings_.push_back({HashOf(echo.uids), asked.selection.period, echo.period});
}

}  // namespace pipecheck::conformance
