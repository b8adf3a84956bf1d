#include "reports/html/view.h"

#include <algorithm>
#include <map>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>

#include "reference/trace/text.h"
#include "reports/wording.h"

namespace pipecheck::reports::html {
namespace {

View ExplainAllBinding(const Feature* feature) {
  if (feature == nullptr || !feature->all_binding) return false;
  return fmt::format("A warning is enough to fail {}, because all its rules are SHOULD rules.",
                     feature->name);
}

}  // namespace

View Object(std::initializer_list<std::pair<const char*, View>> fields) {
  View object;
  for (const auto& [name, value] : fields) object.set(name, value);
  return object;
}

View Text(std::string_view bytes) {
  if (bytes.empty()) return false;
  return trace::Printable(bytes);
}

View Lines(std::string_view bytes) {
  std::istringstream in{std::string(bytes)};
  std::string text;
  for (std::string line; std::getline(in, line);) {
    if (line.ends_with('\r')) line.pop_back();
    text += (text.empty() ? "" : "\n") + trace::Printable(line);
  }
  if (text.empty()) return false;
  return text;
}

View FeatureView(const FeatureVerdict* feature) {
  if (feature == nullptr) {
    return Object(
        {{"word", false}, {"feature_tone", false}, {"details", false}, {"explanation", false}});
  }
  const bool fails = feature->status == FeatureStatus::kFails;
  const bool bad = fails || feature->BreaksAClaim();
  return Object({{"word", std::string(NameOf(feature->status)) +
                              (feature->BreaksAClaim() ? ", but claimed" : "")},
                 {"feature_tone", bad                                           ? "fail"
                                  : feature->status == FeatureStatus::kConforms ? "pass"
                                                                                : "skip"},
                 {"details", Text(DetailsOf(*feature))},
                 {"explanation", fails ? ExplainAllBinding(feature->feature) : false}});
}

View FeatureName(const RuleInfo& rule) {
  const Feature* const feature = FeatureOf(rule.id);
  return Text(feature != nullptr ? feature->name : "");
}

View WhyAWarningFails(const RuleVerdict& rule) {
  return rule.status == Status::kWarn ? ExplainAllBinding(FeatureOf(rule.rule->id)) : false;
}

std::string FilterStatuses(const RuleVerdict& rule, const Verdict& verdict) {
  const std::string& id = rule.rule->id;
  std::string statuses(NameOf(rule.status));
  if (rule.status == Status::kFail) statuses += " fails";
  if (rule.skip) statuses += " untested";
  const auto feature = std::ranges::find(verdict.features, FeatureOf(id), &FeatureVerdict::feature);
  if (feature == verdict.features.end()) return statuses;
  if (std::ranges::count(feature->failures, id) + std::ranges::count(feature->known, id) > 0)
    statuses += " fails";
  if (feature->status == FeatureStatus::kConforms) statuses += " conforms";
  if (feature->status == FeatureStatus::kAbsent) statuses += " absent";
  return statuses;
}

std::string RenderAsset(const std::string& name, View view) {
  static const std::map<std::string, std::string> kAssets = {
#include "assets.inc"
  };
  for (const auto& asset : kAssets) {
    view.set("assets/" + asset.first,
             kainjow::mustache::partial([&asset] { return asset.second; }));
  }
  kainjow::mustache::mustache page(kAssets.at(name));
  std::string text = page.render(view);
  if (!page.is_valid()) throw std::logic_error(name + ": " + page.error_message());
  return text;
}

}  // namespace pipecheck::reports::html
