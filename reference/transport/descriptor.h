// Owning and waiting for file descriptors.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include "pipecheck/transport/clock.h"

namespace pipecheck::transport {

// errno, as a code and as an exception.
std::error_code LastError();
[[noreturn]] void ThrowLastError(const std::string& what);

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  // Forgets the number without closing it.
  void Release() { fd_ = -1; }

 private:
  int fd_ = -1;
};

// Waits for any of poll's `events`, a hang-up or an error. False if the deadline came first.
bool AwaitReady(int fd, short events, TimePoint deadline);

// A socket that one thread may close while others use it. It is closed when its last user has
// left, so its number can't be given to another file under a user's feet.
//
// A guarded one lives in someone else's program, which may close the number and reuse it. Each use
// first checks that the number is still this socket's, and otherwise the socket counts as closed.
class SharedSocket {
 public:
  // Keeps the socket's number valid for its own lifetime.
  class Use {
   public:
    explicit Use(SharedSocket& socket);
    ~Use();
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;

    int fd() const { return fd_; }
    explicit operator bool() const { return fd_ >= 0; }  // False if it was closed before.

   private:
    SharedSocket& socket_;
    int fd_ = -1;
  };

  explicit SharedSocket(Descriptor socket, bool guarded = false);
  ~SharedSocket() { CheckNumber(); }
  SharedSocket(const SharedSocket&) = delete;
  SharedSocket& operator=(const SharedSocket&) = delete;

  bool guarded() const { return identity_.has_value(); }
  // In a child of fork: gives up the child's descriptor, and leaves the connection to the parent.
  void CloseInChild();

  // Wakes the users. True the first time.
  bool Close();
  bool IsOpen() const;

 private:
  using Identity = std::pair<std::uint64_t, std::uint64_t>;  // Device and inode.

  static std::optional<Identity> IdentityOf(int fd);
  void CheckNumber();

  mutable std::mutex mutex_;
  Descriptor socket_;
  const std::optional<Identity> identity_;
  int users_ = 0;
  bool open_ = true;
};

}  // namespace pipecheck::transport
