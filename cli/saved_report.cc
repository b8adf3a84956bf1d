#include "cli/saved_report.h"

#include <stdexcept>

#include "cli/files.h"
#include "reports/json.h"

namespace pipecheck::cli {

SavedReport ReadSavedReport(const std::string& path) {
  constexpr std::size_t kMaxReportSize = std::size_t{256} << 20;
  SavedReport saved{ReadWholeFile(path, kMaxReportSize), {}};
  try {
    saved.report = reports::ReportFromJson(saved.text);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(InputName(path) + ": " + error.what());
  }
  return saved;
}

}  // namespace pipecheck::cli
