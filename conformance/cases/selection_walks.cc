// Which counters a target captures: subsets, replacement, odd uids, stops and jobs.

#include <algorithm>

#include "conformance/cases/case_lists.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

void Capture(WalkBuilder& walk, std::vector<Uid> uids) {
  walk.Send(walk.Selection(std::move(uids)));
  walk.Pause(100ms);
}

void SelectAll(WalkBuilder& walk) {
  walk.Acknowledge();
  const std::vector<Uid> uids = walk.RequireUids();
  Capture(walk, uids);
  // The target has to leave out what its sets can't run at once, and to capture the rest.
  const std::vector<Uid> all = walk.facts().directory->Uids();
  if (all.size() == uids.size()) return;
  Capture(walk, walk.RivalUids(all.size()));
  Capture(walk, all);
}

void SelectSubsets(WalkBuilder& walk) {
  walk.Acknowledge();
  const std::vector<Uid> uids = walk.RequireUids(6);
  const auto middle = uids.begin() + std::ssize(uids) / 2;
  Capture(walk, {uids.rbegin(), uids.rend()});
  if (uids.size() == 1) return;
  Capture(walk, {uids.begin(), middle});
  Capture(walk, {middle, uids.end()});
}

// Each alone, which shows a fault that its neighbours would hide, and lists whose length passes a
// power of two.
void SelectEach(WalkBuilder& walk) {
  constexpr std::size_t kMostAlone = 24;
  walk.Acknowledge();
  const std::size_t selectable = walk.RequireUids().size();
  const std::vector<Uid> all = walk.facts().directory->Uids();
  const std::size_t count = std::min(all.size(), kMostAlone);
  for (std::size_t i = 0; i < count; ++i)
    walk.Send(
        PeriodicSelection{10ms, {all[i * (all.size() - 1) / std::max<std::size_t>(count - 1, 1)]}});
  for (std::size_t power = 2; power <= selectable; power *= 2) {
    for (const std::size_t size : {power - 1, power, power + 1})
      walk.Send(walk.Selection(walk.Uids(size), 10ms));
  }
  walk.set_budget(5s);
}

// The neighbours of declared uids, and what a narrow, signed or swapped reading would take for one.
std::vector<Uid> NearMisses(const WalkBuilder& walk) {
  const std::vector<Uid> all = walk.facts().directory->Uids();
  std::vector<Uid> near = walk.UnusedUids(1);
  near.insert(near.end(), {0x7fff, 0x8000, 0xffff});
  for (const Uid uid : all.empty() ? all : std::vector{all.front(), all.back()}) {
    for (const int other : {uid - 1, uid + 1, uid ^ 0x100, uid ^ 0x8000, uid << 8 | uid >> 8})
      near.push_back(static_cast<Uid>(other));
  }
  std::erase_if(near, [&](Uid uid) { return walk.Declares(uid); });
  return AsSet(near);
}

void SelectUnknownUids(WalkBuilder& walk) {
  walk.Acknowledge();
  const std::vector<Uid> known = walk.RequireUids(2);
  const std::vector<Uid> unknown = NearMisses(walk);
  walk.Require(!unknown.empty(), Cause::kEveryUidDeclared);
  walk.Send(walk.Selection(known));
  for (std::size_t place = 0; place <= known.size(); ++place) {
    std::vector<Uid> mixed = known;
    mixed.insert(mixed.begin() + static_cast<std::ptrdiff_t>(place), unknown.begin(),
                 unknown.end());
    walk.Send(walk.Selection(mixed));
  }
  std::vector<Uid> mixed = unknown;
  mixed.push_back(known.back());
  walk.Send(walk.Selection(mixed));
}

void SelectRepeatedUid(WalkBuilder& walk) {
  walk.Acknowledge();
  const std::vector<Uid> uids = walk.RequireUids(2);
  walk.Send(walk.Selection(uids));
  walk.Send(walk.Selection({uids.front(), uids.back(), uids.front()}));
  walk.Send(walk.Selection({uids.back(), uids.back(), uids.front()}));
}

void StopAndStartAgain(WalkBuilder& walk, const PeriodicSelection& stop) {
  const std::vector<Uid> uids = walk.RequireUids(2);
  walk.Send(walk.Selection(uids));
  walk.Send(stop);
  walk.Pause(200ms);
  walk.Send(walk.Selection(uids));
}

void StopWithEmptyBody(WalkBuilder& walk) {
  walk.Acknowledge();
  StopAndStartAgain(walk, {.empty = true});
}

void StopWithPeriodZero(WalkBuilder& walk) {
  walk.Acknowledge();
  StopAndStartAgain(walk, {0us, walk.Uids(2)});
}

void StopWithNoUid(WalkBuilder& walk) {
  walk.Acknowledge();
  StopAndStartAgain(walk, {kUsualPeriod, {}});
}

void StopWithUnknownUid(WalkBuilder& walk) {
  walk.Acknowledge();
  const std::vector<Uid> unknown = NearMisses(walk);
  walk.Require(!unknown.empty(), Cause::kEveryUidDeclared);
  StopAndStartAgain(walk, {kUsualPeriod, {unknown.back()}});
}

void SelectJob(WalkBuilder& walk) {
  constexpr std::uint64_t kOne = 1;
  walk.Acknowledge();
  walk.Require(walk.Obeys(PacketType::kJobSelection), Cause::kNoJobs);
  const std::vector<Uid> known = walk.Uids(2);
  for (const std::uint64_t id :
       {0x0102'0304'0506'0708 * kOne, 0 * kOne, kOne, kOne << 31, (kOne << 32) - 1, kOne << 32,
        (kOne << 53) + 1, kOne << 63, ~(0 * kOne)}) {
    walk.Send(JobSelection{id, known}, Wait::kReplies);
  }
  walk.Send(JobSelection{kJobToRun, known});
  walk.Pause(500ms);
  walk.Send(JobSelection{7, walk.Uids(2000)});
  std::vector<Uid> untidy = NearMisses(walk);
  walk.Send(JobSelection{7, untidy});
  for (int copies = 0; copies < 2; ++copies)
    untidy.insert(untidy.end(), known.begin(), known.end());
  walk.Send(JobSelection{7, untidy});
  walk.Send(JobSelection{7, {}});
  walk.Send(JobSelection{.empty = true});
}

}  // namespace

std::vector<Case> SelectionWalks() {
  return {
      PlainWalk(
          "select-all", "Select every counter.",
          {&kSelectionIsEchoed, &kEchoMatches, &kEchoLength, &kCapturesFollow, &kCaptureLength,
           &kCaptureHeader, &kUidOnce, &kCaptureClock, &kRawClock, &kTimeOrder},
          SelectAll),
      PlainWalk("select-subsets", "Replace one selection with another.",
                {&kOnlySelected, &kEchoMatches, &kCapturesFollow, &kCaptureLength}, SelectSubsets),
      PlainWalk("select-each", "Select counters one by one, and lists of many lengths.",
                {&kEchoMatches, &kCapturesFollow, &kOnlySelected}, SelectEach, 700ms),
      PlainWalk("select-unknown-uid", "Select undeclared uids among declared ones.",
                {&kEchoDropsUnknown}, SelectUnknownUids),
      PlainWalk("select-repeated-uid", "Select one uid twice.", {&kEchoDropsRepeated},
                SelectRepeatedUid),
      PlainWalk("stop-empty-body", "Stop the captures with an empty body, and start them again.",
                {&kStops, &kSelectionIsEchoed, &kCapturesFollow}, StopWithEmptyBody),
      PlainWalk("stop-period-zero", "Stop the captures with period 0.", {&kStops},
                StopWithPeriodZero),
      PlainWalk("stop-no-uid", "Stop the captures with a period and no uid.", {&kStops},
                StopWithNoUid),
      PlainWalk("stop-unknown-uid", "Stop the captures by selecting only an undeclared uid.",
                {&kStops}, StopWithUnknownUid),
      PlainWalk("select-job", "Select counters for jobs with object ids of every width.",
                {&kJobEchoed, &kJobEchoMatches, &kValuesJob}, SelectJob, 2s),
  };
}

}  // namespace pipecheck::conformance
