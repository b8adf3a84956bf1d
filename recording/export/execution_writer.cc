#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <system_error>
#include <vector>

#include <fmt/compile.h>
#include <fmt/ranges.h>

#include "recording/export/arguments.h"
#include "recording/export/writers.h"
#include "recording/profile/csv.h"

namespace pipecheck::recording {
namespace {

// The last three are there only if some row needs them.
constexpr std::array<std::string_view, 11> kOwnColumns{
    "network",     "inference", "layer", "backend", "thread",    "start_ns",
    "duration_ns", "pid",       "doubt", "queued",  "incomplete"};
constexpr std::size_t kFixedColumns = 8;

// A negative number is no formula, and stays a number for whoever reads the table.
std::string ValueCell(std::string_view value) {
  const bool negative = value.size() > 1 && value[0] == '-' &&
                        value.find_first_not_of("0123456789.", 1) == std::string_view::npos;
  return negative ? std::string(value) : Cell(value);
}

class ExecutionWriter final : public ProfileWriter {
 public:
  explicit ExecutionWriter(std::ostream& out) : out_(out) {
    std::string path = folder_ / "pipecheck-XXXXXX";
    const int file = mkstemp(path.data());
    if (file < 0) Fail();
    rows_.open(path, std::ios::in | std::ios::out | std::ios::binary);
    unlink(path.c_str());
    close(file);
  }

  bool WantsSlices() const override { return true; }
  void OnSample(const Session& /*session*/, const Sample& /*sample*/) override {}

  void OnLoss(const Session& session, const Loss& loss) override {
    if (loss.of_timeline()) incomplete_.insert(session.index);
  }

  // A waiting row starts with its session, and with how many further columns there were.
  void OnSlice(const Session& session, const Slice& slice) override {
    if (slice.kind != Slice::Kind::kWorkloadExecution || !slice.end) return;
    cells_.assign(columns_.size(), "");
    for (const auto& [key, value] : slice.properties) Set(NameOfProperty(key, kOwnColumns), value);
    if (slice.layer && slice.layer->doubtful) Set("doubt", "yes");
    if (slice.queued) Set("queued", "yes");
    std::string row = fmt::format(
        FMT_COMPILE("{} {} {},{},{},{},{},{},{},{}"), session.index, cells_.size(),
        slice.network->known ? Cell(slice.network->name) : "",
        slice.inference != 0 ? std::to_string(slice.inference) : "",
        Cell(slice.layer ? slice.layer->name : slice.name), Cell(slice.backend), slice.start.thread,
        slice.start.time, slice.end->time - slice.start.time, session.pid);
    for (const std::string& cell : cells_) row.append(",").append(cell);
    if (!(rows_ << row << '\n')) Fail();
  }

  void Finish() override {
    if (!rows_.flush() || !rows_.seekg(0)) Fail();
    std::vector<std::string> names(columns_.size());
    for (const auto& [name, column] : columns_) names[column] = Cell(name);
    names.insert(names.begin(), kOwnColumns.begin(), kOwnColumns.begin() + kFixedColumns);
    if (!incomplete_.empty()) names.emplace_back("incomplete");
    out_ << fmt::format("{}\n", fmt::join(names, ","));
    std::size_t session = 0;
    std::size_t filled = 0;
    for (std::string row; std::getline((rows_ >> session >> filled).ignore(), row);) {
      row.append(columns_.size() - filled, ',');
      if (!incomplete_.empty()) row += incomplete_.contains(session) ? ",yes" : ",";
      out_ << row << '\n';
    }
    if (rows_.bad()) Fail();
  }

 private:
  void Set(const std::string& name, std::string_view value) {
    const std::size_t column = columns_.try_emplace(name, columns_.size()).first->second;
    cells_.resize(columns_.size());
    cells_[column] = ValueCell(value);
  }

  [[noreturn]] void Fail() const {
    throw std::system_error(
        errno, std::generic_category(),
        "cannot keep the rows in " + folder_.string() + ", which TMPDIR chooses");
  }

  std::ostream& out_;
  std::filesystem::path folder_ = std::filesystem::temp_directory_path();
  std::fstream rows_;
  std::map<std::string, std::size_t> columns_;  // Those after the fixed ones.
  std::vector<std::string> cells_;
  std::set<std::size_t> incomplete_;  // Sessions.
};

}  // namespace

std::unique_ptr<ProfileWriter> MakeExecutionWriter(std::ostream& out) {
  return std::make_unique<ExecutionWriter>(out);
}

}  // namespace pipecheck::recording
