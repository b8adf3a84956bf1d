// Cuts text that comes in blocks into lines, which end with LF, CRLF or CR.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace pipecheck::trace {

class LineSplitter {
 public:
  // A line comes without its end, and is valid during the call.
  LineSplitter(std::size_t max_size, std::function<void(std::string_view)> sink)
      : max_size_(max_size), sink_(std::move(sink)) {}

  // False if a line is over the limit.
  bool Feed(std::string_view block);
  // Hands over what follows the last line's end, even if that is nothing.
  void Finish() { sink_(begun_); }

  // Of the line that is being read or handed over, from 1.
  std::uint64_t number() const { return number_; }

 private:
  void Keep(std::string_view text);

  std::size_t max_size_;
  std::function<void(std::string_view)> sink_;
  std::string begun_;  // In earlier blocks.
  std::uint64_t number_ = 1;
  bool after_return_ = false;
};

}  // namespace pipecheck::trace
