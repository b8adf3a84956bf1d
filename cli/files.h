// Files named on the command line, where "-" is standard input or output. Every function throws
// std::runtime_error with the file's name and the cause.
#pragma once

#include <cstddef>
#include <functional>
#include <iosfwd>
#include <string>

namespace pipecheck::cli {

// The name for messages.
std::string InputName(const std::string& path);

// Gives `read` the open file, and puts the file's name before the message of what it throws.
void ReadFile(const std::string& path, const std::function<void(std::istream&)>& read);
std::string ReadWholeFile(const std::string& path, std::size_t max_size);

// An existing file is replaced only once `write` has returned and everything is written.
void WriteFile(const std::string& path, const std::function<void(std::ostream&)>& write);
void SaveFile(const std::string& path, const std::string& text);
// Lets a long run fail at its start rather than its end.
void CheckWritable(const std::string& path);

}  // namespace pipecheck::cli
