// The reference host, counting what one target sends it through a socket.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "pipecheck/host/host.h"

namespace pipecheck::bench {

struct Tally {
  std::size_t messages = 0;
  std::size_t events = 0;
  std::vector<std::uint64_t> capture_times;
};

class TallyHost {
 public:
  TallyHost(const Endpoint& endpoint, const CaptureSettings& capture);

  // Once `done(tally)` holds. Throws if that takes too long.
  Tally Await(const std::function<bool(const Tally&)>& done);

 private:
  class Handler;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::function<bool(const Tally&)> awaited_;
  Tally tally_;
  Host host_;
};

// A socket name that no other program uses.
Endpoint PrivateEndpoint();

}  // namespace pipecheck::bench
