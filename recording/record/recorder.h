// Plays the host and writes down what is said.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "pipecheck/host/host_session.h"
#include "recording/record/recording_files.h"
#include "recording/record/target_source.h"

namespace pipecheck::recording {

struct RecordResult {
  // Of the targets that sent valid metadata, in the order in which they came.
  std::vector<std::filesystem::path> traces{};
  // Printable lines: the program failed, a stream could not be followed, or something was lost.
  std::vector<std::string> faults{};
  // Printable lines that explain, and are no fault.
  std::vector<std::string> notes{};
  // Whether some Arm NN ran without the preload library's relay, as far as that can be told.
  bool unguarded_armnn = false;
  double seconds = 0;
};

// `duration` counts from the first connection. A target that can't be understood is still recorded,
// and is not hung up on. A file that can't be written ends the recording. Throws NoVerdict.
RecordResult RecordTargets(TargetSource& source, RecordingFiles& files,
                           const CaptureSettings& capture, Duration duration);

}  // namespace pipecheck::recording
