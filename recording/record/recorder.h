// Plays the host and writes down what is said.
#pragma once

#include <string>

#include "pipecheck/host/host_session.h"
#include "recording/record/recording_files.h"
#include "recording/record/target_source.h"

namespace pipecheck::conformance {

struct RecordResult {
  std::string summary{};  // Printable lines.
  bool faulty = false;    // The program failed, or a stream could not be followed.
};

// `duration` counts from the first connection. A target that can't be understood is still recorded,
// and is not hung up on. A file that can't be written ends the recording. Throws NoVerdict.
RecordResult RecordTargets(TargetSource& source, RecordingFiles& files,
                           const CaptureSettings& capture, Duration duration);

}  // namespace pipecheck::conformance
