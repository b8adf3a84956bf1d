// One line from pipecheck, and the answer to it.
#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include <nlohmann/json.hpp>

#include "pipecheck/c/adapter.h"

// NOLINTNEXTLINE(readability-identifier-naming): it is C's name.
struct pipecheck_request {
  // Each gives a default if the field is absent, and throws std::runtime_error if it is wrong.
  const char* Text(const std::string& key) const;
  // A JSON number or a decimal string.
  std::uint64_t Number(const std::string& key,
                       std::uint64_t most = std::numeric_limits<std::uint64_t>::max()) const;
  // Whether it is the second of the two.
  bool Chooses(const std::string& key, const std::string& first, const std::string& second) const;

  void Refuse(const char* reason);

  nlohmann::json fields = nlohmann::json::object();
  nlohmann::json answer = {{"ok", true}};
};
