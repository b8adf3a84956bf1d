#include "recording/record/bottom_panel.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <string_view>
#include <tuple>

#include <fmt/format.h>

namespace pipecheck::recording {
namespace {

// Sequences of the VT100. Setting the rows that scroll moves the cursor, so that is saved first.
constexpr std::string_view kSaveCursor =
    "\x1b"
    "7";
constexpr std::string_view kRestoreCursor =
    "\x1b"
    "8";
constexpr std::string_view kCursorDownOrScroll =
    "\x1b"
    "D";
constexpr std::string_view kWrapOff = "\x1b[?7l";
constexpr std::string_view kWrapOn = "\x1b[?7h";
constexpr std::string_view kScrollAllAndEraseBelow =
    "\x1b"
    "7\x1b[r\x1b"
    "8\x1b[J";

constexpr std::array kLeavingSignals{SIGTSTP, SIGQUIT};

std::atomic<bool> panel_shown = false;

void Put(std::string_view text) { std::ignore = write(STDERR_FILENO, text.data(), text.size()); }

void RemovePanel() {
  const bool was_shown = panel_shown.exchange(false);
  if (was_shown) Put(kScrollAllAndEraseBelow);
}

void RemoveOnSignals() {
  for (const int number : kLeavingSignals) {
    const auto before = std::signal(number, [](int caught) {
      RemovePanel();
      std::signal(caught, SIG_DFL);
      std::raise(caught);
    });
    if (before == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

}  // namespace

bool BottomPanel::IsPossible() {
  const char* const term = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && term != nullptr && std::string_view(term) != "dumb";
}

BottomPanel::~BottomPanel() { RemovePanel(); }

void BottomPanel::Draw(const std::vector<std::string>& lines) {
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  if (foreground != -1 && foreground != getpgrp()) return;
  if (size.ws_row != rows_ || size.ws_col != columns_) RemovePanel();
  rows_ = size.ws_row;
  columns_ = size.ws_col;
  const std::size_t height = std::min(height_, rows_ / 2);
  if (height < 2) return;

  std::string text;
  if (!panel_shown) {
    RemoveOnSignals();
    for (std::size_t row = 0; row < height; ++row) text += kCursorDownOrScroll;
    text += fmt::format("\x1b[{}A", height);
  }
  text += fmt::format("{}\x1b[1;{}r{}", kSaveCursor, rows_ - height, kWrapOff);
  for (std::size_t row = 0; row < height; ++row) {
    text += fmt::format("\x1b[{};1H\x1b[m\x1b[2K{}", rows_ - height + row + 1,
                        row < lines.size() ? lines[row] : "");
  }
  panel_shown = true;
  Put(text.append(kWrapOn).append(kRestoreCursor));
}

}  // namespace pipecheck::recording
