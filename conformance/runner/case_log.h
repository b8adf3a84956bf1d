// The files of one case in --log-dir: CASE.stdout, CASE.stderr and CASE.jsonl. If the case starts
// the program again, to confirm or shrink a finding, that start has CASE.2.stdout and so on.
#pragma once

#include <string>

#include "process/subject/subject.h"

namespace pipecheck::conformance {

class CaseLog final : public process::RunLog {
 public:
  // Removes what an earlier run of the case has left. With an empty folder, get() is null.
  CaseLog(const std::string& folder, std::string_view case_id);

  process::RunLog* get() { return stem_.empty() ? nullptr : this; }

  std::string Begin() override;
  void Add(const trace::Chunk& chunk) override;
  // Writes the trace, which would slow the case down while it runs. Throws std::system_error.
  void Finish();

 private:
  std::string StemOf(int start) const;

  std::string stem_;
  int starts_ = 0;
  trace::Conversation chunks_;
  std::size_t bytes_ = 0;
};

}  // namespace pipecheck::conformance
