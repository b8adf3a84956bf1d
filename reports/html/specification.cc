#include "reports/html/specification.h"

#include <cctype>
#include <sstream>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "reports/wording.h"

namespace pipecheck::reports::html {
namespace {

// As cmark-gfm writes it: each heading is a line of its own, and has no id.
constexpr std::string_view kSpecification =
#include "specification.inc"
    ;

// It keeps the specification's ids apart from the rest of the page's.
constexpr std::string_view kAnchorPrefix = "spec-";

struct Chapter {
  std::string title;
  std::string body{};
};

// The id that GitHub gives to a heading, and that links to it therefore use.
std::string AnchorOf(std::string_view title) {
  std::string anchor(kAnchorPrefix);
  bool in_tag = false;
  for (const unsigned char c : title) {
    if (c == '<' || c == '>') in_tag = c == '<';
    if (in_tag) continue;
    if (std::isalnum(c) != 0) anchor += static_cast<char>(std::tolower(c));
    if (c == ' ' || c == '-') anchor += '-';
  }
  return anchor;
}

std::string WithPrefixedLinks(std::string line) {
  constexpr std::string_view kLink = "<a href=\"#";
  for (auto at = line.find(kLink); at != std::string::npos; at = line.find(kLink, at + 1))
    line.insert(at + kLink.size(), kAnchorPrefix);
  return line;
}

std::string TitleIn(const std::string& heading) {
  const std::size_t start = heading.find('>') + 1;
  return heading.substr(start, heading.rfind('<') - start);
}

std::vector<Chapter> Chapters() {
  std::vector<Chapter> chapters;
  std::istringstream in{std::string(kSpecification)};
  for (std::string line; std::getline(in, line);) {
    if (line.starts_with("<h1>") || line.starts_with("<h2>")) {
      chapters.push_back({TitleIn(line)});
    } else if (line.starts_with("<h3>")) {
      const std::string title = TitleIn(line);
      chapters.back().body += fmt::format("<h4 id=\"{}\">{}</h4>\n", AnchorOf(title), title);
    } else {
      chapters.back().body += WithPrefixedLinks(line) + "\n";
    }
  }
  return chapters;
}

}  // namespace

View SpecificationView() {
  static const std::vector<Chapter> kChapters = Chapters();
  View list = List();
  for (const auto& [title, body] : kChapters)
    list.push_back(Object({{"anchor", AnchorOf(title)}, {"title", title}, {"body", body}}));
  return list;
}

std::string SpecificationAnchor(const std::string& rule_id) {
  const std::string link = SpecificationLink(rule_id);
  return std::string(kAnchorPrefix) + link.substr(link.rfind('#') + 1);
}

}  // namespace pipecheck::reports::html
