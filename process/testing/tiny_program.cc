// A peer for the runner's tests. It does what each argument says in turn, then waits for ever.

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "pipecheck/transport/socket.h"

namespace pipecheck {
namespace {

Endpoint endpoint;
std::unique_ptr<Listener> listener;
std::unique_ptr<SocketConnection> connection;
std::vector<char> memory;

void Send(const std::string& text) {
  WriteAll(*connection, Bytes(text.begin(), text.end()), Duration::max());
}

// Returns when a byte comes or the connection ends.
void AwaitByte() {
  Bytes byte(1);
  connection->Read(byte, Duration::max());
}

std::string Inheritance() {
  sigset_t blocked;
  sigprocmask(SIG_SETMASK, nullptr, &blocked);
  rlimit core{};
  getrlimit(RLIMIT_CORE, &core);
  std::string faults;
  if (sigismember(&blocked, SIGTERM) == 1) faults += " blocked";
  if (std::signal(SIGPIPE, SIG_DFL) != SIG_DFL) faults += " ignored";
  if (core.rlim_cur > 1) faults += " core";
  if (getpgrp() != getpid()) faults += " group";
  if (std::cin.get() != EOF) faults += " input";
  return faults.empty() ? "clean" : faults;
}

void Daemonise() {
  if (fork() != 0) _exit(0);
  setsid();
  if (fork() != 0) _exit(0);
}

void Perform(const std::vector<std::string>& steps) {
  const std::map<std::string, std::function<void()>> known{
      {"honour", [] { endpoint = Endpoint::FromEnvironment(); }},
      {"unpadded", [] { endpoint.padded = false; }},
      {"padded", [] { endpoint.padded = true; }},
      {"sizeof", [] { endpoint.name += '\0'; }},
      {"connect", [] { connection = Connect(endpoint, Duration::max()); }},
      {"else-connect",
       [] { connection = connection ? std::move(connection) : Connect(endpoint, {}); }},
      {"listen", [] { listener = std::make_unique<Listener>(endpoint); }},
      {"accept", [] { connection = listener->Accept(Duration::max()); }},
      {"await", AwaitByte},
      {"pid", [] { Send(std::to_string(getpid()) + '\n'); }},
      {"inheritance", [] { Send(Inheritance() + '\n'); }},
      {"daemonise", Daemonise},
      {"grow", [] { memory.assign(std::size_t{64} << 20, 1); }},
      {"shadow",
       [] {
         if (mmap(nullptr, std::size_t{56} << 30, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) == MAP_FAILED)
           std::abort();
       }},
      {"abort", [] { std::abort(); }},
      {"exit", [] { _exit(0); }},
  };
  for (const std::string& step : steps) known.at(step)();
  for (;;) pause();
}

}  // namespace
}  // namespace pipecheck

int main(int argc, char** argv) { pipecheck::Perform({argv + 1, argv + argc}); }
