#include "process/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <string>

#include "reference/trace/text.h"

namespace pipecheck::process {
namespace {

unsigned StderrColumns() {
  const char* const term = std::getenv("TERM");
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return 0;
  if (term != nullptr && std::string_view(term) == "dumb") return 0;
  return size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Progress::Progress() : Progress(std::cerr, StderrColumns()) {}

void Progress::Say(std::string_view line) {
  Status("");
  out_ << trace::Printable(line) + '\n' << std::flush;
}

void Progress::Log(std::string_view line) {
  if (columns_ == 0) Say(line);
}

void Progress::Status(std::string_view line) {
  if (columns_ == 0 || (line.empty() && !status_shown_)) return;
  status_shown_ = !line.empty();
  // A line that wrapped could not be replaced.
  out_ << "\r\x1b[K" + trace::Printable(line).substr(0, columns_ - 1) << std::flush;
}

}  // namespace pipecheck::process
