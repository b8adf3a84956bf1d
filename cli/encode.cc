#include <memory>
#include <ostream>
#include <stdexcept>

#include <CLI/CLI.hpp>

#include "cli/command.h"
#include "cli/files.h"
#include "cli/outputs.h"
#include "cli/trace_input.h"

namespace pipecheck::cli {
namespace {

// A raw trace holds one direction. Connections may follow one another, as sessions do.
void Encode(const TraceInput& input, std::ostream& out) {
  std::optional<trace::Piece> last;
  input.Read([&](const trace::Piece& piece) {
    if (piece.bytes.empty() || piece.sender != input.sender().value_or(piece.sender)) return;
    if (last && piece.sender != last->sender) {
      throw std::runtime_error(
          "a raw trace has one direction. Choose --sender target or --sender host");
    }
    if (last && piece.connection < last->connection) {
      throw std::runtime_error("a raw trace can't hold connections that overlap. Keep one's lines");
    }
    last = piece;
    out.write(reinterpret_cast<const char*>(piece.bytes.data()), std::ssize(piece.bytes));
  });
  if (!last)
    throw std::runtime_error(InputName(input.path()) + ": it has no bytes from that sender");
}

}  // namespace

Command AddEncode(CLI::App& app) {
  CLI::App* parser = app.add_subcommand("encode", "Turn JSON Lines back into raw packets");
  auto input = std::make_shared<TraceInput>(*parser, "The direction to keep, if there are two");
  auto output = std::make_shared<std::string>();
  parser->add_option("-o,--output", *output, "The raw trace; - is standard output")
      ->type_name("FILE")
      ->required();
  return {parser, [=](const Invocation& /*invocation*/) {
            Outputs outputs;
            outputs.AddInput(input->path());
            outputs.Add("-o", *output, FileKind::kTrace);
            outputs.Open();
            outputs.Write(*output, [&](std::ostream& out) { Encode(*input, out); });
            return 0;
          }};
}

}  // namespace pipecheck::cli
