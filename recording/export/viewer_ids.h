// The ids of processes and threads in a viewer, which keeps them in signed 32-bit numbers. A named
// track and a lane are threads there too.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "recording/profile/profile.h"

namespace pipecheck::recording {

class ViewerIds {
 public:
  // It is told the name of each thread id that was made up.
  using Namer = std::function<void(std::uint32_t pid, std::uint32_t tid, std::string_view name)>;

  explicit ViewerIds(Namer namer) : namer_(std::move(namer)) {}

  // Its pid, unless that is too large or another trace has it.
  std::uint32_t ProcessOf(const Session& session);
  std::uint32_t ThreadOf(std::uint32_t pid, std::uint64_t thread);
  std::uint32_t TrackOf(std::uint32_t pid, std::string_view name);
  // Takes the first lane that is free from `start` on. Nothing if there are too many.
  std::optional<std::uint32_t> LaneBeside(std::uint32_t pid, std::uint32_t tid, std::uint64_t start,
                                          std::uint64_t end);

 private:
  struct Lane {
    std::uint32_t tid = 0;
    std::uint64_t free_from = 0;
  };

  std::uint32_t MakeUp(std::uint32_t pid, std::string name);

  Namer namer_;
  std::vector<std::uint32_t> pids_;              // By session.
  std::map<std::uint32_t, std::size_t> traces_;  // By pid, the first that has it.
  std::map<std::pair<std::size_t, std::uint32_t>, std::uint32_t> other_pids_;
  std::vector<std::string> names_;  // Of the threads that were made up.
  std::map<std::pair<std::uint32_t, std::uint64_t>, std::uint32_t> threads_;
  std::map<std::uint32_t, std::map<std::string, std::uint32_t, std::less<>>> tracks_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<Lane>> lanes_;
};

}  // namespace pipecheck::recording
