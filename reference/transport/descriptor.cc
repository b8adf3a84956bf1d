#include "reference/transport/descriptor.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>

namespace pipecheck::transport {

std::error_code LastError() { return {errno, std::generic_category()}; }

void ThrowLastError(const std::string& what) { throw std::system_error(LastError(), what); }

Descriptor::~Descriptor() {
  if (fd_ >= 0) close(fd_);
}

bool AwaitReady(int fd, short events, TimePoint deadline) {
  constexpr Duration kLongestPoll = std::chrono::hours(1);  // Fits a 32-bit time_t.
  for (;;) {
    const TimePoint now = SystemClock().Now();
    const Duration left = std::min(std::max(deadline, now) - now, kLongestPoll);
    const timespec wait{.tv_sec = static_cast<time_t>(left.count() / std::nano::den),
                        .tv_nsec = static_cast<long>(left.count() % std::nano::den)};
    pollfd watched{.fd = fd, .events = events};
    const int ready = ppoll(&watched, 1, &wait, nullptr);
    if (ready > 0) return true;
    if (ready == 0 && left < kLongestPoll) return false;
    if (ready < 0 && errno != EINTR) return false;
  }
}

SharedSocket::SharedSocket(Descriptor socket, bool guarded)
    : socket_(std::move(socket)), identity_(guarded ? IdentityOf(socket_.get()) : std::nullopt) {}

std::optional<SharedSocket::Identity> SharedSocket::IdentityOf(int fd) {
  struct stat file {};
  if (fstat(fd, &file) != 0) return std::nullopt;
  return Identity(file.st_dev, file.st_ino);
}

void SharedSocket::CheckNumber() {
  if (!identity_ || !socket_ || IdentityOf(socket_.get()) == identity_) return;
  socket_.Release();
  open_ = false;
}

void SharedSocket::CloseInChild() {
  CheckNumber();
  socket_ = {};
}

SharedSocket::Use::Use(SharedSocket& socket) : socket_(socket) {
  const std::lock_guard lock(socket_.mutex_);
  ++socket_.users_;
  socket_.CheckNumber();
  if (socket_.open_) fd_ = socket_.socket_.get();
}

SharedSocket::Use::~Use() {
  const std::lock_guard lock(socket_.mutex_);
  if (--socket_.users_ > 0 || socket_.open_) return;
  socket_.CheckNumber();
  socket_.socket_ = {};
}

bool SharedSocket::Close() {
  const std::lock_guard lock(mutex_);
  CheckNumber();
  if (!std::exchange(open_, false)) return false;
  // A plain close where possible: a shutdown would show the peer an orderly end even when bytes
  // are unread.
  if (users_ == 0) {
    socket_ = {};
  } else {
    shutdown(socket_.get(), SHUT_RDWR);
  }
  return true;
}

bool SharedSocket::IsOpen() const {
  const std::lock_guard lock(mutex_);
  return open_;
}

}  // namespace pipecheck::transport
