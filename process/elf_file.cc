#include "process/elf_file.h"

#include <elf.h>
#include <unistd.h>

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <fmt/format.h>

#include "pipecheck/wire/bytes.h"
#include "reference/trace/text.h"
#include "reports/shell.h"

namespace pipecheck::process {
namespace {

// Fewer bytes if the file ends first.
Bytes ReadAt(std::ifstream& file, std::uint64_t offset, std::uint64_t size) {
  Bytes bytes(std::min<std::uint64_t>(size, 65536));
  file.clear();
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
  bytes.resize(file.gcount());
  return bytes;
}

std::string BuildIdIn(ByteView notes, std::uint64_t alignment, ByteOrder order) {
  const auto aligned = [&](std::uint64_t at) {
    return (at + alignment - 1) / alignment * alignment;
  };
  for (std::uint64_t at = 0; at + sizeof(Elf32_Nhdr) <= notes.size();) {
    const auto word = [&](std::size_t i) { return Load<std::uint32_t>(&notes[at + 4 * i], order); };
    const std::uint64_t name = at + sizeof(Elf32_Nhdr);
    const std::uint64_t value = aligned(name + word(0));
    if (value + word(1) > notes.size()) break;
    if (word(2) == NT_GNU_BUILD_ID && word(0) == 4 && std::memcmp(&notes[name], "GNU", 4) == 0)
      return trace::ToHex(notes.subspan(value, word(1)));
    at = aligned(value + word(1));
  }
  return {};
}

template <typename Header, typename Segment>
void ReadSegments(std::ifstream& file, const Bytes& header, ByteOrder order, ElfFile& elf) {
  using Offset = decltype(Header::e_phoff);
  const auto table = Load<Offset>(&header[offsetof(Header, e_phoff)], order);
  const auto count = Load<std::uint16_t>(&header[offsetof(Header, e_phnum)], order);
  const Bytes segments = ReadAt(file, table, count * sizeof(Segment));
  for (std::size_t at = 0; at + sizeof(Segment) <= segments.size(); at += sizeof(Segment)) {
    const auto field = [&](std::size_t offset) {
      return Load<Offset>(&segments[at + offset], order);
    };
    const auto type = Load<std::uint32_t>(&segments[at], order);
    if (type == PT_INTERP) elf.has_loader = true;
    if (type != PT_NOTE || !elf.build_id.empty()) continue;
    elf.build_id = BuildIdIn(
        ReadAt(file, field(offsetof(Segment, p_offset)), field(offsetof(Segment, p_filesz))),
        field(offsetof(Segment, p_align)) == 8 ? 8 : 4, order);
  }
}

std::string ArchitectureOf(std::uint16_t machine, bool wide, bool big) {
  switch (machine) {
    case EM_386:
      return "i386";
    case EM_X86_64:
      return "x86_64";
    case EM_ARM:
      return big ? "armeb" : "arm";
    case EM_AARCH64:
      return big ? "aarch64_be" : "aarch64";
    case EM_RISCV:
      return wide ? "riscv64" : "riscv32";
    case EM_S390:
      return "s390x";
    case EM_PPC:
      return "ppc";
    case EM_PPC64:
      return big ? "ppc64" : "ppc64le";
    case EM_MIPS:
      return fmt::format("mips{}{}", wide ? "64" : "", big ? "" : "el");
    default:
      return fmt::format("machine{}", machine);
  }
}

}  // namespace

std::optional<ElfFile> ReadElf(const std::string& path) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return std::nullopt;
  std::ifstream file(path, std::ios::binary);
  const Bytes header = ReadAt(file, 0, sizeof(Elf64_Ehdr));
  if (header.size() < sizeof(Elf64_Ehdr) || std::memcmp(header.data(), ELFMAG, SELFMAG) != 0)
    return std::nullopt;
  const bool wide = header[EI_CLASS] == ELFCLASS64;
  const bool big = header[EI_DATA] == ELFDATA2MSB;
  const ByteOrder order = big ? ByteOrder::kBig : ByteOrder::kLittle;
  ElfFile elf{ArchitectureOf(Load<std::uint16_t>(&header[offsetof(Elf64_Ehdr, e_machine)], order),
                             wide, big)};
  wide ? ReadSegments<Elf64_Ehdr, Elf64_Phdr>(file, header, order, elf)
       : ReadSegments<Elf32_Ehdr, Elf32_Phdr>(file, header, order, elf);
  return elf;
}

std::string FindProgram(const std::string& name) {
  const char* const path = std::getenv("PATH");
  if (name.find('/') != std::string::npos) return name;
  std::istringstream folders(path != nullptr ? path : "/bin:/usr/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::filesystem::path file = std::filesystem::path(folder.empty() ? "." : folder) / name;
    std::error_code absent;
    if (is_regular_file(file, absent) && access(file.c_str(), X_OK) == 0) return file;
  }
  return name;
}

std::string ForeignProgramHint(const std::string& path) {
  const std::optional<ElfFile> program = ReadElf(path);
  const std::optional<ElfFile> own = ReadElf("/proc/self/exe");
  if (!program || !own || program->architecture == own->architecture) return {};
  return fmt::format(
      " {0} is built for another architecture: {1}, and this machine is {2}. Run pipecheck on the "
      "board, or put an emulator (Debian: qemu-user) before the program: --timeout-scale 3 -- "
      "qemu-{1} -L SYSROOT {0}",
      reports::ShellQuote(path), program->architecture, own->architecture);
}

bool IsEmulator(const std::string& path) {
  return std::filesystem::path(path).filename().string().starts_with("qemu-");
}

}  // namespace pipecheck::process
