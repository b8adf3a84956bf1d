#include "reference/target_c/boundary.h"

#include <array>
#include <cstdio>

namespace pipecheck::target_c {
namespace {

// Fixed in size, so that running out of memory can be reported too.
thread_local std::array<char, 512> last_error{};

}  // namespace

pipecheck_status Fail(pipecheck_status status, const char* message) noexcept {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

}  // namespace pipecheck::target_c

const char* pipecheck_last_error() { return pipecheck::target_c::last_error.data(); }
