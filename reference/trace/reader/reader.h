// Reads a trace in either form, as it arrives, in memory that does not grow with its size.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <optional>

#include "reference/trace/assembler.h"
#include "reference/trace/chunk.h"

namespace pipecheck::trace {

// The longest line of a JSON Lines trace. The largest packet fits.
inline constexpr std::size_t kMaxLineSize = std::size_t{256} << 20;

// The first bytes tell the form. They also tell a raw trace's direction, unless `sender` does.
// Throws std::runtime_error for input that is empty or no trace, and for a bad line, which it
// names. Runs that were joined come with the target's hang-up between them: see run_splitter.h.
void ReadTrace(std::istream& in, const PieceSink& sink, std::optional<Side> sender = std::nullopt);

// The whole trace, in the order of its times. Without times, each packet of a JSON Lines trace is
// a chunk.
Conversation ReadConversation(std::istream& in);

}  // namespace pipecheck::trace
