#include "recording/summary/summarize.h"

#include <cerrno>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include "recording/summary/summarizer.h"
#include "reference/trace/reader/reader.h"

namespace pipecheck::recording {

Summary Summarize(const std::filesystem::path& trace) {
  Summarizer summarizer;
  ProfileReader reader(summarizer);
  std::string problem;
  try {
    std::ifstream in(trace, std::ios::binary);
    if (!in) throw std::system_error(errno, std::generic_category());
    trace::ReadTrace(in, [&](const trace::Piece& piece) { reader.Feed(piece); });
  } catch (const std::runtime_error& error) {
    problem = trace::Printable(trace.string() + " is not summarised: " + error.what());
  }
  Summary summary = summarizer.Take(reader.Finish());
  if (!problem.empty()) summary.notes.push_back(problem);
  return summary;
}

}  // namespace pipecheck::recording
