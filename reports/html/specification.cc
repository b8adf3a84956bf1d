#include "reports/html/specification.h"

#include <cctype>
#include <map>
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
  std::string anchor;
  std::string title;
  std::string body{};
};

// The id that GitHub gives to a heading, and that links to it therefore use. It numbers repeats.
std::string NewAnchor(std::string_view title, std::map<std::string, int>& uses) {
  std::string anchor(kAnchorPrefix);
  bool in_tag = false;
  for (const unsigned char c : title) {
    if (c == '<' || c == '>') in_tag = c == '<';
    if (in_tag) continue;
    if (std::isalnum(c) != 0) anchor += static_cast<char>(std::tolower(c));
    if (c == ' ' || c == '-') anchor += '-';
  }
  const int earlier = uses[anchor]++;
  return earlier == 0 ? anchor : fmt::format("{}-{}", anchor, earlier);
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
  std::map<std::string, int> uses;
  std::istringstream in{std::string(kSpecification)};
  for (std::string line; std::getline(in, line);) {
    if (line.starts_with("<h1>") || line.starts_with("<h2>")) {
      const std::string title = TitleIn(line);
      chapters.push_back({NewAnchor(title, uses), title});
    } else if (line.starts_with("<h3>")) {
      const std::string title = TitleIn(line);
      chapters.back().body += fmt::format("<h4 id=\"{}\">{}</h4>\n", NewAnchor(title, uses), title);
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
  for (const auto& [anchor, title, body] : kChapters)
    list.push_back(Object({{"anchor", anchor}, {"title", title}, {"body", body}}));
  return list;
}

std::string SpecificationAnchor(const std::string& rule_id) {
  const std::string link = SpecificationLink(rule_id);
  return std::string(kAnchorPrefix) + link.substr(link.rfind('#') + 1);
}

}  // namespace pipecheck::reports::html
