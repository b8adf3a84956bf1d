// For this folder's tests: a host on a socket, which selects every counter and counts what comes.
#pragma once

#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include <gmock/gmock.h>

#include "pipecheck/target/profiler.h"
#include "pipecheck/transport/socket.h"
#include "reference/wire/decoder.h"
#include "reference/wire/encoder.h"

namespace pipecheck::target {

using namespace std::chrono_literals;

// A passing test never waits it out.
inline constexpr Duration kAges = 60s;

// Set on the threads of the test itself, whose allocations never fail.
inline thread_local bool is_test_thread = false;

struct Seen {
  std::uint32_t pid = 0;
  std::size_t uids = 0;
  std::size_t samples = 0;
  std::uint64_t total = 0;
  std::size_t events = 0;
  std::set<std::uint64_t> threads{};
  std::set<std::string> labels{};
  std::size_t faults = 0;  // Defects, and links to what was not declared.
  bool ended = false;
};

class CountingHost {
 public:
  CountingHost() : acceptor_([this] { Accept(); }) {}
  ~CountingHost() {
    listener_.Close();
    acceptor_.join();
    for (const auto& connection : connections_) connection->Close();
  }

  std::string endpoint() const { return listener_.endpoint().ToString(); }

  // What the session of that number has sent, once `done` holds for it.
  template <typename Done>
  Seen Await(std::size_t session, Done done) {
    std::unique_lock lock(mutex_);
    EXPECT_TRUE(changed_.wait_for(lock, kAges,
                                  [&] { return seen_.size() > session && done(seen_[session]); }));
    return session < seen_.size() ? seen_[session] : Seen{};
  }
  Seen AwaitEnd(std::size_t session = 0) {
    return Await(session, [](const Seen& seen) { return seen.ended; });
  }
  // The first sample comes with the selection, and the next not for an hour.
  void AwaitCapturing(std::size_t session = 0) {
    Await(session, [](const Seen& seen) { return seen.samples > 0; });
  }
  std::vector<Seen> sessions() {
    const std::lock_guard lock(mutex_);
    return seen_;
  }

 private:
  static Endpoint FreshEndpoint() {
    static std::atomic<int> count = 0;
    return {.name = "pipecheck-guests-" + std::to_string(getpid()) + "-" + std::to_string(++count)};
  }

  void Accept() {
    is_test_thread = true;
    while (auto connection = listener_.Accept(Duration::max())) {
      const std::lock_guard lock(mutex_);
      readers_.emplace_back(
          [this, &peer = *connection, number = seen_.size()] { Read(peer, number); });
      seen_.emplace_back();
      connections_.push_back(std::move(connection));
    }
  }

  void Read(Connection& connection, std::size_t number) {
    is_test_thread = true;
    Framer framer;
    Decoder decoder(Side::kTarget);
    std::set<Guid> declared{0};
    Bytes buffer(1 << 16);
    for (bool open = true; open; changed_.notify_all()) {
      const IoResult read = connection.Read(buffer, Duration::max());
      framer.Feed(ByteView(buffer).first(read.size));
      const std::lock_guard lock(mutex_);
      Seen& seen = seen_[number];
      while (const auto frame = framer.Next()) {
        Defects defects;
        Count(decoder.Decode(*frame, defects), connection, declared, seen);
        seen.faults += defects.size();
      }
      open = read.size > 0;
      seen.ended = !open;
    }
  }

  static void Count(const Packet& packet, Connection& connection, std::set<Guid>& declared,
                    Seen& seen) {
    if (const auto* metadata = std::get_if<Metadata>(&packet)) {
      seen.pid = metadata->pid;
      WriteAll(connection, Encoder().Encode(Acknowledgement{}), kAges);
    } else if (const auto* directory = std::get_if<CounterDirectory>(&packet)) {
      seen.uids = directory->Uids().size();
      WriteAll(connection, Encoder().Encode(PeriodicSelection{1h, directory->Uids()}), kAges);
    } else if (const auto* capture = std::get_if<PeriodicCapture>(&packet)) {
      ++seen.samples;
      for (const CounterValue& value : capture->values) seen.total += value.value;
    } else if (const auto* body = std::get_if<TimelineMessages>(&packet)) {
      for (const TimelineMessage& message : body->messages) Count(message, declared, seen);
    }
  }

  static void Count(const TimelineMessage& message, std::set<Guid>& declared, Seen& seen) {
    if (const auto* label = std::get_if<Label>(&message)) {
      declared.insert(label->guid);
      seen.labels.insert(label->text);
    } else if (const auto* entity = std::get_if<Entity>(&message)) {
      declared.insert(entity->guid);
    } else if (const auto* event_class = std::get_if<EventClass>(&message)) {
      declared.insert(event_class->guid);
    } else if (const auto* event = std::get_if<Event>(&message)) {
      declared.insert(event->guid);
      ++seen.events;
      seen.threads.insert(event->thread);
    } else if (const auto* link = std::get_if<Relationship>(&message)) {
      for (const Guid end : {link->head, link->tail, link->attribute})
        seen.faults += declared.contains(end) ? 0 : 1;
    }
  }

  Listener listener_{FreshEndpoint()};
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Seen> seen_;
  std::vector<std::unique_ptr<SocketConnection>> connections_;
  std::list<std::jthread> readers_;
  std::thread acceptor_;
};

}  // namespace pipecheck::target
