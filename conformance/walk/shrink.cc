#include "conformance/walk/shrink.h"

#include <algorithm>
#include <utility>

#include "pipecheck/wire/packet_type.h"

namespace pipecheck::conformance {
namespace {

// Each is smaller than the walk.
class Candidates {
 public:
  explicit Candidates(const Walk& walk) : walk_(walk) {}

  // The boldest come first. A walk usually fails for what it did last.
  void AddShorter() {
    constexpr std::size_t kMostParts = 16;
    const std::size_t count = walk_.steps.size();
    for (std::size_t last = 0; last < count; last += 1 + last / 2) Without(0, count - last);
    for (std::size_t run = count / 2; run > 0 && run * kMostParts >= count / 2; run /= 2) {
      for (std::size_t from = 0; from < count; from += run) Without(from, from + run);
    }
  }

  void AddSimpler(std::size_t index) {
    const auto* const original = walk_.steps[index].As<SendStep>();
    if (original == nullptr) return;
    const auto with = [&](const std::function<void(SendStep&)>& change) {
      Walk simpler = walk_;
      change(simpler.steps[index].send());
      Add(std::move(simpler));
    };
    with([](SendStep& step) {
      step.cuts.clear();
      step.pause = {};
    });
    for (const std::size_t cut : original->cuts) with([&](SendStep& step) { step.cuts = {cut}; });
    with([](SendStep& step) { step.joined = false; });

    constexpr std::size_t kShortEnough = kHeaderSize + 16;
    if (walk_.steps[index].handshake || original->bytes.size() <= kShortEnough) return;
    const std::size_t body = original->bytes.size() - kHeaderSize;
    if (Load<std::uint32_t>(&original->bytes[4], walk_.order) != body) return;
    for (const std::size_t rest : {std::size_t{8}, body / 4 * 2}) {
      Bytes shorter = original->bytes;
      shorter.resize(kHeaderSize + rest + body % 2);
      Store(&shorter[4], static_cast<std::uint32_t>(rest + body % 2), walk_.order);
      with([&](SendStep& step) { step.Replace(shorter); });
    }
  }

  std::vector<Walk> all;

 private:
  void Add(Walk candidate) {
    if (candidate != walk_ && std::ranges::count(all, candidate) == 0)
      all.push_back(std::move(candidate));
  }

  void Without(std::size_t from, std::size_t to) {
    Walk shorter = KeepSteps(
        walk_, [&](std::size_t i) { return (i < from || i >= to) && !walk_.steps[i].handshake; });
    shorter.cut_short = {};
    if (shorter.steps.size() < walk_.steps.size()) Add(std::move(shorter));
  }

  const Walk& walk_;
};

Walk Reduce(Walk walk, const FirstFailing& first_failing, bool simplify) {
  for (;;) {
    Candidates candidates(walk);
    candidates.AddShorter();
    for (std::size_t i = 0; simplify && i < walk.steps.size(); ++i) candidates.AddSimpler(i);
    const std::optional<std::size_t> found = first_failing(candidates.all);
    if (!found) return walk;
    walk = candidates.all.at(*found);
  }
}

}  // namespace

Walk DropSteps(Walk walk, const FirstFailing& first_failing) {
  return Reduce(std::move(walk), first_failing, false);
}

Walk Shrink(Walk walk, const FirstFailing& first_failing) {
  return Reduce(std::move(walk), first_failing, true);
}

}  // namespace pipecheck::conformance
