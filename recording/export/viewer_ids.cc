#include "recording/export/viewer_ids.h"

#include <algorithm>

#include <fmt/format.h>

namespace pipecheck::recording {
namespace {

constexpr std::uint32_t kFirstMadeUp = 1U << 30;
constexpr std::size_t kMostLanes = 256;

}  // namespace

std::uint32_t ViewerIds::ProcessOf(const Session& session) {
  if (session.index < pids_.size()) return pids_[session.index];
  std::uint32_t pid = session.pid;
  if (pid >= kFirstMadeUp || traces_.emplace(pid, session.trace).first->second != session.trace) {
    const auto next = static_cast<std::uint32_t>(kFirstMadeUp + other_pids_.size());
    pid = other_pids_.try_emplace({session.trace, pid}, next).first->second;
  }
  return pids_.emplace_back(pid);
}

std::uint32_t ViewerIds::MakeUp(std::uint32_t pid, std::string name) {
  const auto tid = static_cast<std::uint32_t>(kFirstMadeUp + names_.size());
  namer_(pid, tid, names_.emplace_back(std::move(name)));
  return tid;
}

std::uint32_t ViewerIds::ThreadOf(std::uint32_t pid, std::uint64_t thread) {
  if (thread != 0 && thread < kFirstMadeUp) return static_cast<std::uint32_t>(thread);
  const auto [entry, is_new] = threads_.try_emplace({pid, thread});
  if (is_new) entry->second = MakeUp(pid, fmt::format("thread {:#x}", thread));
  return entry->second;
}

std::uint32_t ViewerIds::TrackOf(std::uint32_t pid, std::string_view name) {
  auto& tracks = tracks_[pid];
  const auto found = tracks.find(name);
  if (found != tracks.end()) return found->second;
  return tracks.emplace(name, MakeUp(pid, std::string(name))).first->second;
}

std::optional<std::uint32_t> ViewerIds::LaneBeside(std::uint32_t pid, std::uint32_t tid,
                                                   std::uint64_t start, std::uint64_t end) {
  std::vector<Lane>& lanes = lanes_[{pid, tid}];
  auto lane =
      std::ranges::find_if(lanes, [&](const Lane& each) { return each.free_from <= start; });
  if (lane == lanes.end()) {
    if (lanes.size() == kMostLanes) return std::nullopt;
    const std::string track =
        tid < kFirstMadeUp ? fmt::format("thread {}", tid) : names_[tid - kFirstMadeUp];
    lane = lanes.insert(lane, {MakeUp(pid, fmt::format("{} ({})", track, lanes.size() + 2))});
  }
  // One without a length would lie inside the next that shares its start.
  lane->free_from = std::max(end, start + 1);
  return lane->tid;
}

}  // namespace pipecheck::recording
