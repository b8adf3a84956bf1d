// A program's connections during a replay. All that passes goes to the monitor and the transcript.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "conformance/cases/transcript.h"
#include "conformance/monitor/monitor.h"
#include "conformance/replay/conduct.h"
#include "pipecheck/transport/connection.h"

namespace pipecheck::conformance {

class Exchange {
 public:
  struct Line {
    std::uint32_t number = 0;
    std::unique_ptr<Connection> connection{};
    std::optional<Monitor> monitor{};
    std::optional<Conduct> conduct{};  // From our first write on.
    std::optional<Metadata> metadata{};
    // The program's answers to a greeting: counter directories, or acknowledgements.
    std::size_t answers = 0;
    std::size_t echoes = 0;
    bool dropped = false;  // The program closed it.

    bool IsOpen() const { return connection->IsOpen(); }
  };

  // Call it before the program starts.
  Exchange(Side program, Clock& clock, Findings& findings);

  Line& Open(std::uint32_t number, std::unique_ptr<Connection> connection);
  std::map<std::uint32_t, Line>& lines() { return lines_; }

  // One write, unless the socket is short of room. False if there was none for `patience`.
  bool Send(Line& line, ByteView bytes, Duration patience);
  void HangUp(Line& line);
  // Reads what has come, and then closes.
  void Close(Line& line);

  // Reads from all lines until `holds`, which is the result, or until `line` closes or time is up.
  bool Await(Line& line, Duration timeout, const std::function<bool()>& holds);
  // Reads from all lines for that long, or until all are closed.
  void Listen(Duration duration);

  // Only the program's rules are kept.
  reports::Outcome Finish();

 private:
  bool Read(Line& line, Duration timeout);
  void ReadAll(Duration timeout);
  void See(Line& line, Side sender, ByteView bytes);
  Conduct& ConductOn(Line& line) const;

  Side program_;
  Side player_;
  Clock& clock_;
  Findings& findings_;
  ClockWindow window_;
  TimePoint began_;
  Transcript transcript_;
  Bytes buffer_ = Bytes(std::size_t{64} << 10);
  std::map<std::uint32_t, Line> lines_;
};

}  // namespace pipecheck::conformance
