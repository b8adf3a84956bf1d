// Plays the host and writes down what is said.
#pragma once

#include <string>

#include "conformance/recording/recording_files.h"
#include "conformance/recording/target_source.h"
#include "pipecheck/host/host_session.h"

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
