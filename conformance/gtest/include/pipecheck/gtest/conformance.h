// Runs the cases of `pipecheck target` and `pipecheck host` as GoogleTest tests, in process.
//
//   PIPECHECK_TARGET_TESTS(MyDriver, [](const auto& setup) {
//     return std::make_shared<Driver>(setup.connect);
//   });
//
// Each test makes the implementation afresh, and destroys it at the end. It must do its work on
// threads of its own. The cases take real time, so run the tests in parallel.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "pipecheck/transport/connection.h"

namespace pipecheck::gtest {

struct TargetSetup {
  // Gives a new connection to the case's host, from any thread. Null once the case is over.
  std::function<std::unique_ptr<Connection>()> connect{};
  // With Options::adapter: where to speak the adapter protocol.
  std::shared_ptr<Connection> adapter{};
  // Instead of `connect`, for a driver that has only a file descriptor: gives a connected, blocking
  // Unix stream socket, which the driver closes. -1 once the case is over.
  std::function<int()> connect_socket{};
};

struct HostSetup {
  std::shared_ptr<Connection> adapter{};  // As for a target.
};

// Hands a host the connection of a new target, and returns at once. It owns the host.
using Serve = std::function<void(std::unique_ptr<Connection>)>;

// For a host that takes a file descriptor: `serve` gets each target's socket, and closes it.
Serve ServeSockets(std::function<void(int)> serve);

using TargetFactory = std::function<std::shared_ptr<void>(const TargetSetup&)>;
using HostFactory = std::function<Serve(const HostSetup&)>;

struct Options {
  bool strict = false;   // A broken SHOULD fails too.
  bool adapter = false;  // Adds the cases that need an adapter.
  // Rule ids. A test that breaks only these is skipped. An id that does not exist fails.
  std::vector<std::string> known_failures{};
  double timeout_scale = 1;
  // Features, such as "timeline". Each adds a test, claim_FEATURE, which fails unless the
  // implementation has the feature, and none of its rules may be a known failure.
  std::vector<std::string> claims{};
  // Files or folders. Each scenario adds a test: stuck.yaml becomes scenario_stuck.
  std::vector<std::string> scenarios{};
};

// Register one test for each case, named `suite`.case_id with _ for each hyphen. Call them before
// RUN_ALL_TESTS. They give the number of tests.
int RegisterTargetTests(const char* suite, const char* file, int line, const TargetFactory& factory,
                        const Options& options = {});
int RegisterHostTests(const char* suite, const char* file, int line, const HostFactory& factory,
                      const Options& options = {});

}  // namespace pipecheck::gtest

// At namespace scope: (SuiteName, factory) or (SuiteName, factory, options).
#define PIPECHECK_TARGET_TESTS(suite, ...)              \
  [[maybe_unused]] static const int pipecheck_##suite = \
      ::pipecheck::gtest::RegisterTargetTests(#suite, __FILE__, __LINE__, __VA_ARGS__)
#define PIPECHECK_HOST_TESTS(suite, ...)                \
  [[maybe_unused]] static const int pipecheck_##suite = \
      ::pipecheck::gtest::RegisterHostTests(#suite, __FILE__, __LINE__, __VA_ARGS__)
