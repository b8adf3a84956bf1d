// The files of one recording: NAME.target.bin and NAME.host.bin, NAME.2.target.bin and so on for
// further connections, and on request NAME.jsonl, which holds them all with their times.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "pipecheck/transport/recording_connection.h"
#include "reference/trace/writer.h"

namespace pipecheck::recording {

struct RecordingOptions {
  std::string name{};  // Empty writes nothing.
  bool overwrite = false;
  bool json_lines = false;
};

// No file is touched until there is something to write, so a run that meets no target leaves an
// earlier recording as it was. Then all of that one goes at once. Nothing is buffered.
class RecordingFiles {
 public:
  // Throws std::runtime_error if a file is in the way or the folder can't be written.
  explicit RecordingFiles(RecordingOptions options);

  void Write(const trace::Chunk& chunk);
  // Gives up the descriptors of a connection that has ended.
  void Close(std::uint32_t connection);
  void Finish();
  // The path of the target's side. Empty until it has been created, and after Close.
  std::string TargetPath(std::uint32_t connection) const;

  // The files that a recording with these options begins with.
  static std::vector<std::string> FirstPaths(const RecordingOptions& options);

  // Why a file stopped growing, as a sentence. Empty if none has.
  const std::string& error() const { return error_; }
  // The files that were written, in words. Empty if there is none.
  std::string Describe() const;

 private:
  void Append(const std::string& path, ByteView bytes);
  void AppendLines();
  void RemoveEarlier();

  RecordingOptions options_;
  std::vector<std::string> earlier_;  // An earlier recording's files, but for its first pair.
  std::map<std::string, std::unique_ptr<CaptureFile>> files_;  // Null if it could not be created.
  std::set<std::string> first_paths_;
  std::size_t created_ = 0;
  std::ostringstream lines_;
  trace::JsonLinesWriter writer_{lines_};
  std::uintmax_t lines_size_ = 0;
  std::string error_;
};

}  // namespace pipecheck::recording
