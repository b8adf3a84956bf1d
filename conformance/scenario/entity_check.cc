// Counts the entities, or the runs that have ended, that have an expectation's properties.

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "conformance/monitor/describe.h"
#include "conformance/scenario/check.h"
#include "pipecheck/host/timeline_model.h"

namespace pipecheck::conformance::scenario {
namespace {

bool IsLike(const ModelEntity& entity, const EntityPattern& pattern) {
  for (const auto& [key, value] : pattern.properties) {
    if (entity.Property(key) != value) return false;
  }
  for (const EntityPattern& parent : pattern.parent) {
    const auto is_it = [&](const ModelEntity& each) { return IsLike(each, parent); };
    if (std::ranges::none_of(entity.parents(), is_it)) return false;
  }
  if (pattern.of.empty()) return true;
  const std::optional<ModelEntity> origin = entity.execution_of();
  return origin && IsLike(*origin, pattern.of.front());
}

std::string PatternText(const EntityPattern& pattern) {
  std::vector<std::string> parts;
  parts.reserve(pattern.properties.size());
  for (const auto& [key, value] : pattern.properties) parts.push_back(key + ": " + value);
  for (const EntityPattern& each : pattern.parent) parts.push_back("parent: " + PatternText(each));
  for (const EntityPattern& each : pattern.of) parts.push_back("of: " + PatternText(each));
  return fmt::format("{{{}}}", fmt::join(parts, ", "));
}

// What the entity has of the things that the pattern asks about.
EntityPattern Likeness(const ModelEntity& entity, const EntityPattern& pattern) {
  EntityPattern own;
  for (const auto& [key, value] : pattern.properties) {
    const std::string_view actual = entity.Property(key);
    own.properties[key] = actual.empty() ? "(none)" : actual;
  }
  const std::vector<ModelEntity> parents = entity.parents();
  if (!pattern.parent.empty() && !parents.empty())
    own.parent.push_back(Likeness(parents.front(), pattern.parent.front()));
  if (const auto origin = entity.execution_of(); origin && !pattern.of.empty())
    own.of.push_back(Likeness(*origin, pattern.of.front()));
  return own;
}

// Nothing unless it has begun and ended.
std::optional<Duration> LengthOfRun(const ModelEntity& entity) {
  const std::vector<ModelEvent> events = entity.events();
  const auto start = std::ranges::find(events, "start_of_life", &ModelEvent::name);
  const auto end = std::ranges::find(events, "end_of_life", &ModelEvent::name);
  if (start == events.end() || end == events.end()) return std::nullopt;
  return Duration(static_cast<std::int64_t>(end->timestamp - start->timestamp));
}

class EntityCheck final : public Check {
 public:
  using Check::Check;

  bool CanOvershoot() const override {
    return Check::CanOvershoot() || expectation_.duration.has_value();
  }

  Breach Explain() const override {
    const Range& range = expectation_.range;
    const bool one = range.max.value_or(range.min.value_or(1)) == 1;
    const char* const noun = of_runs_ ? (one ? "run" : "runs") : (one ? "entity" : "entities");
    const std::string pattern = PatternText(expectation_.entity);
    if (odd_length_) {
      return {.expected = fmt::format("each run {} to take {}", pattern,
                                      RangeText(*expectation_.duration, true)),
              .actual = fmt::format("One of {} took {}.", count_, Describe(*odd_length_)),
              .symptom = Symptom::kTiming};
    }
    const bool too_many = expectation_.range.IsAbove(static_cast<double>(count_));
    Breach breach{
        .expected = fmt::format("{} {} {}", RangeText(range), noun, pattern),
        .actual = count_ == 0 ? "There was none." : fmt::format("The count is {}.", count_),
        .symptom = too_many ? Symptom::kBytes : Symptom::kSilence};
    if (too_many) return breach;
    if (!earlier_.empty())
      breach.hint = "Some came before the last step. To count them, add since: connection.";
    if (MayBeOff()) breach.hint = "No timeline message has come. Add activate_timeline.";
    if (count_ == 0) breach.actual += Nearest();
    return breach;
  }

 private:
  using Identity = std::pair<std::uint32_t, Guid>;

  // A target may wait for the host to switch its timeline on.
  bool MayBeOff() const { return models_.empty() && !was_activated_; }

  // A sentence on those that share the most of its properties.
  std::string Nearest() const {
    constexpr std::size_t kShown = 5;
    std::set<std::string> nearest;
    std::ptrdiff_t most = -1;
    for (const auto& [connection, model] : models_) {
      model.ForEachEntity([&](ModelEntity entity) {
        const auto& wanted = expectation_.entity.properties;
        const auto has = [&](const auto& each) {
          return entity.Property(each.first) == each.second;
        };
        const auto knows = [&](const auto& each) { return !entity.Property(each.first).empty(); };
        const std::ptrdiff_t shared = std::ranges::count_if(wanted, has);
        if (shared < most || (of_runs_ && !LengthOfRun(entity)) ||
            (!wanted.empty() && std::ranges::none_of(wanted, knows)) ||
            IsLike(entity, expectation_.entity))
          return;
        if (shared > most) nearest.clear();
        most = shared;
        if (nearest.size() < kShown)
          nearest.insert(PatternText(Likeness(entity, expectation_.entity)));
      });
    }
    if (models_.empty()) return " No timeline message has come on this connection.";
    return nearest.empty() ? "" : fmt::format(" Others are {}.", fmt::join(nearest, ", "));
  }

  template <typename Visit>
  void ForEachFit(Visit visit) const {
    for (const auto& entry : models_) {
      entry.second.ForEachEntity([&](ModelEntity entity) {
        if (!IsLike(entity, expectation_.entity)) return;
        const std::optional<Duration> length = of_runs_ ? LengthOfRun(entity) : Duration{};
        if (length) visit(Identity{entry.first, entity.guid()}, *length);
      });
    }
  }

  void NoteEarlier() {
    if (has_noted_) return;
    has_noted_ = true;
    ForEachFit([&](const Identity& identity, Duration /*length*/) { earlier_.insert(identity); });
  }

  void Take(const Seen& seen, std::size_t position) override {
    if (position >= scope_.from) NoteEarlier();
    if (seen.As<ActivateTimeline>() != nullptr && IsOnConnection(seen)) was_activated_ = true;
    const auto* const packet = seen.As<TimelineMessages>();
    if (packet == nullptr || !IsProgramsPacket(seen)) return;
    TimelineModel& model = models_[seen.place.connection];
    for (const TimelineMessage& message : packet->messages) {
      std::visit(Overloaded{[&](const Label& each) {
                              model.OnLabel({each.guid, each.text}, {});
                            },
                            [&](const Entity& each) { model.OnEntity(each, {}); },
                            [&](const EventClass& each) { model.OnEventClass(each, {}); },
                            [&](const Relationship& each) { model.OnRelationship(each, {}); },
                            [&](const Event& each) { model.OnEvent(each, {}); },
                            [](const CustomMessage&) {}},
                 message);
    }
    has_changed_ = true;
  }

  State Judge() override {
    NoteEarlier();
    if (has_changed_) Recount();
    const State state = JudgeAmount(static_cast<double>(count_));
    if (odd_length_) return State::kBroken;
    if (MayBeOff()) return State::kTooLittle;
    // That there is none of something shows only if there is a timeline. A duration needs a run.
    const bool lacks_evidence = models_.empty() || (expectation_.duration && count_ == 0);
    return state == State::kMet && lacks_evidence ? State::kTooLittle : state;
  }

  void Recount() {
    has_changed_ = false;
    count_ = 0;
    ForEachFit([&](const Identity& identity, Duration length) {
      if (earlier_.contains(identity)) return;
      ++count_;
      if (expectation_.duration && !expectation_.duration->Has(static_cast<double>(length.count())))
        odd_length_ = length;
    });
  }

  bool of_runs_ = expectation_.kind == Expectation::Kind::kRuns;
  std::map<std::uint32_t, TimelineModel> models_;
  std::set<Identity> earlier_;
  std::uint64_t count_ = 0;
  std::optional<Duration> odd_length_;
  bool was_activated_ = false;
  bool has_noted_ = false;
  bool has_changed_ = false;
};

}  // namespace

std::unique_ptr<Check> MakeEntityCheck(const Expectation& expectation, const Scope& scope) {
  return std::make_unique<EntityCheck>(expectation, scope);
}

}  // namespace pipecheck::conformance::scenario
