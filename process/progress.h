// What a run is doing: one changing line on a terminal, and plain lines in a log.
#pragma once

#include <iosfwd>
#include <string_view>

namespace pipecheck::process {

class Progress {
 public:
  // To standard error, whichever of the two that is.
  Progress();
  // `columns` is the terminal's width, or 0 for a log.
  Progress(std::ostream& out, unsigned columns) : out_(out), columns_(columns) {}
  ~Progress() { Status(""); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  // A line that stays, in both.
  void Say(std::string_view line);
  // Only in a log.
  void Log(std::string_view line);
  // Only on a terminal, where it replaces the one before.
  void Status(std::string_view line);

 private:
  std::ostream& out_;
  unsigned columns_;
  bool status_shown_ = false;
};

}  // namespace pipecheck::process
