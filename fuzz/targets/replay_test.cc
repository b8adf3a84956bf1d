// Runs each fuzz target on its seeds and on the inputs that once broke it.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>

#include <gtest/gtest.h>

#include "fuzz/targets/targets.h"

namespace pipecheck::fuzz {

void PrintTo(const Target& target, std::ostream* out) { *out << target.name; }

namespace {

std::size_t ReplayFolder(const Target& target, const std::filesystem::path& folder) {
  std::size_t count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    std::ifstream file(entry.path(), std::ios::binary);
    const Bytes input(std::istreambuf_iterator<char>(file), {});
    EXPECT_NO_THROW(target.run(input)) << entry.path();
    ++count;
  }
  return count;
}

class Replay : public testing::TestWithParam<Target> {};

// PIPECHECK_CORPUS adds the inputs that ci/fuzz has kept, for ci/checks/coverage.
TEST_P(Replay, NoInputBreaksAPromise) {
  const std::string name(GetParam().name);
  EXPECT_GT(ReplayFolder(GetParam(), PIPECHECK_FUZZERS_DIR "/" + name + "_seeds"), 0U);
  if (const char* corpus = std::getenv("PIPECHECK_CORPUS")) {
    EXPECT_GT(ReplayFolder(GetParam(), std::filesystem::path(corpus) / name), 0U);
  }
}

INSTANTIATE_TEST_SUITE_P(Fuzz, Replay, testing::ValuesIn(kTargets),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace pipecheck::fuzz
