// A counter's total, level or rate: from a target's captures, or from the lines of a host's
// adapter.

#include <algorithm>

#include <fmt/format.h>

#include "conformance/ledger/adapter_lines.h"
#include "conformance/rules/tolerances.h"
#include "conformance/scenario/check.h"
#include "reference/trace/text.h"

namespace pipecheck::conformance::scenario {
namespace {

struct Sample {
  Uid uid;
  std::uint64_t value;
  std::uint64_t time = 0;
  std::size_t position = 0;
};

class ValueCheck : public Check {
 public:
  using Check::Check;

  std::string WhyUntestable() const override {
    if (std::string why = WhyUnknown(name(), trail_); !why.empty()) return why;
    if (expectation_.kind != Expectation::Kind::kLevel &&
        counter().record.counter_class != CounterClass::kDelta)
      return Quoted(TextOf(name())) + " is an absolute counter, so it has only a level.";
    if (scope_.program == Side::kTarget && !was_selected_)
      return Quoted(TextOf(name())) + " has not been selected on this connection.";
    return "";
  }

 protected:
  virtual void OnSample(const Sample& sample) = 0;
  // The host has selected it.
  virtual void OnSelected() {}

  const CounterName& name() const { return expectation_.counters.front(); }
  const FoundCounter& counter() const { return trail_.On(scope_.connection); }

  std::optional<Place> place_;  // Of the latest sample.

 private:
  void Take(const Seen& seen, std::size_t position) final {
    trail_.Follow(seen);
    if (const nlohmann::json* const line = seen.line()) {
      if (position >= scope_.from && scope_.program == Side::kHost) TakeLine(*line, position);
      return;
    }
    if (!IsOnConnection(seen) || scope_.program == Side::kHost) return;
    const std::vector<Uid>& uids = trail_.On(seen.place.connection).uids;
    const auto is_its = [&](Uid uid) { return std::ranges::binary_search(uids, uid); };
    if (seen.place.sender == Side::kHost) {
      const auto* const periodic = seen.As<PeriodicSelection>();
      if (std::ranges::none_of(UidsIn(*seen.packet()), is_its) ||
          (periodic != nullptr && periodic->Stops()))
        return;
      was_selected_ = true;
      return OnSelected();
    }
    const auto take = [&](const auto* capture) {
      if (capture == nullptr || position < scope_.from) return;
      for (const auto& [uid, value] : capture->values) {
        if (!is_its(uid)) continue;
        place_ = seen.place;
        OnSample({uid, value, capture->timestamp, position});
      }
    };
    take(seen.As<PeriodicCapture>());
    take(seen.As<JobCapture>());
  }

  void TakeLine(const nlohmann::json& line, std::size_t position) {
    const FoundCounter& found = counter();
    if (line["event"] != "value" || !line.contains("name") || !line.contains("core") ||
        line["name"] != trace::EscapeBytes(found.record.name))
      return;
    const std::uint64_t uid = line.contains("uid")
                                  ? WholeNumber(line, "uid")
                                  : found.record.first_uid + WholeNumber(line, "core");
    if (std::ranges::count(found.uids, uid) != 0)
      OnSample({static_cast<Uid>(uid), WholeNumber(line, "value"), 0, position});
  }

  CounterTrail trail_{name()};
  bool was_selected_ = false;
};

class TotalCheck final : public ValueCheck {
 public:
  using ValueCheck::ValueCheck;

  Breach Explain() const override {
    const bool too_much = expectation_.range.IsAbove(static_cast<double>(total_));
    return {.expected = fmt::format("the values of {} to add up to {}", TextOf(name()),
                                    RangeText(expectation_.range)),
            .actual = samples_ == 0 ? "No value came."
                                    : fmt::format("They add up to {}, in {} value{}.", total_,
                                                  samples_, samples_ == 1 ? "" : "s"),
            .place = place_,
            .symptom = too_much || samples_ > 0 ? Symptom::kBytes : Symptom::kSilence};
  }

 private:
  void OnSelected() override {
    if (expectation_.since.value_or(Expectation::Since::kSelection) ==
        Expectation::Since::kSelection)
      total_ = samples_ = 0;
  }

  void OnSample(const Sample& sample) override {
    total_ += sample.value;
    ++samples_;
  }

  State Judge() override {
    const State state = JudgeAmount(static_cast<double>(total_));
    return state == State::kMet && samples_ == 0 ? State::kTooLittle : state;
  }

  std::uint64_t total_ = 0;
  std::uint64_t samples_ = 0;
};

// A periodic sample may have been taken before the last step had its effect, so only later ones
// count. Other values come only when there is work, so the latest counts.
class LevelCheck final : public ValueCheck {
 public:
  using ValueCheck::ValueCheck;

  bool CanOvershoot() const override { return !IsPeriodic(); }

  Breach Explain() const override {
    Breach breach{fmt::format("{} to be {}", TextOf(name()), RangeText(expectation_.range)),
                  "No value came.", place_};
    if (counter().record.counter_class == CounterClass::kDelta)
      breach.hint =
          "Each value of a delta counter is the amount since the last. For their sum, use total.";
    for (const auto& [uid, core] : cores_) {
      if (expectation_.range.Has(static_cast<double>(core.level))) continue;
      const CounterRecord& record = counter().record;
      breach.actual = fmt::format(
          "It {} {}{}.", has_left_ ? "was, and then became" : "is", core.level,
          record.first_uid == record.last_uid ? ""
                                              : fmt::format(" on core {}", uid - record.first_uid));
    }
    return breach;
  }

 private:
  struct Core {
    std::uint64_t level = 0;
    std::int64_t samples = 0;  // Since the expectation began.
  };

  bool IsPeriodic() const {
    return scope_.program == Side::kTarget && !counter().uids.empty() &&
           std::ranges::count(capture_.uids, counter().uids.front()) != 0;
  }

  bool HasEnough() const {
    const auto is_fresh = [](const auto& entry) {
      return entry.second.samples >= tolerance::kSamplesToSettle;
    };
    return !cores_.empty() && cores_.size() >= counter().uids.size() &&
           (!periodic_ || std::ranges::all_of(cores_, is_fresh));
  }

  bool IsInRange() const {
    return std::ranges::all_of(cores_, [&](const auto& entry) {
      return expectation_.range.Has(static_cast<double>(entry.second.level));
    });
  }

  void OnSample(const Sample& sample) override {
    const bool must_stay = expectation_.hold > Duration::zero();
    if (has_left_ || (was_met_ && !must_stay)) return;
    if (cores_.empty()) periodic_ = IsPeriodic();
    Core& core = cores_[sample.uid];
    core.level = sample.value;
    if (sample.position < scope_.now) return;
    ++core.samples;
    has_left_ = was_met_ && !expectation_.range.Has(static_cast<double>(sample.value));
    was_met_ = was_met_ || ((periodic_ || must_stay) && HasEnough() && IsInRange());
  }

  State Judge() override {
    if (has_left_) return State::kBroken;
    if (!HasEnough()) return State::kTooLittle;
    if (!IsInRange()) return State::kNotYet;
    was_met_ = was_met_ || expectation_.hold > Duration::zero();
    return State::kMet;
  }

  PeriodicSelection capture_ = scope_.history.CaptureOf(scope_.connection);
  std::map<Uid, Core> cores_;
  bool periodic_ = false;
  bool was_met_ = false;
  bool has_left_ = false;
};

// By the samples' own times. The first of each core only starts its clock.
class RateCheck final : public ValueCheck {
 public:
  using ValueCheck::ValueCheck;

  bool CanOvershoot() const override { return false; }

  Breach Explain() const override {
    return {.expected = fmt::format("{} to count {} a second", TextOf(name()),
                                    RangeText(expectation_.range)),
            .actual = fmt::format("It counted {} a second.", NumberText(Rate())),
            .place = place_,
            .symptom = Symptom::kTiming};
  }

 private:
  struct Core {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    std::uint64_t total = 0;
    std::int64_t intervals = 0;
  };

  void OnSample(const Sample& sample) override {
    if (sample.position < scope_.now) return;
    const auto [entry, is_first] = cores_.try_emplace(sample.uid, Core{sample.time, sample.time});
    if (is_first) return;
    Core& core = entry->second;
    core.last = std::max(core.last, sample.time);
    core.total += sample.value;
    ++core.intervals;
  }

  double Rate() const {
    constexpr double kPerSecond = 1e9;
    double rate = 0;
    for (const auto& [uid, core] : cores_) {
      if (core.last > core.first)
        rate += kPerSecond * static_cast<double>(core.total) /
                static_cast<double>(core.last - core.first);
    }
    return rate;
  }

  State Judge() override {
    const auto is_measured = [](const auto& entry) {
      return entry.second.intervals >= tolerance::kRateIntervals &&
             entry.second.last > entry.second.first;
    };
    if (cores_.size() < counter().uids.size() || !std::ranges::all_of(cores_, is_measured))
      return State::kTooLittle;
    return expectation_.range.Has(Rate()) ? State::kMet : State::kBroken;
  }

  std::map<Uid, Core> cores_;
};

}  // namespace

std::unique_ptr<Check> MakeValueCheck(const Expectation& expectation, const Scope& scope) {
  if (expectation.kind == Expectation::Kind::kTotal)
    return std::make_unique<TotalCheck>(expectation, scope);
  if (expectation.kind == Expectation::Kind::kLevel)
    return std::make_unique<LevelCheck>(expectation, scope);
  return std::make_unique<RateCheck>(expectation, scope);
}

}  // namespace pipecheck::conformance::scenario
