#include "cli/profile_input.h"

#include <algorithm>
#include <stdexcept>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/files.h"
#include "cli/trace_input.h"

namespace pipecheck::cli {

ProfileInput::ProfileInput(CLI::App& parser) {
  parser.add_option("--from", part_.from, "Leave out what ends before this time from the start")
      ->type_name("SECONDS");
  parser.add_option("--to", part_.to, "Leave out what begins after this time from the start")
      ->type_name("SECONDS");
}

void ProfileInput::Check(const std::vector<std::string>& paths) const {
  if (!(part_.from >= 0 && part_.to >= part_.from))
    throw std::runtime_error("--from must be 0 or more, and --to must not come before it");
  if (std::ranges::count(paths, "-") > 1)
    throw std::runtime_error("standard input can be read only once");
}

ProfileInput::Result ProfileInput::Read(const std::vector<std::string>& paths,
                                        recording::ProfileWriter& writer,
                                        std::optional<Side> sender,
                                        const std::function<void()>& after_piece) const {
  recording::Excerpt excerpt(writer, part_);
  std::vector<std::string> notes;
  for (const std::string& path : paths) {
    const std::uint64_t packets = excerpt.totals().packets;
    const auto feed = [&](const trace::Piece& piece) {
      excerpt.Feed(piece);
      if (after_piece) after_piece();
    };
    ReadTraceFile(path, feed, sender);
    excerpt.EndTrace();
    if (excerpt.totals().packets == packets)
      notes.push_back(trace::Printable(InputName(path)) +
                      ": it has no whole packet from a target.");
  }
  if (notes.size() == paths.size()) {
    throw std::runtime_error(notes.front() +
                             " If it is the host's side, give the target's: PREFIX.target.bin, or "
                             "Arm NN's outgoing file");
  }
  const recording::ProfileTotals totals = excerpt.Finish();
  if (part_ != recording::Seconds() && totals.slices + totals.events + totals.samples == 0) {
    throw std::runtime_error(fmt::format(
        "{}: there are no {} between --from and --to. They span {:g} s", InputName(paths.front()),
        writer.WantsSlices() ? "events or samples" : "samples", totals.times.seconds()));
  }
  return {totals, notes};
}

}  // namespace pipecheck::cli
