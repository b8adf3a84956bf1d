#include "reference/target/quiet_thread.h"

#include <pthread.h>

#include <csignal>
#include <exception>
#include <utility>

namespace pipecheck::target {
namespace {

class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS})
      sigdelset(&blocked, fault);
    pthread_sigmask(SIG_BLOCK, &blocked, &before_);
  }
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;

 private:
  sigset_t before_{};
};

}  // namespace

std::thread StartQuietThread(std::function<void()> run) {
  const BlockedSignals blocked;  // A new thread starts with its creator's mask.
  return std::thread([run = std::move(run)] {
    // In a plugin, a thread's first throw allocates, and aborts if that fails. This does it now.
    [[maybe_unused]] const volatile int throwing = std::uncaught_exceptions();
    run();
  });
}

}  // namespace pipecheck::target
