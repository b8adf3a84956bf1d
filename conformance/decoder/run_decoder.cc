#include "conformance/decoder/run_decoder.h"

#include <algorithm>

#include "conformance/runner/process.h"

namespace pipecheck::conformance {

DecoderRun RunDecoder(const std::vector<std::string>& command, Side sender, ByteView trace,
                      Duration timeout) {
  constexpr Duration kGlance = std::chrono::milliseconds(5);
  Process process({.command = command,
                   .environment = {{"PIPECHECK_SENDER", sender == Side::kHost ? "host" : "target"}},
                   .streams = Streams::kPiped});
  PipeConnection& streams = *process.streams();
  const TimePoint deadline = SystemClock().Now() + timeout;
  const auto time_left = [&] { return std::max(deadline - SystemClock().Now(), Duration{}); };

  DecoderRun run;
  Bytes buffer(std::size_t{1} << 16);
  while (time_left() > Duration{} && run.output.size() <= kMaxDecoderOutput) {
    if (!trace.empty()) {
      const IoResult sent = streams.Write(trace, {});
      trace = trace.subspan(sent.status == IoStatus::kClosed ? trace.size() : sent.size);
      if (trace.empty()) streams.EndInput();
    }
    const IoResult read = streams.Read(buffer, trace.empty() ? time_left() : kGlance);
    run.output.append(buffer.data(), buffer.data() + read.size);
    if (read.status == IoStatus::kClosed && trace.empty()) {
      run.ending = process.AwaitEnding(time_left());
      break;
    }
  }
  process.Stop();
  run.stderr_tail = process.stderr_tail();
  return run;
}

}  // namespace pipecheck::conformance
