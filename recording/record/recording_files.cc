#include "recording/record/recording_files.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <optional>
#include <stdexcept>
#include <system_error>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reference/trace/file_kind.h"
#include "reference/transport/descriptor.h"

namespace pipecheck::recording {

namespace {

constexpr std::size_t kMostNamed = 5;

std::string PathOf(const std::string& name, std::uint32_t connection, Side sender) {
  return fmt::format("{}{}.{}.bin", name, connection == 0 ? "" : fmt::format(".{}", connection + 1),
                     sender == Side::kTarget ? "target" : "host");
}

std::string StartOf(const std::string& path) {
  std::string start(trace::kSniffSize, '\0');
  if (!std::filesystem::is_regular_file(path)) return {};
  start.resize(
      std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  return start;
}

// The files that exist for the connections after the first, by the connection.
std::multimap<std::uint32_t, std::string> NumberedFiles(const std::string& name) {
  const std::filesystem::path stem = std::filesystem::absolute(name + ".");
  const std::string prefix = stem.filename();
  std::multimap<std::uint32_t, std::string> files;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(stem.parent_path(), unreadable)) {
    const std::string file = entry.path().filename();
    if (!file.starts_with(prefix)) continue;
    std::uint32_t number = 0;
    std::from_chars(file.data() + prefix.size(), file.data() + file.size(), number);
    for (const Side sender : {Side::kTarget, Side::kHost}) {
      const std::string path = PathOf(name, number - 1, sender);
      if (number > 1 && std::filesystem::path(path).filename() == file)
        files.emplace(number - 1, path);
    }
  }
  return files;
}

// Throws for a file that a pattern would take for part of the recording, and that may be something
// else: such as run.2024.target.bin, from `-o run.2024`.
std::vector<std::string> EarlierFiles(const RecordingOptions& options) {
  std::vector<std::string> paths;
  std::uint32_t last = 0;
  for (const auto& [connection, path] : NumberedFiles(options.name)) {
    const std::string start = StartOf(path);
    const bool is_trace = start.empty() || trace::KindOfFile(start) == trace::FileKind::kTrace;
    if (connection > last + 1 || !is_trace || std::filesystem::is_directory(path)) {
      throw std::runtime_error(fmt::format(
          "{} is in the way, and may not belong to an earlier recording called {}. Remove it, or "
          "choose another name.",
          path, options.name));
    }
    last = connection;
    paths.push_back(path);
  }
  // Only a proxy's lines have times.
  const std::string lines = options.name + ".jsonl";
  if (!options.json_lines && StartOf(lines).find("\"time_ns\"") != std::string::npos)
    paths.push_back(lines);
  return paths;
}

}  // namespace

std::vector<std::string> RecordingFiles::FirstPaths(const RecordingOptions& options) {
  std::vector<std::string> paths;
  if (options.name.empty()) return paths;
  for (const std::uint32_t connection : {0, 1}) {
    for (const Side sender : {Side::kTarget, Side::kHost})
      paths.push_back(PathOf(options.name, connection, sender));
  }
  if (options.json_lines) paths.push_back(options.name + ".jsonl");
  return paths;
}

RecordingFiles::RecordingFiles(RecordingOptions options) : options_(std::move(options)) {
  if (options_.name.empty()) return;
  if (options_.name == "-" || options_.name.ends_with('/')) {
    throw std::runtime_error("A recording is several files: give a NAME that starts their names.");
  }
  earlier_ = EarlierFiles(options_);
  std::vector<std::string> paths = FirstPaths(options_);
  paths.insert(paths.end(), earlier_.begin(), earlier_.end());
  for (const std::string& path : paths) {
    const bool exists = std::filesystem::exists(std::filesystem::symlink_status(path));
    if (exists && !options_.overwrite) {
      throw std::runtime_error(path + " exists. Choose another name, or replace it with --force.");
    }
    const auto folder = std::filesystem::absolute(path).parent_path();
    if (access(exists ? path.c_str() : folder.c_str(), W_OK) != 0) {
      transport::ThrowLastError("cannot write " + path);
    }
  }
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then an error like a full disk.
}

void RecordingFiles::Write(const trace::Chunk& chunk) {
  if (options_.name.empty()) return;
  RemoveEarlier();
  for (const Side side : {Side::kTarget, Side::kHost}) {
    Append(PathOf(options_.name, chunk.connection, side),
           side == chunk.sender ? chunk.bytes : ByteView{});
  }
  if (!options_.json_lines) return;
  writer_.Write(chunk);
  AppendLines();
}

void RecordingFiles::Close(std::uint32_t connection) {
  for (const Side side : {Side::kTarget, Side::kHost})
    files_.erase(PathOf(options_.name, connection, side));
}

std::string RecordingFiles::TargetPath(std::uint32_t connection) const {
  const auto file = files_.find(PathOf(options_.name, connection, Side::kTarget));
  return file != files_.end() && file->second ? file->first : "";
}

void RecordingFiles::RemoveEarlier() {
  for (const std::string& path : std::exchange(earlier_, {})) {
    std::error_code failure;
    std::filesystem::remove(path, failure);
    if (failure && error_.empty())
      error_ =
          fmt::format("Can't remove {}, of the earlier recording: {}.", path, failure.message());
  }
}

void RecordingFiles::Finish() {
  if (!options_.json_lines || files_.empty()) return;
  writer_.Finish();
  AppendLines();
}

void RecordingFiles::AppendLines() {
  const std::string text = lines_.str();
  lines_.str({});
  const std::string path = options_.name + ".jsonl";
  Append(path, {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()});
  if (!files_[path] || !files_[path]->error()) {
    lines_size_ += text.size();
  } else if (std::error_code unwanted; !text.empty()) {
    // Half a line would make the whole file unreadable.
    std::filesystem::resize_file(path, lines_size_, unwanted);
  }
}

void RecordingFiles::Append(const std::string& path, ByteView bytes) {
  const auto [entry, is_new] = files_.try_emplace(path);
  std::unique_ptr<CaptureFile>& file = entry->second;
  std::error_code failure;
  try {
    using enum CaptureFile::IfExists;
    if (is_new) {
      file = std::make_unique<CaptureFile>(path, options_.overwrite ? kOverwrite : kRefuse);
      if (++created_ <= kMostNamed) first_paths_.insert(path);
    }
  } catch (const std::system_error& error) {
    failure = error.code();
  }
  if (file) {
    file->Append(bytes);
    failure = file->error();
  }
  if (failure && error_.empty()) {
    error_ = fmt::format("Can't write {}: {}. What came before is kept.", path, failure.message());
  }
}

std::string RecordingFiles::Describe() const {
  if (created_ <= kMostNamed) return fmt::format("{}", fmt::join(first_paths_, ", "));
  return fmt::format("{0} files: {2}{1}.target.bin, {1}.host.bin, {1}.2.target.bin and so on",
                     created_, options_.name,
                     options_.json_lines ? options_.name + ".jsonl, " : "");
}

}  // namespace pipecheck::recording
