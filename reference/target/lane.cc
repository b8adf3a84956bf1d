#include "reference/target/lane.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <list>

namespace pipecheck::target {
namespace {

std::atomic<std::uint32_t> last_lane_id = 0;
thread_local bool lanes_destroyed = false;

struct ThreadLanes {
  ~ThreadLanes() { lanes_destroyed = true; }
  std::list<Lane> lanes;
};

}  // namespace

Lane::Lane(const std::shared_ptr<BufferPool>& owner, std::uint64_t recorder_id)
    : recorder(recorder_id),
      id(++last_lane_id),
      thread(static_cast<std::uint32_t>(gettid())),
      pool(owner) {
  owner->AddWriter();
}

Lane::~Lane() {
  last_used = nullptr;
  if (const auto owner = pool.lock()) {
    if (buffer != nullptr) owner->Commit(buffer);
    owner->RemoveWriter();
  }
}

Lane* Lane::Find(const std::shared_ptr<BufferPool>& owner, std::uint64_t recorder_id) {
  if (lanes_destroyed) return nullptr;
  thread_local ThreadLanes mine;
  mine.lanes.remove_if([](const Lane& lane) { return lane.pool.expired(); });
  const auto found = std::find_if(mine.lanes.begin(), mine.lanes.end(),
                                  [&](const Lane& lane) { return lane.recorder == recorder_id; });
  last_used = found != mine.lanes.end() ? &*found : &mine.lanes.emplace_back(owner, recorder_id);
  return last_used;
}

}  // namespace pipecheck::target
