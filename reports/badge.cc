#include "reports/badge.h"

#include <algorithm>
#include <sstream>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <pugixml.hpp>

#include "reports/wording.h"

namespace pipecheck::reports {
namespace {

constexpr int kBadgeHeight = 20;

// Gives where it ends. The text is stretched to its box, whatever the font.
int AddField(pugi::xml_node svg, int left, const std::string& words, const char* colour) {
  constexpr int kMargin = 7;
  const int length = static_cast<int>(words.size()) * 6;
  pugi::xml_node box = svg.append_child("rect");
  box.append_attribute("x") = left;
  box.append_attribute("width") = length + 2 * kMargin;
  box.append_attribute("height") = kBadgeHeight;
  box.append_attribute("fill") = colour;
  pugi::xml_node text = svg.append_child("text");
  text.append_attribute("x") = left + kMargin;
  text.append_attribute("y") = 14;
  text.append_attribute("textLength") = length;
  text.append_attribute("lengthAdjust") = "spacingAndGlyphs";
  text.append_attribute("fill") = "#fff";
  text.text() = words.c_str();
  return left + length + 2 * kMargin;
}

}  // namespace

std::string RenderBadge(const Verdict& verdict) {
  std::vector<std::string> names;
  for (const FeatureVerdict& feature : verdict.features) {
    if (feature.status == FeatureStatus::kConforms) names.push_back(TitleOf(feature, verdict));
  }
  const bool fails =
      std::ranges::count(verdict.features, FeatureStatus::kFails, &FeatureVerdict::status) != 0 ||
      verdict.conclusion() != Conclusion::kPassed;
  const std::string words =
      names.empty() ? "no feature certified" : fmt::to_string(fmt::join(names, ", "));

  pugi::xml_document document;
  pugi::xml_node svg = document.append_child("svg");
  svg.append_attribute("xmlns") = "http://www.w3.org/2000/svg";
  svg.append_attribute("role") = "img";
  svg.append_attribute("font-family") = "Verdana, DejaVu Sans, sans-serif";
  svg.append_attribute("font-size") = 11;
  svg.append_child("title").text() = ("pipecheck: " + words).c_str();
  const int label = AddField(svg, 0, "pipecheck", "#444");
  const char* const colour = names.empty() ? "#6a737d" : fails ? "#9a6700" : "#17733b";
  svg.append_attribute("width") = AddField(svg, label, words, colour);
  svg.append_attribute("height") = kBadgeHeight;
  std::ostringstream out;
  document.save(out, "  ");
  return out.str();
}

}  // namespace pipecheck::reports
