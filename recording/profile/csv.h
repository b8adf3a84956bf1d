// Text in a CSV file.
#pragma once

#include <string>
#include <string_view>

#include "reference/trace/text.h"

namespace pipecheck::recording {

// Quoted as in RFC 4180. A spreadsheet takes what follows an apostrophe as text, not as a formula.
inline std::string Cell(std::string_view text) {
  const bool formula = trace::Trim(text).find_first_of("=+-@") == 0;
  if (!formula && text.find_first_of(",;\"") == std::string_view::npos) return std::string(text);
  std::string cell = formula ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

}  // namespace pipecheck::recording
