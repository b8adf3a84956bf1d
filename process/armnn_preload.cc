#include "process/armnn_preload.h"

#include <sys/stat.h>
#include <sys/xattr.h>

#include <cstdlib>
#include <filesystem>

#include <fmt/format.h>

#include "process/elf_file.h"

namespace pipecheck::process {
namespace {

// Both variables hold lists with colons.
std::string AfterTheUsers(const char* variable, const std::string& item) {
  const char* const before = std::getenv(variable);
  return before == nullptr || *before == '\0' ? item : fmt::format("{}:{}", before, item);
}

}  // namespace

std::string PreloadObstacle(const std::string& program) {
  const std::string path = FindProgram(program);
  if (const std::optional<ElfFile> elf = ReadElf(path); elf && !elf->has_loader)
    return program + " is statically linked";
  if (struct stat file{};
      (stat(path.c_str(), &file) == 0 && (file.st_mode & (S_ISUID | S_ISGID)) != 0) ||
      getxattr(path.c_str(), "security.capability", nullptr, 0) > 0) {
    return program +
           " is set-user-ID, set-group-ID or has capabilities, so the loader ignores LD_PRELOAD";
  }
  if (IsEmulator(program)) return "the library is built for this machine, not for an emulated one";
  return {};
}

std::string FindPreloadLibrary() {
  std::string path = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() /
                     "lib/pipecheck/armnn-preload.so";
  if (!std::filesystem::exists(path)) {
    throw NoVerdict(
        fmt::format("--preload-armnn needs {}, which is built only where Arm NN's headers are "
                    "found. Install them (Debian: libarmnn-dev) and build pipecheck again.",
                    path));
  }
  if (path.find_first_of(" :") != std::string::npos) {
    throw NoVerdict(
        fmt::format("--preload-armnn can't load {}, because LD_PRELOAD splits a path at a space or "
                    "a colon. Install pipecheck in another folder.",
                    path));
  }
  return path;
}

bool CanPreloadInto(const std::string& program) try {
  FindPreloadLibrary();
  return !IsEmulator(program) && ForeignProgramHint(FindProgram(program)).empty();
} catch (const NoVerdict&) {
  return false;
}

std::map<std::string, std::string> PreloadEnvironment(const RunOptions& options) {
  if (!options.preload_armnn) return {};
  // AddressSanitizer otherwise refuses to run behind a preloaded library.
  return {{"LD_PRELOAD", AfterTheUsers("LD_PRELOAD", FindPreloadLibrary())},
          {"ASAN_OPTIONS", AfterTheUsers("ASAN_OPTIONS", "verify_asan_link_order=0")},
          {kNoRelayVariable, "1"}};
}

std::string SilentTargetHint(const ProcessOptions& process) {
  constexpr const char* kByHand =
      "set m_ProfilingOptions.m_EnableProfiling and leave m_FileOnly off";
  if (!process.environment.contains("LD_PRELOAD")) {
    return fmt::format(
        " Is profiling switched on? In Arm NN, {}. If you can't change the program, give "
        "--preload-armnn.",
        kByHand);
  }
  if (const std::string obstacle = PreloadObstacle(process.command.at(0)); !obstacle.empty())
    return fmt::format(" The preload library can't work: {}. In the program, {}.", obstacle,
                       kByHand);
  return " Is it a target? The preload library switches profiling on only once the program creates "
         "a runtime from libarmnn.so, of the "
         "release that pipecheck was built with. It can't reach an Arm NN that is linked "
         "statically, nor a program behind one that clears LD_PRELOAD, such as sudo, ssh or "
         "docker.";
}

}  // namespace pipecheck::process
