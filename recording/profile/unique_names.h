// Tells apart things that have the same name.
#pragma once

#include <cstddef>
#include <map>
#include <string>

namespace pipecheck::recording {

// The second "relu" becomes "relu #2".
class UniqueNames {
 public:
  std::string Take(const std::string& wanted) {
    std::string name = wanted;
    while (!uses_.try_emplace(name, 1).second)
      name = wanted + " #" + std::to_string(++uses_[wanted]);
    return name;
  }

 private:
  std::map<std::string, std::size_t> uses_;
};

}  // namespace pipecheck::recording
