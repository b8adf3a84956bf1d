// A file that --json wrote.
#pragma once

#include <string>

#include "reports/verdict/report.h"

namespace pipecheck::cli {

struct SavedReport {
  std::string text;
  reports::Report report;
};

// Throws std::runtime_error with the file's name and the cause.
SavedReport ReadSavedReport(const std::string& path);

}  // namespace pipecheck::cli
