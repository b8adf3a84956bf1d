#include "cli/run_recorder.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <stdexcept>

#include <fmt/format.h>

#include "cli/files.h"
#include "cli/outputs.h"
#include "process/process.h"
#include "reference/trace/text.h"

namespace pipecheck::cli {
namespace {

std::atomic<bool> runs_interrupted = false;

void ShowEndOf(const std::filesystem::path& log) {
  constexpr std::streamoff kShown = 1500;
  std::ifstream file(log, std::ios::binary | std::ios::ate);
  const std::streamoff size = file.tellg();
  std::string line;
  if (file.seekg(std::max<std::streamoff>(size - kShown, 0)); size > kShown)
    std::getline(file, line);
  while (std::getline(file, line)) std::cerr << "| " << trace::Printable(line) << "\n";
}

}  // namespace

RunRecorder::RunRecorder(std::vector<std::string> options, const std::string& folder,
                         Duration time_limit)
    : options_(std::move(options)), deadline_(SystemClock().Now() + time_limit) {
  if (!folder.empty()) {
    OpenFolder(folder);
    if (!std::filesystem::is_empty(folder)) {
      throw std::runtime_error("--output " + folder +
                               " is not empty, and its files would be mixed with these runs");
    }
  }
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    const auto before = std::signal(number, [](int /*number*/) { runs_interrupted = true; });
    if (number == SIGHUP && before == SIG_IGN) std::signal(number, SIG_IGN);  // As under nohup.
  }
  std::string scratch = std::filesystem::temp_directory_path() / "pipecheck-XXXXXX";
  if (mkdtemp(scratch.data()) == nullptr) CannotUse("create the folder " + scratch);
  scratch_ = scratch;
  folder_ = folder.empty() ? scratch_ : std::filesystem::absolute(folder);
}

RunRecorder::~RunRecorder() {
  std::error_code stays;
  std::filesystem::remove_all(scratch_, stays);
}

bool RunRecorder::interrupted() const { return runs_interrupted; }

std::optional<std::vector<std::string>> RunRecorder::Record(
    const std::string& name, const std::string& who, const std::vector<std::string>& command) {
  constexpr std::chrono::milliseconds kPoll(100);
  for (const auto& earlier : std::filesystem::directory_iterator(scratch_))
    std::filesystem::remove(earlier);
  const std::string stem = folder_ / name;
  process::ProcessOptions options{
      .command = {std::filesystem::read_symlink("/proc/self/exe"), "record", "--quiet", "-o", stem},
      .log = scratch_ / "log"};
  options.command.insert(options.command.end(), options_.begin(), options_.end());
  options.command.emplace_back("--");
  options.command.insert(options.command.end(), command.begin(), command.end());

  const auto is_over = [&] { return interrupted() || SystemClock().Now() >= deadline_; };
  if (is_over()) return std::nullopt;
  process::Process process(options);
  std::optional<process::Ending> ending;
  while (!ending && !is_over()) ending = process.AwaitEnding(kPoll);
  process.Stop();

  std::vector<std::string> traces;
  for (std::string base = stem; std::filesystem::exists(base + ".target.bin");
       base = fmt::format("{}.{}", stem, traces.size() + 1)) {
    traces.push_back(base + ".target.bin");
    if (ending) continue;
    // Nothing in half a run need show that it is one.
    for (const char* side : {".target.bin", ".host.bin"}) std::filesystem::remove(base + side);
  }
  if (!ending) return std::nullopt;
  if (ending->normal) return traces;
  std::cerr << "\n";
  for (const char* stream : {".stderr", ".stdout"}) ShowEndOf(options.log + stream);
  throw std::runtime_error(fmt::format(
      "{} could not be recorded whole, in the run {}. Its last output is above", who, name));
}

}  // namespace pipecheck::cli
