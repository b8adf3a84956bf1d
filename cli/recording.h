// The options that record and proxy share.
#pragma once

#include "cli/running.h"
#include "recording/record/recording_files.h"
#include "recording/record/target_source.h"

namespace pipecheck::cli {

class Recording {
 public:
  // Adds --output, --force, --duration, --keep-listening and --peer-user, and those of Running that
  // apply to one program.
  explicit Recording(CLI::App& parser);

  process::RunOptions Options(const Invocation& invocation) const {
    return running_.Options(Side::kTarget, invocation);
  }
  const recording::RecordingOptions& files() const { return files_; }
  Duration duration() const { return duration_; }
  recording::SourceOptions Source(const process::RunOptions& options) const;

 private:
  Running running_;
  recording::RecordingOptions files_;
  Duration duration_ = Duration::max();
  recording::SourceOptions source_;
  const CLI::Option* startup_timeout_;
};

// Throws unless `seconds` is from a millisecond to a year.
Duration SecondsOf(const char* option, double seconds);

}  // namespace pipecheck::cli
