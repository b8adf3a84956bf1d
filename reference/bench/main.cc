// The measurements of ci/bench. Exit 1 means that a goal was missed.

#include <cstdio>
#include <exception>
#include <string_view>

#include "reference/bench/table.h"

int main(int argc, char** argv) try {
  using namespace pipecheck::bench;
  Table table;
  const std::string_view mode = argc > 1 ? argv[1] : "";
  if (mode == "count" && argc == 3) {
    CountInstructions(table, argv[2]);
  } else if (mode == "time" && argc == 2) {
    for (const auto measure :
         {TimeMemory, TimeInference, MeasureModel, TimeSocket, TimeCapturePeriod}) {
      measure(table);
    }
  } else if (mode == "commands" && argc == 5) {
    MeasureCommands(table, argv[2], argv[3], argv[4]);
  } else if ((mode == "lint" || mode == "scale") && argc == 4) {
    (mode == "lint" ? MeasureLint : MeasureScale)(table, argv[2], argv[3]);
  } else {
    std::fputs(
        "Usage: pipecheck-bench count CALLGRIND_OUT | time | lint|scale PIPECHECK FOLDER\n"
        "       pipecheck-bench commands PIPECHECK FOLDER RECORDING\n",
        stderr);
    return 2;
  }
  return table.all_met() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "pipecheck-bench: %s\n", error.what());
  return 2;
}
