#include "reports/html/view.h"

#include <map>
#include <sstream>
#include <stdexcept>

#include "reference/trace/text.h"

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
