// A job's times are all of the program's clock, so that they can be kept in order: a device's clock
// is known only to some microseconds.

#include <algorithm>
#include <utility>

#include "pipecheck/target/timeline.h"
#include "reference/target/recorder.h"

namespace pipecheck::target {

void JobState::Queue(Recorder& recorder, Track queue, std::string_view run_type,
                     std::optional<TimePoint> time) {
  type = recorder.FindType(run_type);
  since = time ? *time : recorder.Now();
  if (type != 0) scope = recorder.Begin("queued", {}, parent, since, queue);
}

void JobState::Start(Recorder& recorder, Track track, std::optional<TimePoint> time) {
  if (type == 0) return;
  const TimePoint start = time ? *time : recorder.Now();
  const EntityRef wait = scope;
  recorder.Record(wait, kEndOfLife, std::max(start, since));
  since = start;
  scope = recorder.Begin(std::exchange(type, 0), execution_of, parent, start, track);
  recorder.LinkScopes(wait, scope, LinkKind::kConnection);
}

void JobState::End(Recorder& recorder, std::optional<TimePoint> time) {
  if (recorder.Load() == 0) return;
  recorder.Record(scope, kEndOfLife, std::max(time ? *time : recorder.Now(), since));
}

Job Timeline::Queue(Track queue, std::string_view type, const EntityRef& execution_of,
                    const EntityRef& parent, std::optional<TimePoint> time) {
  Job job;
  if (!enabled()) return job;
  job.gate_ = gate_;
  job.state_ = {execution_of, parent};
  job.state_.Queue(Recorder::Of(*gate_), queue, type, time);
  return job;
}

void Job::Start(Track track, std::optional<TimePoint> time) {
  if (gate_ != nullptr) state_.Start(Recorder::Of(*gate_), track, time);
}

void Job::End(std::optional<TimePoint> time) {
  if (gate_ != nullptr) state_.End(Recorder::Of(*std::exchange(gate_, nullptr)), time);
}

}  // namespace pipecheck::target
