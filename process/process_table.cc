#include "process/process_table.h"

#include <dirent.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <sstream>
#include <string_view>

#include <fmt/format.h>

#include "process/elf_file.h"

namespace pipecheck::process {
namespace {

// The text after "KEY:" in /proc/PID/status.
std::string StatusField(pid_t pid, std::string_view key) {
  std::ifstream status(fmt::format("/proc/{}/status", pid));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(key) && line.size() > key.size() + 1 && line[key.size()] == ':') {
      return line.substr(key.size() + 2);
    }
  }
  return {};
}

std::uint64_t StatusNumber(pid_t pid, std::string_view key) {
  return std::strtoull(StatusField(pid, key).c_str(), nullptr, 10);
}

pid_t ParentOf(pid_t pid) { return static_cast<pid_t>(StatusNumber(pid, "PPid")); }

Duration Tick() { return Duration(std::chrono::seconds(1)) / sysconf(_SC_CLK_TCK); }

Duration SinceBoot() {
  timespec time{};
  clock_gettime(CLOCK_BOOTTIME, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

}  // namespace

std::vector<int> NumberedEntries(const char* folder) {
  std::vector<int> numbers;
  if (DIR* listing = opendir(folder)) {
    while (const dirent* entry = readdir(listing)) {
      if (std::isdigit(entry->d_name[0]) != 0) numbers.push_back(std::atoi(entry->d_name));
    }
    closedir(listing);
  }
  return numbers;
}

std::vector<pid_t> DescendantsOf(pid_t ancestor) {
  std::multimap<pid_t, pid_t> children;
  for (const pid_t pid : NumberedEntries("/proc")) children.emplace(ParentOf(pid), pid);
  std::vector<pid_t> family{ancestor};
  for (std::size_t i = 0; i < family.size(); ++i) {
    while (auto child = children.extract(family[i])) family.push_back(child.mapped());
  }
  return {family.begin() + 1, family.end()};
}

bool IsDescendant(pid_t pid, pid_t ancestor) {
  return FindAncestor(pid, [&](pid_t each) { return each == ancestor; }).has_value();
}

std::optional<pid_t> FindAncestor(pid_t pid, const std::function<bool(pid_t)>& wanted) {
  // A parent that ends during the walk breaks the chain, which then has to be walked again.
  for (int walk = 0; walk < 3; ++walk) {
    for (pid_t parent = ParentOf(pid); parent > 0; parent = ParentOf(parent)) {
      if (wanted(parent)) return parent;
    }
  }
  return std::nullopt;
}

bool Exists(pid_t pid) { return kill(pid, 0) == 0 || errno == EPERM; }

namespace {

// The fields of /proc/PID/stat, by the numbers that proc(5) gives them. Empty if it is gone.
std::vector<std::string> StatFieldsOf(pid_t pid) {
  std::string stat;
  std::ifstream file(fmt::format("/proc/{}/stat", pid));
  std::getline(file, stat, '\0');
  // Field 2 is the name, in brackets, and may hold anything.
  std::istringstream rest("0 1 2 " + stat.substr(stat.rfind(')') + 1));
  std::vector<std::string> fields{std::istream_iterator<std::string>(rest), {}};
  if (fields.size() <= 22) fields.clear();
  return fields;
}

// A process whose first thread has left looks like a zombie while the others run.
bool IsZombie(const std::vector<std::string>& fields) {
  return (fields[3] == "Z" || fields[3] == "X") && std::stoul(fields[20]) <= 1;
}

}  // namespace

std::optional<std::uint64_t> StartTicksOf(pid_t pid) {
  const std::vector<std::string> fields = StatFieldsOf(pid);
  if (fields.empty() || IsZombie(fields)) return std::nullopt;
  return std::stoull(fields[22]);
}

std::optional<int> StatusOfZombie(pid_t pid) {
  const std::vector<std::string> fields = StatFieldsOf(pid);
  if (fields.size() <= 52 || !IsZombie(fields)) return std::nullopt;
  return std::stoi(fields[52]);
}

std::uint64_t TicksNow() { return SinceBoot() / Tick(); }

TimePoint TimeOfTicks(std::uint64_t ticks) {
  const TimePoint now = SystemClock().Now();
  return std::max(TimePoint{}, now - (SinceBoot() - Tick() * static_cast<std::int64_t>(ticks)));
}

std::int64_t ThreadsOfUser(uid_t user) {
  std::int64_t threads = 0;
  for (const pid_t pid : NumberedEntries("/proc")) {
    if (StatusNumber(pid, "Uid") == user)
      threads += static_cast<std::int64_t>(StatusNumber(pid, "Threads"));
  }
  return threads;
}

bool HasCapabilities(pid_t pid) {
  return StatusField(pid, "CapEff").find_first_not_of('0') != std::string::npos;
}

bool HoldsASocket(pid_t pid) {
  const std::filesystem::path folder = fmt::format("/proc/{}/fd", pid);
  return std::ranges::any_of(NumberedEntries(folder.c_str()), [&](int fd) {
    std::error_code gone;
    return std::filesystem::is_socket(folder / std::to_string(fd), gone);
  });
}

bool IsBusy(pid_t pid) {
  const std::vector<std::string> fields = StatFieldsOf(pid);
  return !fields.empty() && (fields[3] == "R" || fields[3] == "D");
}

std::string NameOfProcess(pid_t pid) { return StatusField(pid, "Name"); }

Subject::Memory PeakMemoryOf(pid_t pid) {
  constexpr std::uint64_t kKilobyte = 1024;
  // Not VmPeak: that counts the 64 to 128 MiB that the C library sets aside for each new thread.
  return {.resident = StatusNumber(pid, "VmHWM") * kKilobyte,
          .reserved = StatusNumber(pid, "VmData") * kKilobyte};
}

namespace {

void AddActivity(pid_t pid, std::map<int, ThreadActivity>& activity) {
  for (const int thread : NumberedEntries(fmt::format("/proc/{}/task", pid).c_str())) {
    std::int64_t running = 0;
    std::int64_t waiting = 0;
    std::ifstream(fmt::format("/proc/{}/task/{}/schedstat", pid, thread)) >> running >> waiting;
    // A kernel without scheduler statistics has no such file, or zeros in it.
    if (running == 0) continue;
    activity[thread] = {Duration(running), Duration(running + waiting),
                        StatusNumber(thread, "voluntary_ctxt_switches")};
  }
}

bool RunsUnderTool(pid_t pid, std::uint64_t data_in_kib) {
  // A sanitizer may be linked statically, but shows by its shadow of the whole address space: some
  // 56 GiB where addresses have 39 bits, and terabytes elsewhere.
  constexpr std::uint64_t kLeastShadowInKiB = std::uint64_t{32} << 20;
  // The executable is the tool even if the kernel chose it, and the command does not name it.
  std::error_code gone;
  const auto executable = std::filesystem::read_symlink(fmt::format("/proc/{}/exe", pid), gone);
  const std::string name = executable.filename();
  return IsEmulator(name) ||
         (executable.parent_path().filename() == "valgrind" && name.ends_with("-linux")) ||
         data_in_kib >= kLeastShadowInKiB;
}

}  // namespace

std::optional<Usage> UsageOf(const std::vector<pid_t>& pids) {
  Usage sum;
  for (const pid_t pid : pids) {
    sum.descriptors += std::ssize(NumberedEntries(fmt::format("/proc/{}/fd", pid).c_str()));
    sum.threads += static_cast<std::int64_t>(StatusNumber(pid, "Threads"));
    sum.resident += static_cast<std::int64_t>(StatusNumber(pid, "VmRSS") << 10);
    sum.reserved += static_cast<std::int64_t>(StatusNumber(pid, "VmSize") << 10);
    const std::uint64_t data = StatusNumber(pid, "VmData");
    sum.data += static_cast<std::int64_t>(data << 10);
    AddActivity(pid, sum.activity);
    sum.under_tool = sum.under_tool || RunsUnderTool(pid, data);
  }
  return sum.descriptors > 0 ? std::optional(sum) : std::nullopt;
}

}  // namespace pipecheck::process
