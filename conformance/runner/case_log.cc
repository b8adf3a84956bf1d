#include "conformance/runner/case_log.h"

#include <unistd.h>

#include <fstream>

#include <fmt/format.h>

#include "reference/trace/writer.h"
#include "reference/transport/descriptor.h"

namespace pipecheck::conformance {

CaseLog::CaseLog(const std::string& folder, std::string_view case_id) {
  if (folder.empty()) return;
  stem_ = fmt::format("{}/{}", folder, case_id);
  for (int start = 1, removed = 1; removed > 0; ++start) {
    removed = 0;
    for (const char* suffix : {".stdout", ".stderr", ".jsonl"})
      removed += unlink((StemOf(start) + suffix).c_str()) == 0 ? 1 : 0;
  }
}

std::string CaseLog::StemOf(int start) const {
  return start == 1 ? stem_ : fmt::format("{}.{}", stem_, start);
}

std::string CaseLog::Begin() {
  Finish();
  return StemOf(++starts_);
}

void CaseLog::Add(const trace::Chunk& chunk) {
  constexpr std::size_t kMostBytes = std::size_t{64} << 20;
  bytes_ += chunk.bytes.size() + sizeof chunk;
  if (bytes_ <= kMostBytes) chunks_.push_back(chunk);
}

void CaseLog::Finish() {
  if (chunks_.empty()) return;
  const std::string path = StemOf(starts_) + ".jsonl";
  std::ofstream out(path);
  trace::JsonLinesWriter writer(out);
  for (const trace::Chunk& chunk : std::exchange(chunks_, {})) writer.Write(chunk);
  writer.Finish();
  bytes_ = 0;
  if (!out.flush()) transport::ThrowLastError("cannot write " + path);
}

}  // namespace pipecheck::conformance
