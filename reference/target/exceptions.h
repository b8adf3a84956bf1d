// What the program's own code throws at the library. Both are for use in a catch block.
#pragma once

#include <exception>
#include <new>
#include <string>

#include "pipecheck/target/options.h"
#include "reference/target/counter_registry.h"

namespace pipecheck::target {

inline std::string DescribeException() {
  try {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an unknown exception";
  }
}

// `who()` names the code that threw.
template <typename Who>
Error ErrorOfException(Who who) {
  try {
    return {ErrorKind::kBackend, std::string(who()) + ": " + DescribeException()};
  } catch (const std::bad_alloc&) {
    return {ErrorKind::kBackend, kOutOfMemory};
  }
}

}  // namespace pipecheck::target
