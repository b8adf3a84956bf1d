#include "conformance/decoder/run_decoder.h"

#include <algorithm>

#include "conformance/rules/tolerances.h"
#include "pipecheck/wire/packet_type.h"
#include "process/countdown.h"
#include "process/process.h"
#include "process/process_table.h"

namespace pipecheck::conformance {
namespace {

using namespace std::chrono_literals;

// A shell hides the crash of a program inside a pipeline, so each process has to be followed before
// it gets bytes that may kill it. They are all there once the first few bytes have been read, and
// all wait for more.
void FindPipeline(process::Process& process, ByteView& trace, std::size_t few) {
  constexpr Duration kLongestStart = 2s;
  process::PipeConnection& streams = *process.streams();
  trace = trace.subspan(streams.Write(trace.first(std::min(trace.size(), few)), {}).size);
  for (process::Countdown start(kLongestStart); !start.Over() && !process.AwaitEnding({});
       SystemClock().SleepFor(1ms)) {
    const bool has_read = streams.PeerHasRead().value_or(true);
    process.FindChildren();
    const bool waits = std::ranges::none_of(process.children().Pids(), process::IsBusy);
    if (!process.FindChildren() && has_read && waits) return;
  }
}

}  // namespace

DecoderRun RunDecoder(const std::vector<std::string>& command, Side sender, ByteView trace,
                      Duration timeout, const std::string& log, bool in_pieces) {
  constexpr Duration kGlance = std::chrono::milliseconds(5);
  process::Process process(
      {.command = command,
       .environment = {{"PIPECHECK_SENDER", sender == Side::kHost ? "host" : "target"}},
       .streams = process::Streams::kPiped,
       .log = log,
       .children = process::ChildWatch::kOfDecoder});
  process::PipeConnection& streams = *process.streams();
  FindPipeline(process, trace, in_pieces ? kHeaderSize - 3 : kHeaderSize);
  if (trace.empty()) streams.EndInput();
  process::Countdown countdown(timeout);

  DecoderRun run;
  constexpr std::size_t kPieces = 40;
  std::size_t pieces = in_pieces ? 0 : kPieces;
  TimePoint read_by{};
  Bytes buffer(std::size_t{1} << 16);
  while (!countdown.Over() && run.output.size() <= kMaxDecoderOutput) {
    if (!trace.empty()) {
      // The first pieces are of odd sizes, and each waits until the last has been read. A decoder
      // that leaves one unread gets the rest at once.
      const bool unread = pieces > 0 && pieces < kPieces && !streams.PeerHasRead().value_or(true);
      if (unread && SystemClock().Now() > read_by) pieces = kPieces;
      if (!unread) {
        const std::size_t size = pieces < kPieces ? 1 + pieces * pieces * pieces % 4099 : SIZE_MAX;
        const IoResult sent = streams.Write(trace.first(std::min(size, trace.size())), {});
        read_by = SystemClock().Now() + tolerance::kRead.usual;
        ++pieces;
        trace = trace.subspan(sent.status == IoStatus::kClosed ? trace.size() : sent.size);
        if (trace.empty()) streams.EndInput();
      }
    }
    const IoResult read = streams.Read(buffer, trace.empty() ? kGlance : kGlance / 10);
    if (read.status == IoStatus::kTimeout && trace.empty()) process.FindChildren();
    run.output.append(buffer.data(), buffer.data() + read.size);
    if (read.status == IoStatus::kClosed && trace.empty()) {
      run.ending = process.AwaitEnding(countdown.Left());
      break;
    }
  }
  process.Stop();
  run.missed_an_ending = process.children().missed_an_ending();
  run.stderr_tail = process.stderr_tail();
  run.sanitizer_report = process.sanitizer_report();
  return run;
}

}  // namespace pipecheck::conformance
