// Where the traces that make a program fail are saved. It is made only when there is one.
#pragma once

#include <functional>
#include <ostream>
#include <string>

namespace pipecheck::cli {

struct FindingsFolder {
  // Throws std::runtime_error if nothing could be saved there.
  void Check() const;
  // Gives the file's path. An earlier run's trace is never replaced.
  std::string Save(const std::string& rule, const std::string& extension,
                   const std::function<void(std::ostream&)>& write) const;

  std::string path = "pipecheck-findings";
};

}  // namespace pipecheck::cli
