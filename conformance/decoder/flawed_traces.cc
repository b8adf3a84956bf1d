#include "conformance/decoder/flawed_traces.h"

#include <utility>

#include "conformance/generator/flaw_generator.h"

namespace pipecheck::conformance {
namespace {

Golden TracesWithFlaws(FlawIn where, const std::string& name, const std::string& part) {
  Golden golden{"flawed-" + name, Golden::Kind::kInvalid,
                "Generated sessions, each with one flaw in " + part + "."};
  for (FlawedSession& session : FlawedSessions(where)) {
    if (!session.extreme) continue;
    Bytes bytes;
    session.valid.push_back(std::move(session.rest));
    for (const Bytes& packets : session.valid)
      bytes.insert(bytes.end(), packets.begin(), packets.end());
    golden.files.push_back({.bytes = std::move(session.flaw), .generated = std::move(bytes)});
  }
  return golden;
}

}  // namespace

std::vector<Golden> FlawedTraces() {
  return {TracesWithFlaws(FlawIn::kMetadata, "metadata", "the metadata"),
          TracesWithFlaws(FlawIn::kDirectory, "directory", "the counter directory"),
          TracesWithFlaws(FlawIn::kTimeline, "timeline", "the timeline"),
          TracesWithFlaws(FlawIn::kTraffic, "traffic", "an echo, a capture or a header")};
}

}  // namespace pipecheck::conformance
