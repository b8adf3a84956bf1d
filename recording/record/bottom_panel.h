// Lines that stay at the bottom of the terminal, while all other output scrolls above them. So the
// recorded program can go on printing to the same terminal.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace pipecheck::recording {

// A process may have one. It is on standard error.
class BottomPanel {
 public:
  static bool IsPossible();

  explicit BottomPanel(std::size_t height) : height_(height) {}
  // Gives the lines back to the terminal, as Ctrl-Z and Ctrl-\ do too.
  ~BottomPanel();
  BottomPanel(const BottomPanel&) = delete;
  BottomPanel& operator=(const BottomPanel&) = delete;

  // The lines must be printable. It draws nothing for a job in the background.
  void Draw(const std::vector<std::string>& lines);

 private:
  std::size_t height_;
  std::size_t rows_ = 0;  // The terminal's, at the last drawing.
  std::size_t columns_ = 0;
};

}  // namespace pipecheck::recording
