#include "cli/judging.h"
#include "conformance/cases/case.h"
#include "conformance/decoder/generated_traces.h"
#include "conformance/directory/directory_case.h"
#include "conformance/golden/golden.h"
#include "conformance/rules/rule.h"

namespace pipecheck::cli {

reports::Ids AllIds() {
  reports::Ids ids{.cases = {"trace", std::string(conformance::kDirectoryCaseId)}};
  for (const conformance::Rule* rule : conformance::Catalogue()) ids.rules.emplace(rule->id);
  for (const Side side : {Side::kTarget, Side::kHost}) {
    for (const conformance::Case& each : conformance::CasesFor(side)) ids.cases.emplace(each.id);
  }
  ids.retired_cases = {conformance::kRetiredCases.begin(), conformance::kRetiredCases.end()};
  for (const conformance::Golden& traces : conformance::GeneratedTraces())
    ids.cases.insert(traces.id);
  if (const auto folder = conformance::FindGoldenFolder()) {
    for (const conformance::Golden& golden : conformance::LoadGolden(*folder))
      ids.cases.insert(golden.id);
  }
  return ids;
}

}  // namespace pipecheck::cli
