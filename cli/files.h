// Input files named on the command line, where "-" is standard input. Every function throws
// std::runtime_error with the file's name and the cause.
#pragma once

#include <cerrno>
#include <cstddef>
#include <functional>
#include <iosfwd>
#include <string>

namespace pipecheck::cli {

// `what` is such as "read x.bin".
[[noreturn]] void CannotUse(const std::string& what, int error = errno);

// The name for messages.
std::string InputName(const std::string& path);

// Gives `read` the open file, and puts the file's name before the message of what it throws.
void ReadFile(const std::string& path, const std::function<void(std::istream&)>& read);
std::string ReadWholeFile(const std::string& path, std::size_t max_size);

}  // namespace pipecheck::cli
