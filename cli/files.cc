#include "cli/files.h"

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <system_error>

namespace pipecheck::cli {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void CannotUse(const std::string& what, int error = errno) {
  throw std::system_error(error, std::generic_category(), "cannot " + what);
}

void WriteInPlace(const std::string& file, const std::string& name,
                  const std::function<void(std::ostream&)>& write) {
  std::ofstream out(file, std::ios::binary);
  if (!out) CannotUse("write " + name);
  write(out);
  out.close();
  if (!out) CannotUse("write " + name);
}

}  // namespace

std::string InputName(const std::string& path) { return path == "-" ? "standard input" : path; }

void ReadFile(const std::string& path, const std::function<void(std::istream&)>& read) {
  std::ifstream file;
  if (path == "-") {
    std::ios::sync_with_stdio(false);  // So that std::cin reads in blocks.
  } else {
    file.open(path, std::ios::binary);
    if (!file) CannotUse("read " + path);
    if (fs::is_directory(path)) CannotUse("read " + path, EISDIR);
  }
  try {
    read(path == "-" ? std::cin : file);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(InputName(path) + ": " + error.what());
  }
}

std::string ReadWholeFile(const std::string& path, std::size_t max_size) {
  std::string text;
  ReadFile(path, [&](std::istream& in) {
    std::string block(std::size_t{1} << 16, '\0');
    while (in.read(block.data(), std::ssize(block)).gcount() > 0) {
      if (text.size() + in.gcount() > max_size) {
        throw std::runtime_error("it is over the limit of " + std::to_string(max_size) + " bytes");
      }
      text.append(block, 0, in.gcount());
    }
    if (in.bad()) CannotUse("read it");
  });
  return text;
}

void WriteFile(const std::string& path, const std::function<void(std::ostream&)>& write) {
  if (path == "-") return write(std::cout);
  CheckWritable(path);
  const fs::file_status status = fs::symlink_status(path);
  if (fs::exists(status) && !fs::is_regular_file(status)) return WriteInPlace(path, path, write);

  const std::string draft = path + "." + std::to_string(getpid()) + ".tmp";
  try {
    WriteInPlace(draft, path, write);
    if (fs::exists(status)) fs::permissions(draft, status.permissions());
    fs::rename(draft, path);
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
}

void SaveFile(const std::string& path, const std::string& text) {
  WriteFile(path, [&](std::ostream& out) { out << text; });
}

void CheckWritable(const std::string& path) {
  if (path == "-") return;
  if (fs::is_directory(path)) CannotUse("write " + path, EISDIR);
  const fs::path checked = fs::exists(path) ? fs::path(path) : fs::absolute(path).parent_path();
  if (access(checked.c_str(), W_OK) != 0) CannotUse("write " + path);
}

}  // namespace pipecheck::cli
