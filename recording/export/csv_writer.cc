#include <ostream>

#include <fmt/format.h>

#include "recording/export/writers.h"

namespace pipecheck::reports {
namespace {

// Quoted as in RFC 4180. A spreadsheet takes what follows an apostrophe as text, not as a formula.
std::string Cell(std::string_view text) {
  const bool formula = trace::Trim(text).find_first_of("=+-@") == 0;
  if (!formula && text.find_first_of(",;\"") == std::string_view::npos) return std::string(text);
  std::string cell = formula ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

class CsvWriter final : public ProfileWriter {
 public:
  explicit CsvWriter(std::ostream& out) : out_(out) {
    out_ << "pid,timestamp_ns,category,name,device,set,core,uid,class,value,units,raw_value,phase,"
            "object_id\n";
  }

  void OnSample(std::uint32_t pid, const Sample& sample) override {
    const CounterInfo& counter = sample.counter;
    const CounterRecord& record = counter.record;
    std::string job = ",";
    if (sample.job != nullptr) {
      job = fmt::format("{},{}", sample.job->phase == JobPhase::kBefore ? "before" : "after",
                        sample.job->object_id);
    }
    out_ << fmt::format("{},{},{},{},{},{},{},{},{},{},{},{},{}\n", pid, sample.time,
                        Cell(counter.category), Cell(record.name), Cell(counter.device),
                        Cell(counter.set), sample.core(), sample.pair.uid,
                        record.counter_class == CounterClass::kDelta ? "delta" : "absolute",
                        sample.scaled(), Cell(record.units), sample.pair.value, job);
  }

 private:
  std::ostream& out_;
};

}  // namespace

std::unique_ptr<ProfileWriter> MakeCsvWriter(std::ostream& out) {
  return std::make_unique<CsvWriter>(out);
}

}  // namespace pipecheck::reports
