// Takes the place of page.cc in a build that lacks the Mustache library.
#include "recording/summary/formats/formats.h"
#include "reports/html/html.h"

namespace pipecheck::recording {

std::string SummaryPage(const Summary& /*summary*/,
                        const std::optional<Comparison>& /*comparison*/) {
  reports::DemandHtml();  // It throws.
  return {};
}

}  // namespace pipecheck::recording
