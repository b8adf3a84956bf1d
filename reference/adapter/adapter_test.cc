// A handler's requests. The program test of pipecheck-target has pipecheck's own.

#include "pipecheck/adapter/adapter.h"

#include <cstdio>
#include <fstream>
#include <stdexcept>

#include <gmock/gmock.h>

namespace pipecheck::target {
namespace {

// The answers, without the greeting.
std::string Talk(const std::string& requests, const AdapterHandler& handler) {
  const std::string path = testing::TempDir() + "adapter-" + std::to_string(getpid());
  std::ofstream(path) << requests;
  EXPECT_NE(std::freopen(path.c_str(), "r", stdin), nullptr);
  std::remove(path.c_str());
  Profiler profiler({.start = false});
  testing::internal::CaptureStdout();
  const bool served = ServeAdapter(profiler, handler);
  const std::string answers = testing::internal::GetCapturedStdout();
  EXPECT_TRUE(served);
  return answers.substr(answers.find('\n') + 1);
}

TEST(Adapter, GivesTheHandlerWhatItDoesNotKnow) {
  const auto handler = [](AdapterRequest& request) {
    if (request.op() == "throw") throw std::runtime_error("bus fault");
    if (request.op() != "run") return false;
    if (request.Text("network") == "gone") request.Refuse("no such network");
    request.Answer("cycles", 10 * request.Number("jobs"));
    return true;
  };
  EXPECT_EQ(Talk(R"({"op": "run", "jobs": "7"}
                    {"op": "add_set", "name": "pmu", "count": 2}
                    {"op": "run", "network": "gone", "jobs": -1}
                    {"op": "run", "jobs": [1]}
                    {"op": "run", "network": 5}
                    {"op": "throw"}
                    [1]
                    {"op": "dance"})",
                 handler),
            R"({"cycles":70,"ok":true}
{"ok":true}
{"error":"no such network"}
{"error":"jobs must be a whole number from 0 to 18446744073709551615"}
{"error":"network must be a string without a NUL"}
{"error":"bus fault"}
{"error":"a request is an object with an op"}
{"error":"unknown op dance"}
)");
}

TEST(Adapter, NeedsNoHandler) {
  EXPECT_EQ(Talk(R"({"op": "run"})", {}), "{\"error\":\"unknown op run\"}\n");
}

}  // namespace
}  // namespace pipecheck::target
