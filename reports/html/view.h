// The data that the templates of assets/ are filled with.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include <kainjow/mustache.hpp>

#include "reports/verdict/verdict.h"

namespace pipecheck::reports::html {

using View = kainjow::mustache::data;

View Object(std::initializer_list<std::pair<const char*, View>> fields);
inline View List() { return View::type::list; }

// Any bytes, made printable. Empty text is false, so that a section can test for it.
View Text(std::string_view bytes);
// The same, but it keeps the ends of lines.
View Lines(std::string_view bytes);

// A feature's status in words, with its tone, details and explanation. All are false for null.
View FeatureView(const FeatureVerdict* feature);

// The name of the rule's feature, or false.
View FeatureName(const RuleInfo& rule);

// Why the rule fails its feature although it only drew a warning. False for any other rule.
View WhyAWarningFails(const RuleVerdict& rule);

// The statuses under which script.js finds the rule: its own, and what it means for its feature.
std::string FilterStatuses(const RuleVerdict& rule, const Verdict& verdict);

// Fills the asset `name`. Every asset can be included as a partial.
std::string RenderAsset(const std::string& name, View view);

}  // namespace pipecheck::reports::html
