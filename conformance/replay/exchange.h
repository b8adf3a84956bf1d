// A program's connections during a replay. All that passes goes to the monitor and the transcript.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "conformance/cases/link.h"
#include "conformance/replay/conduct.h"
#include "pipecheck/transport/connection.h"

namespace pipecheck::conformance {

class Exchange {
 public:
  struct Line {
    Line(Bench& bench, std::unique_ptr<Connection> owned, std::uint32_t index)
        : number(index), connection(*owned), link(bench, std::move(owned), index) {}

    std::uint32_t number;
    Connection& connection;  // The link owns it.
    Link link;
    std::optional<Conduct> conduct{};  // From our first write on.
    std::optional<Metadata> metadata{};
    // The program's answers to a greeting: counter directories, or acknowledgements.
    std::size_t answers = 0;
    std::size_t echoes = 0;
    bool dropped = false;  // The program closed it.
    bool closed = false;   // We did, in good order.

    bool IsOpen() const { return link.open() && !closed; }
    Monitor& monitor() { return link.monitor(); }
  };

  // Call it before the program starts.
  Exchange(Side program, Clock& clock);

  // Of both sides, until Finish.
  Findings& findings() { return bench_.findings; }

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
  static bool Read(Line& line, Duration timeout);
  void ReadAll(Duration timeout);
  Conduct& ConductOn(Line& line) const;

  Side program_;
  Clock& clock_;
  Bench bench_;
  std::map<std::uint32_t, Line> lines_;
};

}  // namespace pipecheck::conformance
