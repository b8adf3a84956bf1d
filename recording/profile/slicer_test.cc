#include "recording/profile/slicer.h"

#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include <gtest/gtest.h>

namespace pipecheck::recording {
namespace {

using Row = std::tuple<Slice::Kind, std::string, std::uint64_t, std::uint64_t>;

// Inferences that end before their one execution starts, and so wait for it.
class Timeline {
 public:
  static constexpr std::uint64_t kLinksInARun = 8;

  Timeline() {
    for (Guid guid = 1; const std::string_view text : kWellKnownLabels)
      slicer_.OnLabel({guid++, text}, {});
    slicer_.OnEventClass({kStart, Of(Word::kStartOfLife)}, {});
    slicer_.OnEventClass({kEnd, Of(Word::kEndOfLife)}, {});
  }

  // The execution's name, and the label of that name, each come so many runs later.
  void AddRun(std::uint64_t link_delay, std::uint64_t label_delay) {
    using enum RelationshipType;
    const Guid inference = ++guid_;
    const Guid execution = ++guid_;
    const Guid name = ++guid_;
    const std::uint64_t time = 10 * ++runs_;
    const std::string text = std::to_string(runs_);
    due_.emplace(runs_ + label_delay, [=, this] { slicer_.OnLabel({name, text}, {}); });
    due_.emplace(runs_ + link_delay, [=, this] { Link(kLabel, execution, name, Of(Word::kName)); });
    RunDue(runs_);
    Link(kLabel, inference, Of(Word::kInference), Of(Word::kType));
    Link(kLabel, execution, Of(Word::kWorkloadExecution), Of(Word::kType));
    Link(kRetention, inference, execution, Of(Word::kChild));
    AddEvent(inference, kStart, time);
    AddEvent(inference, kEnd, time + 1);
    AddEvent(execution, kStart, time + 2);
    AddEvent(execution, kEnd, time + 3);
    expected.emplace_back(Slice::Kind::kWorkloadExecution, text, time + 2, time + 3);
    expected.emplace_back(Slice::Kind::kInference, "inference", time, time + 3);
  }

  const std::vector<Row>& Finish() {
    RunDue(UINT64_MAX);
    slicer_.Finish();
    return rows_;
  }

  std::vector<Row> expected;

 private:
  static constexpr Guid kStart = 100;
  static constexpr Guid kEnd = 101;

  static Guid Of(Word word) { return static_cast<Guid>(word); }

  void Link(RelationshipType type, Guid head, Guid tail, Guid attribute) {
    slicer_.OnRelationship({type, ++guid_, head, tail, attribute}, {});
  }
  void AddEvent(Guid entity, Guid event_class, std::uint64_t time) {
    const Guid event = ++guid_;
    slicer_.OnEvent({time, 1, event}, {});
    Link(RelationshipType::kExecution, entity, event, event_class);
  }
  void RunDue(std::uint64_t run) {
    while (!due_.empty() && due_.begin()->first <= run) due_.extract(due_.begin()).mapped()();
  }

  Guid guid_ = 1000;
  std::uint64_t runs_ = 0;
  std::multimap<std::uint64_t, std::function<void()>> due_;
  std::vector<Row> rows_;
  Slicer slicer_{Session{}, [this](const Slice& slice) {
                   rows_.emplace_back(slice.kind, slice.name, slice.start.time, slice.end_time());
                 }};
};

// Links wait only from the first late label on, so the events of earlier runs are then half done.
TEST(Slicer, LateNamesAndLabelsChangeNoSlice) {
  constexpr std::uint64_t kPatience = Slicer::kPatience / Timeline::kLinksInARun;
  constexpr std::uint64_t kLate = kPatience - 10;
  Timeline timeline;
  for (std::uint64_t run = 0; run < 6 * kPatience; ++run) {
    const std::uint64_t link_delay = run % 7 == 0 ? kLate : 0;
    timeline.AddRun(link_delay, run > 2 * kPatience && run % 1000 == 0 ? link_delay + kLate : 0);
  }
  EXPECT_TRUE(timeline.Finish() == timeline.expected);
}

}  // namespace
}  // namespace pipecheck::recording
