// Runs somebody's decoder once, on one trace.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "process/subject/subject.h"

namespace pipecheck::conformance {

inline constexpr std::size_t kMaxDecoderOutput = std::size_t{16} << 20;

struct DecoderRun {
  std::optional<process::Ending> ending{};  // Nothing if it ran out of time, or printed too much.
  bool missed_an_ending = false;            // That of one of its children.
  std::string output{};
  std::string sanitizer_report{};
  std::string stderr_tail{};
};

// The trace is its standard input, and PIPECHECK_SENDER says whose it is. No process is left.
// Throws NoVerdict if it can't be started.
DecoderRun RunDecoder(const std::vector<std::string>& command, Side sender, ByteView trace,
                      Duration timeout, const std::string& log = {}, bool in_pieces = false);

}  // namespace pipecheck::conformance
