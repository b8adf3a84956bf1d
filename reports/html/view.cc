#include "reports/html/view.h"

#include <map>
#include <sstream>
#include <stdexcept>

#include "reference/trace/text.h"
#include "reports/features.h"

namespace pipecheck::reports::html {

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
  if (feature == nullptr)
    return Object({{"word", false}, {"feature_tone", false}, {"details", false}});
  const bool bad = feature->status == FeatureStatus::kFails || feature->BreaksAClaim();
  return Object({{"word", std::string(NameOf(feature->status)) +
                              (feature->BreaksAClaim() ? ", but claimed" : "")},
                 {"feature_tone", bad                                           ? "fail"
                                  : feature->status == FeatureStatus::kConforms ? "pass"
                                                                                : "skip"},
                 {"details", Text(DetailsOf(*feature))}});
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
