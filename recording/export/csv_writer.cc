#include <ostream>

#include <fmt/format.h>

#include "recording/export/writers.h"
#include "recording/profile/csv.h"

namespace pipecheck::recording {
namespace {

class CsvWriter final : public ProfileWriter {
 public:
  explicit CsvWriter(std::ostream& out) : out_(out) {
    out_ << "pid,timestamp_ns,category,name,device,set,core,uid,class,value,units,raw_value,phase,"
            "object_id\n";
  }

  void OnSample(const Session& session, const Sample& sample) override {
    const NamedCounter& counter = sample.counter;
    const CounterRecord& record = counter.record;
    std::string job = ",";
    if (sample.job != nullptr) {
      job = fmt::format("{},{}", sample.job->phase == JobPhase::kBefore ? "before" : "after",
                        sample.job->object_id);
    }
    out_ << fmt::format("{},{},{},{},{},{},{},{},{},{},{},{},{}\n", session.pid, sample.time,
                        Cell(counter.category), Cell(record.name), Cell(counter.device),
                        Cell(counter.set), sample.core(), sample.pair.uid,
                        record.counter_class == CounterClass::kDelta ? "delta" : "absolute",
                        sample.scaled(), Cell(record.units), sample.pair.value, job);
  }

  void OnLoss(const Session& session, const Loss& loss) override {
    if (!loss.of_counters()) return;
    out_ << fmt::format("{},{},,{},,,,,loss,,,{},,\n", session.pid,
                        loss.to != 0 ? std::to_string(loss.from) : "", NameOf(loss.kind),
                        loss.amount);
  }

 private:
  std::ostream& out_;
};

}  // namespace

std::unique_ptr<ProfileWriter> MakeCsvWriter(std::ostream& out) {
  return std::make_unique<CsvWriter>(out);
}

}  // namespace pipecheck::recording
