#include "conformance/cases/case.h"

#include <algorithm>
#include <iterator>

#include "conformance/cases/case_lists.h"

namespace pipecheck::conformance {
namespace {

std::vector<Case> Gather(Side side, std::initializer_list<std::vector<Case>> lists) {
  std::vector<Case> cases;
  for (const std::vector<Case>& list : lists) std::ranges::copy(list, std::back_inserter(cases));
  for (Case& each : cases) {
    each.side = side;
    if (each.id == "handshake") each.measures = "time from acknowledgement to directory";
    if (each.id == "period-rate") each.measures = "drift of the capture period";
    each.goes_last = each.id == "period-huge";
    if (each.id == "period-tiny") each.measures = "shortest period";
  }
  return cases;
}

}  // namespace

const std::vector<Case>& CasesFor(Side side) {
  static const std::vector<Case> kTarget =
      Gather(Side::kTarget,
             {HandshakeWalks(), SelectionWalks(), PeriodWalks(), TimelineWalks(), FramingWalks(),
              LongWalks(), PressureWalks(), ValueWalks(), CrossedWalks(), HealthWalks()});
  static const std::vector<Case> kHost =
      Gather(Side::kHost,
             {HostSessionWalks(), HostSurvivalWalks(), HostDecodingWalks(), HostGeneratedWalks()});
  return side == Side::kTarget ? kTarget : kHost;
}

std::vector<const Rule*> RulesFor(Side side) {
  std::vector<const Rule*> listed;
  for (const Rule* rule : Catalogue()) {
    const auto lists = [&](const Case& each) { return std::ranges::count(each.rules, rule) != 0; };
    if (std::ranges::any_of(CasesFor(side), lists)) listed.push_back(rule);
  }
  return listed;
}

}  // namespace pipecheck::conformance
