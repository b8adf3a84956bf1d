#include "conformance/golden/golden.h"

#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "reference/trace/json_fields.h"

namespace pipecheck::conformance {

inline auto Names(trace::Tag<Golden::Kind> /*tag*/) {
  return std::array{"valid", "unusual", "real", "invalid"};
}

inline void Fields(trace::FieldReader& io, GoldenFile& file) {
  io.Required("sender", file.sender);
  io.Required("bytes", file.bytes);
  io.Required("decoding", file.decoding);
}

inline void Fields(trace::FieldReader& io, Golden& golden) {
  io.Required("id", golden.id);
  io.Required("kind", golden.kind);
  io.Required("summary", golden.summary);
  io.Required("fails", golden.fails);
  io.Required("warns", golden.warns);
  io.Optional("decoder_rule", golden.decoder_rule);
  io.Required("files", golden.files);
}

std::optional<std::string> FindGoldenFolder() {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path program = fs::read_symlink("/proc/self/exe", error);
  const fs::path folder = fs::canonical(program.parent_path() / PIPECHECK_GOLDEN_FROM_BIN, error);
  return error ? std::nullopt : std::optional(folder.string());
}

std::vector<Golden> LoadGolden(const std::string& folder) {
  const std::string path = folder + "/index.json";
  const std::string text = ReadGoldenFile(path);
  std::vector<Golden> traces;
  try {
    const trace::JsonIn index = trace::ParseJson(text);
    const trace::JsonPlace root{index};
    trace::FieldReader(root).Required("traces", traces);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(path + ": " + error.what());
  }
  for (Golden& golden : traces) {
    for (GoldenFile& file : golden.files) {
      file.bytes = folder + "/" + file.bytes;
      file.decoding = folder + "/" + file.decoding;
    }
  }
  return traces;
}

std::string ReadGoldenFile(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  std::ostringstream text;
  if (!(text << file.rdbuf())) throw std::runtime_error("cannot read " + path);
  return text.str();
}

}  // namespace pipecheck::conformance
