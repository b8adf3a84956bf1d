#include "cli/outputs.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <optional>
#include <stdexcept>

#include <fmt/format.h>

#include "cli/files.h"
#include "process/pipe.h"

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

std::optional<struct stat> StatusOf(const fs::path& file) {
  struct stat status {};
  return stat(file.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

void RefuseOtherKind(const std::string& option, const std::string& path, FileKind kind) {
  if (FileAt(path).empty() || !fs::exists(path) || fs::is_empty(path)) return;
  std::string start(trace::kSniffSize, '\0');
  start.resize(
      std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  if (!start.empty() && trace::KindOfFile(start) == kind) return;
  throw std::runtime_error(fmt::format(
      "{0} {1} would replace a file of another kind. Give {0} another name, or remove that file",
      option, path));
}

std::atomic<const char*> draft_path = nullptr;

void RemoveDraft() {
  if (draft_path != nullptr) unlink(draft_path);
}

// A file that is removed unless it has been renamed, also if a signal or a lack of memory ends this
// process. It has the mode of the file that it replaces before anything is written to it.
class Draft {
 public:
  Draft(const fs::path& file, const std::optional<struct stat>& replaced)
      : path_(file.parent_path() / fmt::format(".pipecheck.{}.tmp", getpid())) {
    [[maybe_unused]] static const int kOnce = std::at_quick_exit(RemoveDraft);
    draft_path = path_.c_str();
    for (std::size_t i = 0; i < kSignals.size(); ++i) {
      before_.at(i) = std::signal(kSignals.at(i), [](int number) {
        RemoveDraft();
        std::signal(number, SIG_DFL);
        std::raise(number);
      });
      if (before_.at(i) != SIG_DFL) std::signal(kSignals.at(i), before_.at(i));
    }
    if (!replaced) return;
    const transport::Descriptor made(open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    // Only root may give a file away, and others may still keep its group.
    if (fchown(made.get(), replaced->st_uid, replaced->st_gid) != 0)
      std::ignore = fchown(made.get(), getuid(), replaced->st_gid);
    fchmod(made.get(), replaced->st_mode & ALLPERMS);
  }
  ~Draft() {
    RemoveDraft();
    draft_path = nullptr;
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

void Outputs::Add(const std::string& option, const std::string& path, FileKind kind) {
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

void Outputs::Open() const {
  for (const Use& output : outputs_) {
    RefuseClashes(output);
    CheckWritable(output.path);
    RefuseOtherKind(output.option, output.path, output.kind);
  }
  // The files are written even if nobody reads what is printed.
  if (std::ranges::all_of(outputs_, IsStandardOutput, &Use::path)) return;
  std::signal(SIGPIPE, SIG_IGN);
  process::OccupyStandardStreams();
}

void Outputs::RemoveEarlierReports() {
  using enum FileKind;
  for (const Use& output : outputs_) {
    const auto is_it = [&](const Use& input) { return IsInput(output.path, input.path); };
    const bool report =
        std::ranges::count(std::array{kReport, kJunit, kReportPage, kBadge}, output.kind) != 0;
    const fs::path file = FileAt(output.path);
    const std::optional<struct stat> status = StatusOf(file);
    if (!report || !status || std::ranges::any_of(inputs_, is_it)) continue;
    removed_[output.path] = *status;
    if (unlink(file.c_str()) != 0) CannotUse("replace " + output.path);
  }
}

bool Outputs::TakesStandardOutput() const {
  return std::ranges::any_of(outputs_, IsStandardOutput, &Use::path);
}

void Outputs::Write(const std::string& path,
                    const std::function<void(std::ostream&)>& write) const {
  if (IsStandardOutput(path)) return write(std::cout);
  const fs::path file = FileAt(path);
  if (file.empty()) return WriteTo(path, path, std::ios::app, write);
  const Draft draft(file, removed_.contains(path) ? removed_.at(path) : StatusOf(file));
  WriteTo(draft.path(), path, std::ios::trunc, write);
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
