#include "reference/programs/host/output.h"

#include <iostream>
#include <mutex>

namespace pipecheck::host_program {

void PrintLine(std::string_view line) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  std::cout << line << '\n' << std::flush;
}

}  // namespace pipecheck::host_program
