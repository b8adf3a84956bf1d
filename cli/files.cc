#include "cli/files.h"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <system_error>

namespace pipecheck::cli {

void CannotUse(const std::string& what, int error) {
  throw std::system_error(error, std::generic_category(), "cannot " + what);
}

std::string InputName(const std::string& path) { return path == "-" ? "standard input" : path; }

void ReadFile(const std::string& path, const std::function<void(std::istream&)>& read) {
  std::ifstream file;
  if (path == "-") {
    std::ios::sync_with_stdio(false);  // So that std::cin reads in blocks.
  } else {
    file.open(path, std::ios::binary);
    if (!file) CannotUse("read " + path);
    if (std::filesystem::is_directory(path)) CannotUse("read " + path, EISDIR);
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

}  // namespace pipecheck::cli
