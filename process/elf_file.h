// What the header and notes of an executable or library say.
#pragma once

#include <optional>
#include <string>

namespace pipecheck::process {

struct ElfFile {
  std::string architecture{};  // As QEMU names it: "aarch64", "x86_64".
  std::string build_id{};      // In hex. Empty if it has none.
  bool has_loader = false;     // False for a statically linked program.
};

// Nothing if the file can't be read or is no ELF file.
std::optional<ElfFile> ReadElf(const std::string& path);

// The file that a shell would run for this name. The name itself if there is none.
std::string FindProgram(const std::string& name);

// If the file is a program for another machine: sentences that say so, each after a space.
std::string ForeignProgramHint(const std::string& path);

// Whether the program is one of QEMU's, by its name.
bool IsEmulator(const std::string& path);

}  // namespace pipecheck::process
