#include "conformance/decoder/generated_case.h"

#include <algorithm>
#include <array>
#include <utility>

#include "conformance/decoder/generated_traces.h"
#include "conformance/monitor/findings.h"
#include "conformance/rules/rules.h"
#include "conformance/rules/tolerances.h"
#include "pipecheck/wire/packet_type.h"

namespace pipecheck::conformance {

namespace {

using namespace rules;

// A value of TraceTable that asks more of a decoder than the packets' own rules do.
struct Variation {
  std::string_view dimension;
  std::string_view value;
  const Rule* rule;
};

// The SHOULD rules are first: a fault that needs one of those is only a warning.
constexpr std::array kVariations{Variation{"company", "other", &kDecoderSessions},
                                 Variation{"metadata", "repeated", &kDecoderSessions},
                                 Variation{"timeline-header", "numbered", &kDecoderTimelineHeader},
                                 Variation{"declarations", "own", &kDecoderDeclarations},
                                 Variation{"timeline-directory", "short", &kDecoderShortDirectory},
                                 Variation{"thread-ids", "8", &kDecoderThreadIdSize},
                                 Variation{"timeline", "redeclared", &kDecoderThreadIdSize},
                                 Variation{"metadata", "reordered", &kDecoderOffsets},
                                 Variation{"layout", "shuffled", &kDecoderOffsets},
                                 Variation{"order", "big", &kDecoderBigEndian}};

class GeneratedCase {
 public:
  GeneratedCase(const Golden& golden, DecoderSetup setup)
      : golden_(golden), setup_(std::move(setup)) {}

  reports::Outcome Run() {
    const TimePoint start = SystemClock().Now();
    for (Recipe& recipe : RecipesOf(golden_)) {
      total_.episodes.push_back({recipe.row.Words()});
      while (!over_ && !Passes(recipe)) continue;
    }
    total_.seconds = std::chrono::duration<double>(SystemClock().Now() - start).count();
    return std::move(total_);
  }

 private:
  reports::Outcome Try(const std::vector<Bytes>& packets, const Row& row,
                       const Rule* variation = nullptr) {
    const Golden one{.id = golden_.id,
                     .decoder_rule = variation != nullptr ? std::string(variation->id) : "",
                     .files = {FileOf(packets, row)}};
    return RunDecoderCase(one, setup_);
  }

  bool Fails(const std::vector<Bytes>& packets, const Row& row) {
    return SystemClock().Now() < give_up_ && !Try(packets, row).findings.empty();
  }

  // A variation that has failed is left out from then on, so that it hides nothing.
  bool Passes(Recipe& recipe) {
    for (const Variation* variation : failed_) {
      if (recipe.row.Is(variation->dimension, variation->value))
        recipe.row.Forgo(variation->dimension);
    }
    reports::Outcome outcome = Try(PacketsOf(recipe), recipe.row);
    total_.error = outcome.error;
    over_ = !outcome.error.empty();
    if (!outcome.findings.empty()) {
      Report(recipe, std::move(outcome));
      return false;
    }
    total_.exercised.merge(outcome.exercised);
    total_.episodes.back().played = recipe.row.Words();
    return true;
  }

  // Other dice go with another row, so a few seeds are tried for each.
  void Simplify(Recipe& recipe) {
    constexpr int kSeeds = 3;
    for (const Variation& variation : kVariations) {
      Recipe plainer = recipe;
      plainer.row.Set(variation.dimension, 0);
      for (int tries = 0; tries < kSeeds && recipe.row.Is(variation.dimension, variation.value);
           ++tries) {
        if (Fails(PacketsOf(plainer), plainer.row)) recipe = plainer;
        ++plainer.seed;
      }
    }
  }

  // What says how to read the others stays, unless all after it goes too.
  void Shorten(std::vector<Bytes>& packets, const Row& row) {
    const auto can_go = [](const Bytes& packet) {
      return std::ranges::none_of(
          std::array{ByteOrder::kLittle, ByteOrder::kBig}, [&](ByteOrder order) {
            const auto word = Load<std::uint32_t>(packet.data(), order);
            constexpr std::uint32_t kStreamId = 7;
            return PacketType{word} == PacketType::kMetadata ||
                   PacketType{word & ~kStreamId} == PacketType::kTimelineDirectory;
          });
    };
    for (std::size_t run = packets.size() / 2; run > 0; run /= 2) {
      for (std::size_t end = packets.size(); end > run && SystemClock().Now() < give_up_;
           end -= run) {
        std::vector<Bytes> shorter = packets;
        const auto last = shorter.begin() + static_cast<std::ptrdiff_t>(end);
        const auto first = last - static_cast<std::ptrdiff_t>(run);
        shorter.erase(end == packets.size() ? first : std::remove_if(first, last, can_go), last);
        if (shorter.size() < packets.size() && Fails(shorter, row)) packets = std::move(shorter);
      }
    }
  }

  // A decoder that fails a plain session may have failed the earlier ones for the same reason.
  void WithdrawVariations(const std::string& plain_rule) {
    for (const reports::Finding& finding : std::exchange(total_.findings, {})) {
      total_.exercised.erase(finding.rule);
      total_.skipped[finding.rule] = StoppedBy(plain_rule);
    }
    total_.skipped.erase(plain_rule);
    total_.conversation.clear();
  }

  void Report(Recipe recipe, reports::Outcome outcome) {
    // Each try of a decoder that hangs takes its whole time.
    const bool hangs = outcome.findings.front().symptom == reports::Symptom::kSilence;
    give_up_ = hangs ? TimePoint{} : TimePoint::max();
    Simplify(recipe);
    give_up_ = hangs ? TimePoint{} : SystemClock().Now() + tolerance::kShrinking.usual;
    std::vector<Bytes> packets = PacketsOf(recipe);
    Shorten(packets, recipe.row);
    const auto* const variation = std::ranges::find_if(kVariations, [&](const Variation& each) {
      return recipe.row.Is(each.dimension, each.value);
    });
    over_ = hangs || variation == kVariations.end();
    if (!over_) failed_.push_back(variation);
    if (!hangs) {
      reports::Outcome shrunk = Try(packets, recipe.row, over_ ? nullptr : variation->rule);
      if (!shrunk.findings.empty()) outcome = std::move(shrunk);
    }
    if (over_ && !hangs) WithdrawVariations(outcome.findings.front().rule);
    const auto connection = static_cast<std::uint32_t>(total_.conversation.size());
    for (reports::Finding& finding : outcome.findings) {
      if (!finding.place) finding.place = reports::Place{};
      finding.place->connection = connection;
      total_.exercised.insert(finding.rule);
      total_.findings.push_back(std::move(finding));
    }
    total_.conversation.push_back(std::move(outcome.conversation.front()));
    total_.conversation.back().connection = connection;
    total_.stderr_tail += outcome.stderr_tail;
  }

  const Golden& golden_;
  DecoderSetup setup_;
  reports::Outcome total_{.case_id = golden_.id};
  std::vector<const Variation*> failed_;
  TimePoint give_up_{};
  bool over_ = false;
};

}  // namespace

reports::Outcome RunGeneratedCase(const Golden& golden, const DecoderSetup& setup) {
  return GeneratedCase(golden, setup).Run();
}

}  // namespace pipecheck::conformance
