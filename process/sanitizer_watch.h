// Finds the first report of a sanitizer in a stream that a program writes.
#pragma once

#include <string>
#include <string_view>

namespace pipecheck::process {

class SanitizerWatch {
 public:
  static constexpr std::size_t kMostBytes = 4096;

  // The text may be cut anywhere.
  void Feed(std::string_view text);
  // Its first lines. Empty if there has been none.
  const std::string& report() const { return report_; }

 private:
  void OnLine();

  std::string line_;
  std::string report_;
  int lines_ = 0;
};

}  // namespace pipecheck::process
