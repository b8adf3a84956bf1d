#include <unistd.h>

#include <iostream>
#include <memory>
#include <stdexcept>

#include <CLI/CLI.hpp>

#include "cli/command.h"
#include "cli/trace_input.h"
#include "reference/trace/dump/text_dump.h"
#include "reference/trace/record_json.h"

namespace pipecheck::cli {
namespace {

int Dump(const TraceInput& input, bool as_text) {
  trace::TextDump text;
  trace::TextBuffer lines;
  const auto write = [&] {
    lines.MoveTo(std::cout);
    if (!std::cout) throw std::runtime_error("cannot write its dump to standard output");
  };
  trace::Dissector dissector([&](const trace::Record& record, trace::Extent extent) {
    if (as_text) {
      text.Describe(record, extent, lines);
    } else {
      AppendJsonLine(record, lines);
      lines << '\n';
    }
    if (lines.size() >= trace::TextBuffer::kWorthAWrite) write();
  });
  const auto feed = [&](const trace::Piece& piece) {
    dissector.Feed(piece);
    write();  // The next piece may be long in coming.
  };
  input.Read(feed, /*show_progress=*/isatty(STDOUT_FILENO) == 0);
  dissector.Finish();
  write();
  if (as_text) std::cout << text.Totals();
  return 0;
}

}  // namespace

Command AddDump(CLI::App& app) {
  CLI::App* parser = app.add_subcommand("dump", "Print a trace's packets");
  auto input = std::make_shared<TraceInput>(*parser);
  auto format = std::make_shared<std::string>("text");
  parser->add_option("--format", *format, "text to read, or jsonl for programs and for encode")
      ->check(CLI::IsMember({"text", "jsonl"}));
  return {parser,
          [=](const Invocation& /*invocation*/) { return Dump(*input, *format == "text"); }};
}

}  // namespace pipecheck::cli
