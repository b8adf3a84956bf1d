// The thread that writes to one connection.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>

#include "pipecheck/target/options.h"
#include "pipecheck/transport/connection.h"
#include "reference/target/outbox.h"

namespace pipecheck::target {

// Start and Stop are for one thread; the rest is for any.
class SendThread {
 public:
  struct Filled {
    std::optional<Duration> pause;  // How long to pause unless woken. Nothing ends the thread.
    bool whole = true;              // Otherwise the next calls give the rest.
  };

  // Both calls come on the send thread.
  class Owner {
   public:
    // Replaces `out` with what to write next. With `flush`, someone is waiting for all there is.
    virtual Filled Fill(Outbox& out, bool flush) = 0;
    // The thread has closed the connection and is ending, for this reason if a write failed.
    virtual void OnSendEnded(std::error_code error) = 0;

   protected:
    ~Owner() = default;
  };

  explicit SendThread(Owner& owner) : owner_(owner) {}
  ~SendThread() { Stop(); }

  // The connection and the options must live until Stop, which closes the first without sending
  // what is left.
  void Start(Connection& connection, const ProfilerOptions& options);
  void Stop();
  bool IsRunning() const { return running_; }
  // In a child of fork: forgets the parent's thread, and what that held or waited for.
  void ResetInChild();

  void Wake();
  // Wakes it for a Fill with `flush`.
  void Flush();
  // True once all is written that there was at this call. False on a timeout or if it ends first.
  // With `renew`, the timeout starts again whenever a Fill is written.
  bool WaitUntilSent(Duration timeout, bool renew);
  // Gives up on what is left. On a socket of the profiler's own, the stream then ends inside a
  // packet: nothing else can tell a stalled host that its profile is not whole.
  void Cut();

 private:
  void Run(Outbox out);
  IoResult WriteAll(ByteView bytes);

  Owner& owner_;
  Connection* connection_ = nullptr;
  std::atomic<bool> own_socket_ = false;
  std::thread thread_;

  std::mutex mutex_;
  std::condition_variable work_;
  std::condition_variable progress_;
  std::atomic<bool> running_ = false;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> cutting_ = false;
  bool woken_ = false;
  // Calls of WaitUntilSent are numbered. Those up to these numbers have had each answer.
  std::uint64_t asked_ = 0;
  std::uint64_t sent_ = 0;
  std::uint64_t failed_ = 0;
  std::uint64_t writes_ = 0;
};

}  // namespace pipecheck::target
