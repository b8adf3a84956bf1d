#include "cli/outputs.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <fstream>
#include <iostream>
#include <stdexcept>

#include <fmt/format.h>

#include "cli/files.h"

namespace pipecheck::cli {
namespace {

namespace fs = std::filesystem;

bool IsStream(const std::string& path, int descriptor) {
  struct stat file {};
  struct stat stream {};
  return path == "-" || (stat(path.c_str(), &file) == 0 && fstat(descriptor, &stream) == 0 &&
                         file.st_dev == stream.st_dev && file.st_ino == stream.st_ino);
}

bool IsStandardOutput(const std::string& path) {
  std::error_code absent;
  const bool discards = fs::equivalent(path, "/dev/null", absent) || path == "/dev/null";
  return !discards && IsStream(path, STDOUT_FILENO);
}

// The file that a path stands for, through its links. Empty for what can't be replaced: a pipe, a
// device, or a descriptor such as /dev/stderr.
fs::path FileAt(const std::string& path) {
  constexpr int kMostLinks = 40;
  if (IsStandardOutput(path) || (fs::exists(path) && !fs::is_regular_file(path))) return {};
  fs::path file = fs::absolute(path);
  for (int links = 0; links < kMostLinks && fs::is_symlink(file); ++links) {
    if (fs::canonical(file.parent_path()).string().starts_with("/proc/")) return {};
    file = file.parent_path() / fs::read_symlink(file);
  }
  return fs::weakly_canonical(file);
}

bool AreOneFile(const std::string& one, const std::string& other) {
  if (IsStandardOutput(one) && IsStandardOutput(other)) return true;
  if (one == "-" || other == "-") return false;
  if (fs::is_regular_file(one) && fs::is_regular_file(other)) return fs::equivalent(one, other);
  return !FileAt(one).empty() && FileAt(one) == FileAt(other);
}

bool IsInput(const std::string& output, const std::string& input) {
  if (output == "-" || !fs::is_regular_file(output)) return false;
  std::error_code unrelated;  // A word of a command may be anything.
  return input == "-" ? IsStream(output, STDIN_FILENO) : fs::equivalent(output, input, unrelated);
}

void WriteTo(const fs::path& file, const std::string& name, std::ios::openmode mode,
             const std::function<void(std::ostream&)>& write) {
  std::ofstream out(file, std::ios::binary | mode);
  if (!out) CannotUse("write " + name);
  write(out);
  out.close();
  if (!out) CannotUse("write " + name);
}

std::atomic<const char*> draft_path = nullptr;

// A file that is removed unless it has been renamed, also if a signal ends this process.
class Draft {
 public:
  explicit Draft(const fs::path& file)
      : path_(file.parent_path() / fmt::format(".pipecheck.{}.tmp", getpid())) {
    draft_path = path_.c_str();
    for (std::size_t i = 0; i < kSignals.size(); ++i) {
      before_.at(i) = std::signal(kSignals.at(i), [](int number) {
        unlink(draft_path);
        std::signal(number, SIG_DFL);
        std::raise(number);
      });
      if (before_.at(i) != SIG_DFL) std::signal(kSignals.at(i), before_.at(i));
    }
  }
  ~Draft() {
    unlink(path_.c_str());
    for (std::size_t i = 0; i < kSignals.size(); ++i) std::signal(kSignals.at(i), before_.at(i));
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  const fs::path& path() const { return path_; }

 private:
  static constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP, SIGXFSZ};

  fs::path path_;
  std::array<void (*)(int), kSignals.size()> before_{};
};

}  // namespace

void Outputs::AddInput(const std::string& path, const std::string& updated_by) {
  if (!path.empty()) inputs_.push_back({updated_by, path});
}

void Outputs::Add(const std::string& option, const std::string& path, Kind kind) {
  if (!path.empty()) outputs_.push_back({option, path, kind});
}

void Outputs::RefuseClashes(const Use& output) const {
  for (const Use& input : inputs_) {
    if (input.option == output.option || !IsInput(output.path, input.path)) continue;
    throw std::runtime_error(
        fmt::format("{} {} would replace {}, which this command reads. Give {} another name",
                    output.option, output.path, InputName(input.path), output.option));
  }
  for (const Use* other = outputs_.data(); other != &output; ++other) {
    if (!AreOneFile(output.path, other->path)) continue;
    throw std::runtime_error(
        fmt::format("{} and {} would both write {}. Give each a name of its own", other->option,
                    output.option, output.path == "-" ? "standard output" : output.path));
  }
}

void Outputs::Open() {
  for (const Use& output : outputs_) RefuseClashes(output);
  // One that can't be written must not keep the other stale reports in place.
  for (const Use& output : outputs_) {
    const auto is_it = [&](const Use& input) { return IsInput(output.path, input.path); };
    const fs::path file = FileAt(output.path);
    if (output.kind != Kind::kReport || file.empty() || access(file.c_str(), W_OK) != 0 ||
        std::ranges::any_of(inputs_, is_it))
      continue;
    removed_[output.path] = fs::status(file).permissions();
    if (unlink(file.c_str()) != 0) CannotUse("replace " + output.path);
  }
  for (const Use& output : outputs_) CheckWritable(output.path);
}

bool Outputs::TakesStandardOutput() const {
  return std::ranges::any_of(outputs_, IsStandardOutput, &Use::path);
}

void Outputs::Write(const std::string& path,
                    const std::function<void(std::ostream&)>& write) const {
  if (IsStandardOutput(path)) return write(std::cout);
  const fs::path file = FileAt(path);
  if (file.empty()) return WriteTo(path, path, std::ios::app, write);
  const Draft draft(file);
  WriteTo(draft.path(), path, std::ios::trunc, write);
  if (fs::exists(file)) fs::permissions(draft.path(), fs::status(file).permissions());
  if (removed_.contains(path)) fs::permissions(draft.path(), removed_.at(path));
  fs::rename(draft.path(), file);
}

void Outputs::Save(const std::string& path, const std::string& text) const {
  Write(path, [&](std::ostream& out) { out << text; });
}

void OpenFolder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) CannotUse("create the folder " + path, error.value());
  if (access(path.c_str(), W_OK | X_OK) != 0) CannotUse("write to " + path);
}

void CheckWritable(const std::string& path) {
  if (IsStandardOutput(path)) return;
  if (fs::is_directory(path)) CannotUse("write " + path, EISDIR);
  const fs::path file = FileAt(path);
  if ((fs::exists(path) && access(path.c_str(), W_OK) != 0) ||
      (!file.empty() && access((file.parent_path() / ".").c_str(), W_OK) != 0))
    CannotUse("write " + path);
}

}  // namespace pipecheck::cli
