#include "cli/judging.h"
#include "conformance/rules/rule.h"

namespace pipecheck::cli {

reports::Ids AllIds() {
  reports::Ids ids{.cases = {"trace"}};
  for (const conformance::Rule* rule : conformance::Catalogue()) ids.rules.emplace(rule->id);
  return ids;
}

}  // namespace pipecheck::cli
