// The traces that summary, compare and export read, and the part of each that is wanted.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "recording/profile/excerpt.h"

namespace pipecheck::cli {

class ProfileInput {
 public:
  // Adds --from and --to.
  explicit ProfileInput(CLI::App& parser);
  ProfileInput(const ProfileInput&) = delete;
  ProfileInput& operator=(const ProfileInput&) = delete;

  // Throws if an option is wrong, or if standard input is among `paths` twice.
  void Check(const std::vector<std::string>& paths) const;

  struct Result {
    recording::ProfileTotals totals{};
    std::vector<std::string> notes{};  // Printable, on files that have nothing from a target.
  };
  // A host's file among them does no harm, so that PREFIX.* may be given. Throws if there is
  // nothing to read. `after_piece` may throw to end it.
  Result Read(const std::vector<std::string>& paths, recording::ProfileWriter& writer,
              std::optional<Side> sender = std::nullopt,
              const std::function<void()>& after_piece = {}) const;

 private:
  recording::Seconds part_;
};

}  // namespace pipecheck::cli
