#include "recording/record/recording_files.h"

#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <stdexcept>
#include <system_error>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reference/transport/descriptor.h"

namespace pipecheck::conformance {

namespace {

constexpr std::size_t kMostNamed = 5;

std::string PathOf(const std::string& name, std::uint32_t connection, Side sender) {
  return fmt::format("{}{}.{}.bin", name, connection == 0 ? "" : fmt::format(".{}", connection + 1),
                     sender == Side::kTarget ? "target" : "host");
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
  for (const std::string& path : FirstPaths(options_)) {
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
  for (const Side side : {Side::kTarget, Side::kHost}) {
    Append(PathOf(options_.name, chunk.connection, side),
           side == chunk.sender ? chunk.bytes : ByteView{});
  }
  if (!options_.json_lines) return;
  writer_.Write(chunk);
  AppendLines();
}

std::string RecordingFiles::Close(std::uint32_t connection) {
  files_.erase(PathOf(options_.name, connection, Side::kHost));
  const auto target = files_.extract(PathOf(options_.name, connection, Side::kTarget));
  return target && target.mapped() ? target.key() : "";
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

}  // namespace pipecheck::conformance
