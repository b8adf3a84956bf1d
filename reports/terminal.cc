#include "reports/terminal.h"

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include <fmt/color.h>
#include <fmt/format.h>

#include "reference/trace/text.h"
#include "reports/verdict/scenarios.h"
#include "reports/wording.h"

namespace pipecheck::reports {
namespace {

using Colour = fmt::terminal_color;
using trace::Printable;

constexpr std::size_t kListWidth = 92;

// Joins the items with commas, in lines that fit a terminal.
std::vector<std::string> WrapList(const std::vector<std::string>& items) {
  std::vector<std::string> lines;
  for (const std::string& item : items) {
    if (!lines.empty()) lines.back() += ",";
    if (lines.empty() || lines.back().size() + item.size() > kListWidth) {
      lines.push_back(item);
    } else {
      lines.back() += " " + item;
    }
  }
  return lines;
}

std::string Painted(const std::string& text, Colour colour, bool wanted) {
  return wanted ? fmt::format(fmt::fg(colour) | fmt::emphasis::bold, "{}", text) : text;
}

class Page {
 public:
  Page(const Report& report, const Verdict& verdict, bool colour)
      : report_(report), verdict_(verdict), colour_(colour) {}

  std::string Render() {
    for (const std::string& note : NotesOf(report_)) Entry("NOTE", Colour::blue, note, {});
    if (const auto figures = MeasurementsOf(report_); !figures.empty()) {
      Entry("NOTE", Colour::blue, "Measurements, which don't affect the verdict:", figures);
    }
    // After an error, that error is the one reason for what was skipped.
    if (std::all_of(report_.outcomes.begin(), report_.outcomes.end(),
                    [](const Outcome& outcome) { return outcome.error.empty(); })) {
      Skips();
    }
    Broken(Status::kKnown, "KNOWN", Colour::magenta);
    Broken(Status::kWarn, "WARN", Colour::yellow);
    Broken(Status::kFail, "FAIL", Colour::red);
    for (const KnownFailure& known : verdict_.now_passing) {
      Entry("FIXED", Colour::red, Printable(known.rule), {ExplainNowPassing(known)});
    }
    Errors();
    return text_ + RenderLastLines(report_, verdict_, colour_);
  }

 private:
  std::string Paint(const std::string& text, Colour colour) const {
    return Painted(text, colour, colour_);
  }

  void Entry(std::string_view label, Colour colour, const std::string& title,
             const std::vector<std::string>& lines) {
    text_ += fmt::format("{} {}\n", Paint(fmt::format("{:5}", label), colour), title);
    for (const std::string& line : lines) text_ += "      " + line + "\n";
    text_ += "\n";
  }

  void Skips() {
    std::map<std::string, std::vector<std::string>> by_reason;
    for (const RuleVerdict& rule : verdict_.rules) {
      // A scenario that ran has a line of its own.
      if (rule.status == Status::kSkip &&
          !(IsScenarioRule(rule.rule->id) && rule.skip.cause != Cause::kNotChosen))
        by_reason[WordsOf(rule.skip)].push_back(Printable(rule.rule->id));
    }
    for (const auto& [reason, ids] : by_reason) {
      const char* const plural = ids.size() == 1 ? "" : "s";
      Entry("SKIP", Colour::cyan,
            fmt::format("{} rule{}: {}", ids.size(), plural, Printable(reason)), WrapList(ids));
    }
  }

  void Broken(Status status, std::string_view label, Colour colour) {
    for (const RuleVerdict& rule : verdict_.rules) {
      if (rule.status != status) continue;
      const RuleInfo& info = *rule.rule;
      Entry(label, colour,
            Printable(fmt::format("{} ({})   {}", info.id, NameOf(info.level), info.text)),
            Explain(rule));
    }
  }

  void Errors() {
    for (const Obstacle& obstacle : verdict_.obstacles) {
      Entry("ERROR", Colour::red, Printable(Describe(obstacle)),
            StderrAndRepeat(obstacle.outcome != nullptr ? *obstacle.outcome : Outcome{}));
    }
  }

  const Report& report_;
  const Verdict& verdict_;
  bool colour_;
  std::string text_;
};

std::string RenderFeatures(const Verdict& verdict, bool colour) {
  // Neighbours that are untested for the same reason share a line.
  std::vector<std::pair<std::string, const FeatureVerdict*>> lines;
  std::size_t width = 0;
  for (const FeatureVerdict& feature : verdict.features) {
    const FeatureVerdict* const last = lines.empty() ? nullptr : lines.back().second;
    if (last != nullptr && feature.status == FeatureStatus::kUntested &&
        ReasonOf(*last) == ReasonOf(feature) && !feature.claimed && !last->claimed) {
      lines.back().first += fmt::format(", {}", feature.feature->name);
    } else {
      lines.emplace_back(TitleOf(feature, verdict), &feature);
    }
    width = std::max(width, lines.back().first.size());
  }
  std::string text;
  for (const auto& [title, feature] : lines) {
    constexpr std::array kColours{Colour::green, Colour::red, Colour::cyan, Colour::cyan};
    const std::string details = DetailsOf(*feature);
    text += fmt::format(
        "{:{}}  {}{}{}\n", title, width,
        Painted(std::string(NameOf(feature->status)),
                kColours.at(static_cast<std::size_t>(feature->status)), colour),
        feature->BreaksAClaim() ? Painted(", but it is claimed", Colour::red, colour) : "",
        details.empty() ? "" : ": " + details);
  }
  return text;
}

std::string RenderScenarios(const Verdict& verdict, bool colour) {
  constexpr std::size_t kHashShown = 12;
  std::size_t width = 0;
  for (const ScenarioVerdict& each : verdict.scenarios)
    width = std::max(width, each.info->id.size());
  std::string text;
  for (const ScenarioVerdict& each : verdict.scenarios) {
    const Colour tone = each.status == Status::kPass   ? Colour::green
                        : each.status == Status::kSkip ? Colour::cyan
                                                       : Colour::red;
    text += fmt::format("{:{}}  {}: {} [SHA-256 {}]\n", Printable(each.info->id), width,
                        Painted(std::string(StatusOf(each)), tone, colour), DetailsOf(each),
                        Printable(each.info->sha256.substr(0, kHashShown)));
  }
  return text;
}

}  // namespace

std::string RenderLastLines(const Report& report, const Verdict& verdict, bool colour) {
  const Conclusion conclusion = verdict.conclusion();
  std::string text = conclusion != Conclusion::kNoVerdict ? RenderFeatures(verdict, colour) : "";
  text += RenderScenarios(verdict, colour);
  for (const std::string& caveat : CaveatsOf(report, verdict)) text += caveat + "\n";
  const Colour tone = conclusion != Conclusion::kPassed              ? Colour::red
                      : verdict.standing < Standing::kNoFailureFound ? Colour::yellow
                                                                     : Colour::green;
  return text + Painted(Summary(report, verdict), tone, colour) + "\n";
}

std::string RenderTerminal(const Report& report, const Verdict& verdict, bool colour) {
  return Page(report, verdict, colour).Render();
}

}  // namespace pipecheck::reports
