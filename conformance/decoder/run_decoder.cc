#include "conformance/decoder/run_decoder.h"

#include "conformance/runner/countdown.h"
#include "conformance/runner/process.h"

namespace pipecheck::conformance {

DecoderRun RunDecoder(const std::vector<std::string>& command, Side sender, ByteView trace,
                      Duration timeout, const std::string& log) {
  constexpr Duration kGlance = std::chrono::milliseconds(5);
  Process process({.command = command,
                   .environment = {{"PIPECHECK_SENDER", sender == Side::kHost ? "host" : "target"}},
                   .streams = Streams::kPiped,
                   .log = log});
  PipeConnection& streams = *process.streams();
  Countdown countdown(timeout);

  DecoderRun run;
  Bytes buffer(std::size_t{1} << 16);
  while (!countdown.Over() && run.output.size() <= kMaxDecoderOutput) {
    if (!trace.empty()) {
      const IoResult sent = streams.Write(trace, {});
      trace = trace.subspan(sent.status == IoStatus::kClosed ? trace.size() : sent.size);
      if (trace.empty()) streams.EndInput();
    }
    const IoResult read = streams.Read(buffer, trace.empty() ? Countdown::kGlance : kGlance);
    run.output.append(buffer.data(), buffer.data() + read.size);
    if (read.status == IoStatus::kClosed && trace.empty()) {
      run.ending = process.AwaitEnding(countdown.Left());
      break;
    }
  }
  process.Stop();
  run.stderr_tail = process.stderr_tail();
  run.sanitizer_report = process.sanitizer_report();
  return run;
}

}  // namespace pipecheck::conformance
