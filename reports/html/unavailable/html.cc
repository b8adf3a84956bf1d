// Takes the place of the HTML reports in a build that lacks the Mustache library.
#include "reports/html/html.h"

#include <stdexcept>

namespace pipecheck::reports {
namespace {

[[noreturn]] void RefuseHtml() {
  throw std::runtime_error(
      "this pipecheck writes no HTML, because it was built without kainjow/mustache.hpp. "
      "docs/installing.md shows how to add it");
}

}  // namespace

void DemandHtml() { RefuseHtml(); }
std::string RenderHtml(const Report& /*report*/, const Verdict& /*verdict*/) { RefuseHtml(); }
std::string RenderHtml(const Matrix& /*matrix*/) { RefuseHtml(); }

}  // namespace pipecheck::reports
