#include "reference/target/send_thread.h"

#include <algorithm>
#include <chrono>
#include <memory>
#include <utility>

#include "reference/target/quiet_thread.h"
#include "reference/target/settings.h"
#include "reference/transport/stream_socket.h"

namespace pipecheck::target {

void SendThread::Start(Connection& connection, const ProfilerOptions& options) {
  Stop();
  connection_ = &connection;
  stopping_ = false;
  const std::lock_guard lock(mutex_);
  own_socket_ = !options.connect;
  cutting_ = false;
  progress_.notify_all();
  thread_ = StartQuietThread([this, &options] { Run(Outbox(options)); });
  running_ = true;
}

void SendThread::Stop() {
  if (!thread_.joinable()) return;
  stopping_ = true;
  Wake();
  connection_->Close();
  thread_.join();
}

void SendThread::ResetInChild() {
  std::construct_at(&thread_);
  std::construct_at(&mutex_);
  std::construct_at(&work_);
  std::construct_at(&progress_);
  running_ = false;
  asked_ = sent_ = failed_ = 0;
}

void SendThread::Wake() {
  const std::lock_guard lock(mutex_);
  woken_ = true;
  work_.notify_one();
}

void SendThread::Flush() {
  const std::lock_guard lock(mutex_);
  ++asked_;
  woken_ = true;
  work_.notify_one();
}

bool SendThread::WaitUntilSent(Duration timeout, bool renew) {
  std::unique_lock lock(mutex_);
  if (!running_) return false;
  const std::uint64_t ticket = ++asked_;
  woken_ = true;
  work_.notify_one();
  const auto answered = [&] { return sent_ >= ticket || failed_ >= ticket; };
  for (bool moved = true; moved && !answered();) {
    const std::uint64_t writes = writes_;
    moved = progress_.wait_for(lock, std::min(timeout, kNever),
                               [&] { return answered() || (renew && writes_ != writes); });
  }
  return sent_ >= ticket && failed_ < ticket;
}

void SendThread::Cut() {
  std::unique_lock lock(mutex_);
  if (!own_socket_) return;
  cutting_ = woken_ = true;
  work_.notify_one();
  progress_.wait(lock, [&] { return !running_ || !cutting_; });
}

void SendThread::Run(Outbox out) {
  IoResult result;
  std::unique_lock lock(mutex_);
  std::uint64_t ticket = asked_;
  while (!stopping_) {
    woken_ = false;
    const bool flush = ticket > sent_;
    lock.unlock();
    const auto [pause, whole] = owner_.Fill(out, flush);
    result = WriteAll(out.bytes());
    lock.lock();
    if (!pause || result.status != IoStatus::kOk) break;
    if (cutting_ && out.size() == 0) break;
    if (out.size() != 0) ++writes_;
    if (whole) sent_ = ticket;
    progress_.notify_all();
    if (*pause > Duration::zero() && !cutting_ && (!whole || asked_ == sent_))
      work_.wait_for(lock, *pause, [&] { return woken_; });
    // The rest of an unfinished Fill is no answer to a later call.
    if (whole) ticket = asked_;
  }
  running_ = false;
  if (asked_ > sent_) failed_ = asked_;
  progress_.notify_all();
  lock.unlock();
  connection_->Close();
  owner_.OnSendEnded(result.error);
}

IoResult SendThread::WriteAll(ByteView bytes) {
  // Only closing the connection ends a write early, so Cut needs short ones.
  const Duration patience = own_socket_ ? std::chrono::milliseconds(100) : Duration::max();
  while (!bytes.empty()) {
    if (cutting_) {
      transport::GrowSendBuffer(*connection_);
      if (bytes.size() > 1) connection_->Write(bytes.first(1), {});
      return {.status = IoStatus::kClosed};
    }
    if (stopping_) return {.status = IoStatus::kClosed};
    const IoResult result = connection_->Write(bytes, patience);
    if (result.status == IoStatus::kClosed) return result;
    bytes = bytes.subspan(result.size);
  }
  return {};
}

}  // namespace pipecheck::target
