#include <ostream>

#include "recording/export/writers.h"
#include "recording/profile/csv.h"
#include "reference/trace/text_buffer.h"

namespace pipecheck::recording {
namespace {

class CsvWriter final : public ProfileWriter {
 public:
  explicit CsvWriter(std::ostream& out) : out_(out) {
    rows_ << "pid,timestamp_ns,category,name,device,set,core,uid,class,value,units,raw_value,phase,"
             "object_id\n";
  }

  void OnSample(const Session& session, const Sample& sample) override {
    const NamedCounter& counter = sample.counter;
    const CounterRecord& record = counter.record;
    rows_ << session.pid << ',' << sample.time << ',';
    for (const std::string* text : {&counter.category, &record.name, &counter.device, &counter.set})
      rows_ << Cell(*text) << ',';
    rows_ << sample.core() << ',' << sample.pair.uid
          << (record.counter_class == CounterClass::kDelta ? ",delta," : ",absolute,")
          << sample.scaled() << ',' << Cell(record.units) << ',' << sample.pair.value;
    if (sample.job != nullptr) {
      rows_ << (sample.job->phase == JobPhase::kBefore ? ",before," : ",after,")
            << sample.job->object_id;
    } else {
      rows_ << ",,";
    }
    EndRow();
  }

  void OnLoss(const Session& session, const Loss& loss) override {
    if (!loss.of_counters()) return;
    rows_ << session.pid << ',';
    if (loss.to != 0) rows_ << loss.from;
    rows_ << ",," << NameOf(loss.kind) << ",,,,,loss,,," << loss.amount << ",,";
    EndRow();
  }

  void Finish() override { rows_.MoveTo(out_); }

 private:
  void EndRow() {
    rows_ << '\n';
    if (rows_.size() >= trace::TextBuffer::kWorthAWrite) rows_.MoveTo(out_);
  }

  std::ostream& out_;
  trace::TextBuffer rows_;  // Not yet written.
};

}  // namespace

std::unique_ptr<ProfileWriter> MakeCsvWriter(std::ostream& out) {
  return std::make_unique<CsvWriter>(out);
}

}  // namespace pipecheck::recording
