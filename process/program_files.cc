#include "process/program_files.h"

#include <fnmatch.h>
#include <sha2.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <optional>
#include <set>
#include <sstream>
#include <string_view>

#include <fmt/format.h>

#include "process/elf_file.h"
#include "process/process_table.h"
#include "reference/transport/descriptor.h"

namespace pipecheck::process {
namespace {

namespace fs = std::filesystem;
using reports::ProgramFile;
using Role = ProgramFile::Role;

// It changes when the file is replaced or written to. Empty if there is no such file.
std::string StampOf(const fs::path& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return {};
  return fmt::format("{} {} {} {}.{}", file.st_dev, file.st_ino, file.st_size, file.st_mtim.tv_sec,
                     file.st_mtim.tv_nsec);
}

void AddFile(ProgramFile file, std::vector<ProgramFile>& files) {
  if (std::ranges::count(files, file) == 0) files.push_back(std::move(file));
}

bool RunsOtherPrograms(const fs::path& executable) {
  return fnmatch(
             "@(@(python|pypy|node|nodejs|deno|bun|ruby|perl|php|lua|luajit|tclsh|java|dotnet|mono|"
             "bash|dash|sh|zsh)*([-.0-9])|@(qemu|memcheck|helgrind|drd|ld-linux|ld-musl)-*)",
             executable.filename().c_str(), FNM_EXTMATCH) == 0;
}

bool StartsWithShebang(const fs::path& path) {
  std::ifstream file(path);
  return file.get() == '#' && file.get() == '!';
}

// `name` is the process's. The kernel names it after a script that was started by its #! line.
std::optional<ProgramFile> ScriptIn(const std::vector<std::string>& words,
                                    const fs::path& executable, const fs::path& folder,
                                    const std::string& name) {
  const bool interpreter = RunsOtherPrograms(executable);
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i] == "-c" || words[i] == "-m" || words[i] == "-e") break;  // Its arguments follow.
    std::error_code absent;
    const fs::path path = fs::canonical(folder / words[i], absent);
    if (absent || StampOf(path).empty()) continue;
    const bool named = !name.empty() && fs::path(words[i]).filename().string().starts_with(name);
    if (interpreter || (named && StartsWithShebang(path)))
      return ProgramFile{.role = Role::kScript, .path = path, .stamp = StampOf(path)};
  }
  if (!interpreter) return std::nullopt;
  return ProgramFile{.role = Role::kScript,
                     .unknown = "the interpreter's command line names no script file"};
}

// What LD_PRELOAD names: each as the real path, or as a bare name that the loader looks up.
std::set<fs::path> PreloadedInto(const fs::path& process) {
  constexpr std::string_view kVariable = "LD_PRELOAD=";
  std::set<fs::path> libraries;
  std::ifstream environment(process / "environ");
  for (std::string variable; std::getline(environment, variable, '\0');) {
    if (!variable.starts_with(kVariable)) continue;
    std::ranges::replace(variable, ':', ' ');
    std::istringstream names(variable.substr(kVariable.size()));
    for (std::string name; names >> name;) {
      std::error_code absent;
      const bool bare = name.find('/') == std::string::npos;
      libraries.insert(bare ? fs::path(name) : fs::canonical(process / "cwd" / name, absent));
    }
  }
  return libraries;
}

// A bare name, such as libm.so.6, may be a link to a file with a longer version number.
bool IsNamedBy(const fs::path& library, const fs::path& name) {
  return library == name ||
         (!name.empty() && library.filename().string().starts_with(name.string()));
}

void Hash(ProgramFile& file) {
  const std::string stamp = std::exchange(file.stamp, {});
  if (!file.unknown.empty()) return;
  if (access(file.path.c_str(), R_OK) != 0) {
    file.unknown = "the file can't be read from here";
  } else if (stamp != StampOf(file.path)) {
    file.unknown = "the file at this path is not the one that ran";
  } else {
    file.sha256 = Sha256Of(file.path);
    file.build_id = ReadElf(file.path).value_or(ElfFile{}).build_id;
  }
}

}  // namespace

bool IsRelay(pid_t pid) {
  constexpr std::array<std::string_view, 9> kRelays{
      "adb", "adbd", "nc", "ncat", "ssh", "sshd", "sshd-session", "socat", "systemd"};
  return std::ranges::count(kRelays, NameOfProcess(pid)) != 0;
}

void NoteFilesOf(pid_t pid, std::vector<ProgramFile>& files) {
  const fs::path process = fmt::format("/proc/{}", pid);
  std::error_code gone;
  const fs::path executable = fs::read_symlink(process / "exe", gone);
  const std::string stamp = StampOf(process / "exe");
  std::vector<std::string> words;
  std::ifstream command(process / "cmdline");
  for (std::string word; std::getline(command, word, '\0');) words.push_back(word);
  if (gone || stamp.empty() || words.empty() || IsRelay(pid)) return;
  const auto has = [&](Role role) {
    return std::ranges::count(files, role, &ProgramFile::role) != 0;
  };

  AddFile({.role = Role::kExecutable, .path = executable, .stamp = stamp}, files);
  if (!has(Role::kScript)) {
    if (auto script = ScriptIn(words, executable, process / "cwd", NameOfProcess(pid)))
      AddFile(std::move(*script), files);
  }
  const std::set<fs::path> preloaded = PreloadedInto(process);
  std::ifstream maps(process / "maps");
  for (std::string line; std::getline(maps, line);) {
    const std::size_t slash = line.find('/');
    const bool code = line.find("xp ") < slash;
    if (slash == std::string::npos || !code || line.substr(slash) == executable) continue;
    const std::string path = line.substr(slash);
    AddFile({.role = Role::kLibrary,
             .path = path,
             .preloaded = std::ranges::any_of(
                 preloaded, [&](const fs::path& name) { return IsNamedBy(path, name); }),
             .stamp = StampOf(process.string() + "/root" + path)},
            files);
  }
}

std::vector<ProgramFile> FilesOfCommand(const std::vector<std::string>& command) {
  std::error_code absent;
  const fs::path path = fs::canonical(FindProgram(command.at(0)), absent);
  if (absent) return {};
  std::vector<ProgramFile> files{
      {.role = StartsWithShebang(path) ? Role::kScript : Role::kExecutable,
       .path = path,
       .stamp = StampOf(path)}};
  if (auto script = ScriptIn(command, path, ".", "")) files.push_back(std::move(*script));
  files.push_back(
      {.role = Role::kLibrary, .unknown = "only the command that was started can be seen"});
  return files;
}

void IdentifyProgram(reports::Report& report) {
  std::vector<ProgramFile>& files = report.program.files;
  for (reports::Outcome& outcome : report.outcomes) {
    for (ProgramFile& file : std::exchange(outcome.program_files, {}))
      AddFile(std::move(file), files);
  }
  for (ProgramFile& file : files) Hash(file);
  std::ranges::stable_sort(files, {},
                           [](const ProgramFile& file) { return std::tie(file.role, file.path); });
  if (files.empty() && report.program.unknown.empty()) {
    report.program.unknown =
        "no process that connected could be seen: it came over TCP or through a relay, belongs to "
        "another user, or had already ended";
  }
}

std::string Sha256Of(const std::string& path) {
  std::array<char, SHA256_DIGEST_STRING_LENGTH> digest{};
  if (SHA256File(path.c_str(), digest.data()) == nullptr)
    transport::ThrowLastError("cannot read " + path);
  return digest.data();
}

std::string Sha256OfText(std::string_view text) {
  std::array<char, SHA256_DIGEST_STRING_LENGTH> digest{};
  return SHA256Data(reinterpret_cast<const std::uint8_t*>(text.data()), text.size(), digest.data());
}

}  // namespace pipecheck::process
