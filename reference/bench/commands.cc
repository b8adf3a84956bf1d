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
constexpr std::uint64_t kBigTrace = 1000 * kMegabyte;
constexpr double kBaseMegabytes = 32;
// Whatever else the machine does only adds time, so the best run counts.
constexpr int kLongRuns = 3;
constexpr int kShortRuns = 15;

struct Usage {
  double seconds = std::numeric_limits<double>::infinity();  // Of the processor: the least seen.
  double megabytes = 0;                                      // Resident: the most seen.
};

// Runs a command, and adds what it used to `usage`.
void Run(Words words, int expected_status, Usage& usage, const std::string& output = "/dev/null") {
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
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

// A command, and what it may take beside md5sum of a file.
struct Race {
  std::string work;
  Words command;
  std::string file;
  const char* file_is;
  double ratio;
  double megabytes;
  int runs = kShortRuns;
};

void Measure(Table& table, const Race& race) {
  Usage ours, md5sum;
  for (int run = 0; run < race.runs; ++run) {
    Run({"md5sum", race.file}, 0, md5sum);
    Run(race.command, 0, ours);
  }
  const double ratio = ours.seconds / md5sum.seconds;
  table.Add({.work = race.work,
             .measured = fmt::format("{:.3f} s, {:.0f} MB", ours.seconds, ours.megabytes),
             .beside = fmt::format("`md5sum` of {}: {:.3f} s; ratio {:.2f}", race.file_is,
                                   md5sum.seconds, ratio),
             .goal = fmt::format("ratio at most {}; {:.0f} MB", race.ratio, race.megabytes),
             .met = ratio <= race.ratio && ours.megabytes <= race.megabytes});
}

std::string KeepOutput(const Words& command, const std::string& path) {
  Usage unwanted;
  Run(command, 0, unwanted, path);
  return path;
}

// Writes the trace.
Race BigLint(const TraceKind& kind, const std::string& pipecheck, const std::string& path) {
  const auto guids = static_cast<double>(WriteTrace(kind, kBigTrace, path));
  return {fmt::format("`lint` of 1 GB, {}", kind.name),
          {pipecheck, "lint", "--strict", path},
          path,
          "the trace",
          kind.lint_goal,
          kBaseMegabytes + kind.bytes_per_guid * guids / 1e6,
          kLongRuns};
}

const TraceKind& ScatteredKind() { return TraceKindNamed("scattered GUIDs"); }

}  // namespace

void MeasureCommands(Table& table, const std::string& pipecheck, const std::string& folder,
                     const std::string& recording) {
  const std::string captures = folder + "/captures.bin";
  WriteTrace(TraceKindNamed("captures"), 5 * kMegabyte, captures);
  const Words dump{pipecheck, "dump", recording};
  const Words dump_lines{pipecheck, "dump", "--format", "jsonl", recording};
  const Words export_captures{pipecheck, "export", "-o", "-", captures};
  const std::string text = KeepOutput(dump, folder + "/dump.txt");
  const std::string lines = KeepOutput(dump_lines, folder + "/dump.jsonl");
  const std::string samples = KeepOutput(export_captures, folder + "/samples.json");
  const auto measure = [&](const char* work, const Words& command, const std::string& file,
                           const char* file_is, double ratio) {
    Measure(table, {work, command, file, file_is, ratio, kBaseMegabytes});
  };
  measure("`lint`", {pipecheck, "lint", recording}, recording, "the trace", 0.75);
  measure("`summary`", {pipecheck, "summary", recording}, recording, "the trace", 1.25);
  measure("`export`", {pipecheck, "export", "-o", "-", recording}, recording, "the trace", 3);
  measure("`dump`", dump, text, "its output", 2);
  measure("`dump --format jsonl`", dump_lines, lines, "its output", 2);
  measure("`lint` of JSON Lines", {pipecheck, "lint", lines}, lines, "its input", 3);
  measure("`encode`", {pipecheck, "encode", "-o", "-", lines}, lines, "its input", 3);
  measure("`export` of 5 MB, captures", export_captures, samples, "its output", 5);
  Measure(table, BigLint(ScatteredKind(), pipecheck, folder + "/trace.bin"));
}

void MeasureLint(Table& table, const std::string& pipecheck, const std::string& folder) {
  const std::string path = folder + "/trace.bin";
  for (const TraceKind& kind : TraceKinds()) {
    if (IsFaulty(kind)) continue;
    const Race lint = BigLint(kind, pipecheck, path);
    if (&kind != &ScatteredKind()) Measure(table, lint);  // MeasureCommands has that one.
    if (kind.content != TraceKind::Content::kInferences) continue;
    Measure(table, {fmt::format("`summary` of 1 GB, {}", kind.name),
                    {pipecheck, "summary", path},
                    path,
                    "the trace",
                    3,
                    300,
                    kLongRuns});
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
      for (int repeat = 0; repeat < kLongRuns; ++repeat) {
        run(small_path, small);
        run(big_path, big);
      }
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
