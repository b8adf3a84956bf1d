// The time and memory that pipecheck's commands take on big recordings.

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <limits>
#include <stdexcept>

#include "reference/bench/big_trace.h"
#include "reference/bench/table.h"
#include "reference/bench/workloads.h"

namespace pipecheck::bench {
namespace {

using Words = std::vector<std::string>;

constexpr std::uint64_t kMegabyte = 1'000'000;
constexpr int kRuns = 3;

struct Usage {
  double seconds = std::numeric_limits<double>::infinity();  // Of the processor: the least seen.
  double megabytes = 0;                                      // Resident: the most seen.
};

// Runs a command with its output thrown away, and adds what it used to `usage`.
void Run(Words words, int expected_status, Usage& usage) {
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int output : {STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&actions, output, "/dev/null", O_WRONLY, 0);
  }
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  rusage used{};
  if (error != 0 || wait4(pid, &status, 0, &used) != pid || !WIFEXITED(status) ||
      WEXITSTATUS(status) != expected_status) {
    throw std::runtime_error(
        fmt::format("expected exit status {} from {}", expected_status, fmt::join(words, " ")));
  }
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  usage.seconds = std::min(usage.seconds, seconds(used.ru_utime) + seconds(used.ru_stime));
  usage.megabytes = std::max(usage.megabytes, static_cast<double>(used.ru_maxrss) * 1024 / 1e6);
}

bool IsFaulty(const TraceKind& kind) { return kind.content == TraceKind::Content::kSharedRecords; }

}  // namespace

void MeasureLint(Table& table, const std::string& pipecheck, const std::string& folder) {
  const std::string path = folder + "/trace.bin";
  for (const TraceKind& kind : TraceKinds()) {
    if (IsFaulty(kind)) continue;
    const auto guids = static_cast<double>(WriteTrace(kind, 1000 * kMegabyte, path));
    Usage lint, summary, md5sum;
    for (int run = 0; run < kRuns; ++run) {
      Run({"md5sum", path}, 0, md5sum);
      Run({pipecheck, "lint", "--strict", path}, 0, lint);
      if (guids > 0) Run({pipecheck, "summary", path}, 0, summary);
    }
    const double ratio = lint.seconds / md5sum.seconds;
    const double allowed = 32 + kind.bytes_per_guid * guids / 1e6;
    table.Add({.work = fmt::format("`lint` 1 GB, {}", kind.name),
               .measured = fmt::format("{:.2f} s, {:.0f} MB", lint.seconds, lint.megabytes),
               .beside = fmt::format("`md5sum`: {:.2f} s; ratio {:.2f}", md5sum.seconds, ratio),
               .goal = fmt::format("ratio at most 1.5; {:.0f} MB", allowed),
               .met = ratio <= 1.5 && lint.megabytes <= allowed});
    if (guids == 0) continue;
    const double times = summary.seconds / md5sum.seconds;
    table.Add({.work = fmt::format("`summary` 1 GB, {}", kind.name),
               .measured = fmt::format("{:.2f} s, {:.0f} MB", summary.seconds, summary.megabytes),
               .beside = fmt::format("`md5sum`: {:.2f} s; ratio {:.2f}", md5sum.seconds, times),
               .goal = "ratio at most 3; 300 MB",
               .met = times <= 3 && summary.megabytes <= 300});
  }
}

void MeasureScale(Table& table, const std::string& pipecheck, const std::string& folder) {
  const std::vector<Words> commands = {
      {"lint"}, {"summary"}, {"dump"}, {"dump", "--format", "jsonl"}, {"export", "-o", "-"}};
  const std::string small_path = folder + "/small.bin";
  const std::string big_path = folder + "/trace.bin";
  for (const TraceKind& kind : TraceKinds()) {
    WriteTrace(kind, 10 * kMegabyte, small_path);
    WriteTrace(kind, 100 * kMegabyte, big_path);
    for (const Words& command : commands) {
      const auto run = [&](const std::string& path, Usage& usage) {
        Words words = command;
        words.insert(words.begin(), pipecheck);
        words.push_back(path);
        Run(words, IsFaulty(kind) && command[0] == "lint" ? 1 : 0, usage);
      };
      Usage small, big;
      run(small_path, small);
      run(big_path, big);
      const double ratio = big.seconds / small.seconds;
      table.Add({.work = fmt::format("`{}` 100 MB, {}", fmt::join(command, " "), kind.name),
                 .measured = fmt::format("{:.2f} s, {:.0f} MB", big.seconds, big.megabytes),
                 .beside = fmt::format("a tenth of it: {:.3f} s, {:.0f} MB; ratio {:.1f}",
                                       small.seconds, small.megabytes, ratio),
                 .goal = "ratio at most 15",
                 .met = ratio <= 15});
    }
  }
}

}  // namespace pipecheck::bench
