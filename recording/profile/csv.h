// Text in a CSV file.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "reference/trace/text.h"

namespace pipecheck::recording {

// Quoted as in RFC 4180. A spreadsheet takes what follows an apostrophe as text, not as a formula.
inline std::string Cell(std::string_view text) {
  const std::string_view trimmed = trace::Trim(text);
  const char first = trimmed.empty() ? ' ' : trimmed.front();
  const bool formula = first == '=' || first == '+' || first == '-' || first == '@';
  const auto needs_quotes = [](char c) { return c == ',' || c == ';' || c == '"'; };
  if (!formula && std::none_of(text.begin(), text.end(), needs_quotes)) return std::string(text);
  std::string cell = formula ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

}  // namespace pipecheck::recording
