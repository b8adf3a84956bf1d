// Counts the packets, or an adapter's lines, that fit an expectation. Silence is a count of none.

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "conformance/scenario/check.h"
#include "conformance/scenario/packet_pattern.h"
#include "reference/trace/record_json.h"

namespace pipecheck::conformance::scenario {
namespace {

std::string Excerpt(const std::string& json) {
  constexpr std::size_t kShown = 300;
  return json.substr(0, kShown) + (json.size() > kShown ? "..." : "");
}

class PacketCheck final : public Check {
 public:
  PacketCheck(const Expectation& expectation, const Scope& scope) : Check(expectation, scope) {
    for (const CounterName& name : expectation.counters) trails_.emplace_back(name);
  }

  std::string WhyUntestable() const override {
    // A directory may be what brings the counter.
    if (expectation_.packet == TypeName(CounterDirectory{})) return "";
    for (std::size_t i = 0; i < trails_.size(); ++i) {
      std::string why = WhyUnknown(expectation_.counters[i], trails_[i]);
      if (!why.empty()) return why;
    }
    return "";
  }

  Breach Explain() const override {
    const bool too_many = expectation_.range.IsAbove(static_cast<double>(count_));
    Breach breach{Expected(), count_ == 0 ? "None came." : fmt::format("{} came.", count_)};
    breach.symptom = too_many ? Symptom::kBytes : Symptom::kSilence;
    const Seen* const shown = too_many ? surplus_ : misfit_;
    if (shown != nullptr) {
      breach.actual += fmt::format(
          " {} {}", too_many ? "One too many was" : "The last that did not fit was",
          Excerpt(of_lines_ ? shown->line()->dump() : trace::ToJsonLine({*shown->packet()})));
      if (!of_lines_) breach.place = shown->place;
    }
    if (!too_many && came_earlier_)
      breach.hint = "One came before the last step. To count it, add since: connection.";
    return breach;
  }

 private:
  std::string Expected() const {
    std::string what = of_lines_                     ? "line from the adapter"
                       : expectation_.packet.empty() ? "packet"
                                                     : expectation_.packet + " packet";
    const Range& range = expectation_.range;
    const bool is_silence = expectation_.kind == Expectation::Kind::kSilence;
    if (range.max.value_or(range.min.value_or(1)) != 1 && !is_silence)
      what.insert(of_lines_ ? what.find(' ') : what.size(), "s");
    std::vector<std::string> parts(expectation_.counters.size());
    std::ranges::transform(expectation_.counters, parts.begin(), TextOf);
    if (expectation_.fields) parts.push_back(JsonOf(*expectation_.fields).dump());
    return fmt::format("{} {}{}{}", is_silence ? "no" : RangeText(range), what,
                       parts.empty() ? "" : " with ", fmt::join(parts, " and "));
  }

  bool IsOfItsType(const Seen& seen) const {
    if (of_lines_) return seen.line() != nullptr;
    return IsProgramsPacket(seen) &&
           (expectation_.packet.empty() || expectation_.packet == TypeName(*seen.packet()));
  }

  // Any core of any of its counters breaks a silence.
  bool HasCounters(const Seen& seen) const {
    if (trails_.empty()) return true;
    std::vector<Uid> uids = UidsIn(*seen.packet());
    std::ranges::sort(uids);
    const auto is_in = [&](Uid uid) { return std::ranges::binary_search(uids, uid); };
    if (expectation_.kind == Expectation::Kind::kSilence) {
      return std::ranges::any_of(trails_, [&](const CounterTrail& trail) {
        return std::ranges::any_of(trail.On(seen.place.connection).uids, is_in);
      });
    }
    return std::ranges::all_of(trails_, [&](const CounterTrail& trail) {
      const std::vector<Uid>& wanted = trail.On(seen.place.connection).uids;
      return !wanted.empty() && std::ranges::all_of(wanted, is_in);
    });
  }

  bool Matches(const Seen& seen) const {
    if (of_lines_) return Fits(*seen.line(), *expectation_.fields);
    return HasCounters(seen) &&
           (!expectation_.fields ||
            Fits(nlohmann::json::parse(trace::ToJsonLine({*seen.packet()})), *expectation_.fields));
  }

  void Take(const Seen& seen, std::size_t position) override {
    constexpr std::size_t kLookedBack = 200;
    for (CounterTrail& trail : trails_) trail.Follow(seen);
    if (position + kLookedBack < scope_.from || !IsOfItsType(seen)) return;
    const bool matches = Matches(seen);
    if (position < scope_.from) {
      came_earlier_ = came_earlier_ || matches;
    } else if (!matches) {
      misfit_ = &seen;
    } else {
      ++count_;
      if (surplus_ == nullptr && Judge() == State::kBroken) surplus_ = &seen;
    }
  }

  State Judge() override { return JudgeAmount(static_cast<double>(count_)); }

  bool of_lines_ = expectation_.kind == Expectation::Kind::kLine;
  std::vector<CounterTrail> trails_;
  std::uint64_t count_ = 0;
  const Seen* misfit_ = nullptr;
  const Seen* surplus_ = nullptr;
  bool came_earlier_ = false;
};

}  // namespace

std::unique_ptr<Check> MakePacketCheck(const Expectation& expectation, const Scope& scope) {
  return std::make_unique<PacketCheck>(expectation, scope);
}

}  // namespace pipecheck::conformance::scenario
