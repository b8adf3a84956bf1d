#include "recording/summary/summarize.h"

#include <cerrno>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include "recording/summary/summarizer.h"
#include "recording/summary/terminal.h"
#include "recording/summary/wording.h"
#include "reference/trace/reader.h"

namespace pipecheck::recording {

void PrintSummary(std::span<const std::filesystem::path> traces, std::ostream& out) {
  Summarizer summarizer;
  ProfileReader reader(summarizer);
  std::vector<std::string> problems;
  for (const std::filesystem::path& path : traces) {
    try {
      std::ifstream in(path, std::ios::binary);
      if (!in) throw std::system_error(errno, std::generic_category());
      trace::ReadTrace(in, [&](const trace::Piece& piece) { reader.Feed(piece); });
    } catch (const std::runtime_error& error) {
      problems.push_back(trace::Printable(path.string() + " is not summarised: " + error.what()));
    }
    reader.EndTrace();
  }
  Summary summary = summarizer.Take(reader.Finish());
  if (summary.sessions.empty() && !traces.empty()) out << TitleOf(Session()) << "\n";
  summary.notes.insert(summary.notes.end(), problems.begin(), problems.end());
  Print(summary, out);
}

}  // namespace pipecheck::recording
