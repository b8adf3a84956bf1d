#include "pipecheck/host/host.h"

#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "pipecheck/transport/socket.h"
#include "reference/host/await.h"
#include "reference/host/session_driver.h"

namespace pipecheck {

struct Host::Data {
  struct Served {
    std::shared_ptr<hosting::SessionDriver> driver;
    std::jthread thread;
  };
  struct Acceptor {
    std::unique_ptr<Listener> listener;
    std::jthread thread;
  };

  // Runs on the session's own thread.
  void Run(SessionId id, std::shared_ptr<hosting::SessionDriver> driver) {
    driver->Run(options.on_session);
    std::unique_lock lock(mutex);
    sessions.at(id).driver.reset();
    lock.unlock();
    driver.reset();  // The owner's handlers and connection are destroyed outside the lock.

    std::jthread previous;
    lock.lock();
    previous = std::exchange(last_ended, std::move(sessions.at(id).thread));
    sessions.erase(id);
    session_ended.notify_all();
    lock.unlock();
  }

  HostOptions options;
  std::mutex mutex;
  std::condition_variable session_ended;
  bool stopped = false;
  SessionId next_id = 1;
  std::list<Acceptor> acceptors;
  std::map<SessionId, Served> sessions;
  // A thread can't join itself, so each one that ends joins the one that ended before it.
  std::jthread last_ended;
};

Host::Host(HostOptions options) : data_(std::make_unique<Data>()) {
  options.session.capture.Validate();
  data_->options = std::move(options);
}

Host::~Host() { Stop(); }

Endpoint Host::Listen(const Endpoint& endpoint) {
  auto listener = std::make_unique<Listener>(endpoint);
  Endpoint bound = listener->endpoint();
  const std::lock_guard lock(data_->mutex);
  if (data_->stopped) return bound;
  std::jthread thread([this, source = listener.get()] {
    while (source->IsOpen()) Serve(source->Accept(Duration::max()));
  });
  data_->acceptors.push_back({std::move(listener), std::move(thread)});
  return bound;
}

std::optional<SessionId> Host::Serve(std::unique_ptr<Connection> connection) {
  if (!connection) return std::nullopt;
  const std::lock_guard lock(data_->mutex);
  if (data_->stopped || data_->sessions.size() >= data_->options.max_sessions) {
    connection->Close();
    return std::nullopt;
  }
  const SessionId id = data_->next_id++;
  auto driver =
      std::make_shared<hosting::SessionDriver>(std::move(connection), data_->options.session, id);
  try {
    data_->sessions[id] = {driver, std::jthread(&Data::Run, data_.get(), id, driver)};
  } catch (const std::system_error&) {
    driver->HangUp();  // The machine has no thread to spare, which is another way to be full.
    return std::nullopt;
  }
  return id;
}

void Host::SetCapture(const CaptureSettings& capture) {
  capture.Validate();
  const std::lock_guard lock(data_->mutex);
  data_->options.session.capture = capture;
  for (const auto& [id, served] : data_->sessions) {
    if (!served.driver) continue;
    served.driver->Post([capture](HostSession& session) { session.SetCapture(capture); });
  }
}

bool Host::Post(SessionId id, SessionAction action) {
  const std::lock_guard lock(data_->mutex);
  const auto found = data_->sessions.find(id);
  if (found == data_->sessions.end() || !found->second.driver) return false;
  found->second.driver->Post(std::move(action));
  return true;
}

std::size_t Host::session_count() const {
  const std::lock_guard lock(data_->mutex);
  return data_->sessions.size();
}

bool Host::AwaitIdle(Duration timeout) {
  std::unique_lock lock(data_->mutex);
  return hosting::Await(data_->session_ended, lock, timeout,
                        [&] { return data_->sessions.empty(); });
}

void Host::Stop() {
  // Declared before the lock, so that their threads are joined after it is released.
  std::list<Data::Acceptor> acceptors;
  std::jthread last_ended;
  std::unique_lock lock(data_->mutex);
  data_->stopped = true;
  acceptors.swap(data_->acceptors);
  for (const Data::Acceptor& acceptor : acceptors) acceptor.listener->Close();
  for (const auto& [id, served] : data_->sessions) {
    if (served.driver) served.driver->HangUp();
  }
  data_->session_ended.wait(lock, [&] { return data_->sessions.empty(); });
  last_ended = std::move(data_->last_ended);
}

}  // namespace pipecheck
