// What the runner's tests share.
#pragma once

#include <string>
#include <vector>

#include "pipecheck/transport/connection.h"

namespace pipecheck::process {

// Long enough for the busiest machine. A passing test never waits it out.
inline constexpr Duration kAges = std::chrono::seconds(60);

// Runs `script` with tiny_program.cc as $0.
inline std::vector<std::string> Shell(const std::string& script) {
  return {"sh", "-c", script, TINY_PROGRAM};
}

inline std::vector<std::string> Tiny(const std::string& steps) {
  return Shell("exec \"$0\" " + steps);
}

inline std::string ReadLine(Connection& connection) {
  std::string line;
  for (Bytes byte(1); connection.Read(byte, kAges).size == 1 && byte[0] != '\n';) {
    line += static_cast<char>(byte[0]);
  }
  return line;
}

inline void Nudge(Connection& connection) { connection.Write(Bytes{'\n'}, kAges); }

template <typename Condition>
bool Eventually(Condition holds) {
  Clock& clock = SystemClock();
  for (const TimePoint deadline = clock.Now() + kAges; !holds();) {
    if (clock.Now() > deadline) return false;
    clock.SleepFor(std::chrono::milliseconds(1));
  }
  return true;
}

}  // namespace pipecheck::process
