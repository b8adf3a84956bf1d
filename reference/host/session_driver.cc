#include "reference/host/session_driver.h"

#include <algorithm>
#include <chrono>
#include <exception>
#include <functional>
#include <string>
#include <thread>
#include <utility>

namespace pipecheck::hosting {
namespace {

constexpr std::size_t kReadSize = std::size_t{64} << 10;

// How often a writer whose target does not read looks at its mail.
constexpr std::chrono::milliseconds kWritePatience(100);

void EndQuietly(HostSession& session, const std::string& error) {
  try {
    session.End(error);
  } catch (...) {
    // A handler failed on hearing of the end, so there is nobody left to tell.
  }
}

}  // namespace

SessionDriver::SessionDriver(std::unique_ptr<Connection> connection, const SessionOptions& options,
                             SessionId id)
    : connection_(std::move(connection)), session_(options, SystemClock().Now(), id) {}

template <typename Step>
void SessionDriver::Use(Step step) {
  const std::lock_guard lock(session_mutex_);
  if (session_.state() == HostSession::State::kEnded) return;
  try {
    step(session_);
  } catch (const std::exception& error) {
    EndQuietly(session_, std::string("The host failed: ") + error.what());
  } catch (...) {
    EndQuietly(session_, "The host failed.");
  }
  if (session_.state() == HostSession::State::kEnded) connection_->Close();
}

void SessionDriver::Run(const SessionAction& setup) {
  std::jthread writer;
  Use([&](HostSession& session) {
    if (setup) setup(session);
    writer = std::jthread([this] { WriteUntilEnd(); });
  });
  ReadUntilEnd();
  WakeWriter();
}

void SessionDriver::ReadUntilEnd() {
  Bytes buffer(kReadSize);
  Clock& clock = SystemClock();
  for (bool going = true; std::exchange(going, false);) {
    TimePoint deadline{};
    Use([&](HostSession& session) { deadline = session.deadline(); });
    const IoResult result = connection_->Read(
        buffer, deadline == TimePoint::max() ? Duration::max()
                                             : std::max(deadline - clock.Now(), Duration::zero()));
    Use([&](HostSession& session) {
      if (result.status == IoStatus::kClosed) return session.OnHangUp();
      session.Receive(ByteView(buffer).first(result.size), clock.Now());
      if (session.has_output()) WakeWriter();
      going = true;
    });
  }
}

void SessionDriver::WriteUntilEnd() {
  Bytes batch;
  ByteView unsent;
  for (bool going = true; going;) {
    std::vector<SessionAction> mail;
    {
      std::unique_lock lock(mail_mutex_);
      mail_came_.wait(lock, [&] { return awake_ || !unsent.empty(); });
      awake_ = false;
      mail.swap(mail_);
    }
    for (const SessionAction& action : mail) Use(std::cref(action));

    if (!unsent.empty()) {
      const IoResult result = connection_->Write(unsent, kWritePatience);
      // After a hang-up the reader still has the target's last packets to deliver.
      unsent = result.status == IoStatus::kClosed ? ByteView{} : unsent.subspan(result.size);
    }
    going = false;
    Use([&](HostSession& session) {
      going = true;
      if (unsent.empty()) unsent = batch = session.TakeOutput();
    });
  }
}

void SessionDriver::WakeWriter() {
  const std::lock_guard lock(mail_mutex_);
  awake_ = true;
  mail_came_.notify_one();
}

void SessionDriver::Post(SessionAction action) {
  {
    const std::lock_guard lock(mail_mutex_);
    mail_.push_back(std::move(action));
  }
  WakeWriter();
}

void SessionDriver::HangUp() { connection_->Close(); }

}  // namespace pipecheck::hosting
