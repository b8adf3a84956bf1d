#include "process/pipe.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <utility>

namespace pipecheck::process {

Pipe MakePipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) transport::ThrowLastError("can't create a pipe");
  return {transport::Descriptor(ends[0]), transport::Descriptor(ends[1])};
}

void WriteToLog(int fd, std::string_view text) {
  while (fd >= 0 && !text.empty()) {
    const ssize_t written = write(fd, text.data(), text.size());
    if (written < 0 && errno != EINTR) return;
    if (written > 0) text.remove_prefix(written);
  }
}

void OccupyStandardStreams() {
  for (int fd = 0; fd < 3; ++fd) {
    if (fcntl(fd, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

PipeConnection::PipeConnection(transport::Descriptor from_program, transport::Descriptor to_program,
                               transport::Descriptor log)
    : from_program_(std::move(from_program)),
      to_program_(std::move(to_program)),
      log_(std::move(log)) {
  std::signal(SIGPIPE, SIG_IGN);
  fcntl(from_program_.get(), F_SETFL, O_NONBLOCK);
  fcntl(to_program_.get(), F_SETFL, O_NONBLOCK);
}

template <typename Call>
IoResult PipeConnection::Transfer(int fd, short event, Duration timeout, Call call) {
  // A pipe has no shutdown to wake a waiting thread, so the wait looks up now and then.
  constexpr std::chrono::milliseconds kGlance(50);
  Clock& clock = SystemClock();
  const TimePoint deadline = DeadlineAfter(clock.Now(), timeout);
  while (!closed_) {
    const ssize_t moved = call();
    if (moved > 0) return {IoStatus::kOk, static_cast<std::size_t>(moved)};
    if (moved == 0) break;
    if (errno != EAGAIN && errno != EINTR) return {IoStatus::kClosed, 0, transport::LastError()};
    if (clock.Now() >= deadline) return {IoStatus::kTimeout};
    transport::AwaitReady(fd, event, std::min(deadline, clock.Now() + kGlance));
  }
  return {IoStatus::kClosed};
}

IoResult PipeConnection::Write(ByteView bytes, Duration timeout) {
  if (bytes.empty()) return {};
  const int fd = to_program_.get();
  return Transfer(fd, POLLOUT, timeout, [&] { return write(fd, bytes.data(), bytes.size()); });
}

IoResult PipeConnection::Read(std::span<std::uint8_t> buffer, Duration timeout) {
  if (buffer.empty()) return {};
  const int fd = from_program_.get();
  const IoResult result =
      Transfer(fd, POLLIN, timeout, [&] { return read(fd, buffer.data(), buffer.size()); });
  if (result.status == IoStatus::kClosed) ended_ = true;
  WriteToLog(log_.get(), {reinterpret_cast<const char*>(buffer.data()), result.size});
  return result;
}

std::optional<bool> PipeConnection::PeerHasRead() const {
  int unread = 0;
  return ioctl(to_program_.get(), FIONREAD, &unread) != 0 || unread == 0;
}

void PipeConnection::EndInput() {
  // The number stays taken, by a file that refuses writes, in case another thread is writing.
  const transport::Descriptor unwritable(open("/dev/null", O_RDONLY | O_CLOEXEC));
  dup3(unwritable.get(), to_program_.get(), O_CLOEXEC);
}

void PipeConnection::Close() {
  closed_ = true;
  EndInput();
}

}  // namespace pipecheck::process
