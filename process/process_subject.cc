#include "process/process_subject.h"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "process/armnn_preload.h"
#include "process/countdown.h"
#include "process/elf_file.h"
#include "process/process_table.h"
#include "process/program_files.h"

namespace pipecheck::process {
namespace {

using namespace std::chrono_literals;

constexpr Duration kMeetingInterval = 2ms;
constexpr Duration kTimeToFork = 250ms;
constexpr Duration kForkInterval = 200us;
constexpr std::size_t kMaxStrangers = 64;

}  // namespace

void ProcessSubject::ClaimEndpoints(const Endpoint& endpoint, bool shared, bool watch_unpadded) {
  endpoints_.push_back({Claim(options_.side, endpoint), shared});
  if (!watch_unpadded || endpoint.kind != Endpoint::Kind::kAbstract) return;
  // As measured with strlen, and with sizeof.
  for (const std::string& name : {endpoint.name, endpoint.name + '\0'}) {
    try {
      const Endpoint unpadded{.name = name, .padded = false};
      endpoints_.push_back({std::make_unique<Rendezvous>(options_.side, unpadded), shared, true});
    } catch (const std::system_error&) {
      // That name is someone else's, so the mistake goes unrecognised.
    }
  }
}

void ProcessSubject::Launch(bool watch_unpadded) {
  process_.reset();
  peer_.reset();
  met_at_ = nullptr;
  endpoints_.clear();
  if (options_.private_endpoint) ClaimEndpoints(*options_.private_endpoint, false, watch_unpadded);
  if (options_.switchboard != nullptr) {
    endpoints_.push_back({std::make_unique<Rendezvous>(*options_.switchboard), /*shared=*/true});
  } else if (options_.shared_endpoint) {
    ClaimEndpoints(*options_.shared_endpoint, true, watch_unpadded);
  }
  ProcessOptions process = options_.process;
  process.log = log_stem_;
  process.children = options_.side == Side::kHost ? ChildWatch::kOfHost : ChildWatch::kOfTarget;
  forks_ = false;
  process.environment[kEndpointVariable] = endpoints_.at(0).rendezvous->endpoint().ToString();
  process_ = std::make_unique<Process>(process);
}

std::unique_ptr<Connection> ProcessSubject::Start() {
  const TimePoint began = SystemClock().Now();
  if (log != nullptr) log_stem_ = log->Begin();
  Launch(!options_.process.foreground);
  std::unique_ptr<SocketConnection> connection = Meet(options_.startup_timeout);
  std::optional<Endpoint> unpadded;
  if (connection && met_at_->unpadded) {
    // It may try both names, which is fine. So it gets a second start with only the right one.
    unpadded = met_at_->rendezvous->endpoint();
    const Duration taken = SystemClock().Now() - began;
    Launch(false);
    connection = Meet(std::min(options_.startup_timeout, 1s + 2 * taken));
  }
  if (!connection) GiveUp(unpadded);
  std::erase_if(endpoints_, [met = met_at_->rendezvous.get()](const ClaimedEndpoint& claimed) {
    return claimed.rendezvous.get() != met;
  });
  met_at_ = &endpoints_.front();
  return connection;
}

std::unique_ptr<Connection> ProcessSubject::Connect(Duration timeout) {
  std::unique_ptr<Connection> connection = met_at_ != nullptr ? Meet(timeout) : nullptr;
  // The child has to be followed before it is sent anything that may kill it.
  for (Countdown wait(kTimeToFork); connection && forks_ && !process_->FindChildren();) {
    forks_ = !wait.Over();
    SystemClock().SleepFor(kForkInterval);
  }
  return connection;
}

void ProcessSubject::StopListening() {
  lacked_the_name_ = options_.switchboard != nullptr;
  if (lacked_the_name_) throw NoVerdict("This walk needs the socket's name to itself.");
  met_at_ = nullptr;
  endpoints_.clear();
}

void ProcessSubject::FindChildren() {
  if (process_ && process_->FindChildren()) forks_ = options_.side == Side::kHost;
}

Duration ProcessSubject::TimeWithoutProcessor() {
  FindChildren();
  return processor_wait_.Update(process_ ? process_->children().Pids() : std::vector<int>{});
}

std::unique_ptr<SocketConnection> ProcessSubject::Meet(Duration timeout) {
  Clock& clock = SystemClock();
  Countdown countdown(timeout);
  // A target may have connected just before it ended, so the endpoints are tried once after that.
  for (bool last_try = false; !last_try;) {
    last_try = process_->AwaitEnding({}) || countdown.Over();
    for (const ClaimedEndpoint& claimed : endpoints_) {
      while (auto connection = claimed.rendezvous->Meet(countdown.Left())) {
        if (!claimed.shared || IsOurs(*connection)) {
          Follow(*connection);
          met_at_ = &claimed;
          return connection;
        }
        if (strangers_.size() < kMaxStrangers) strangers_.push_back(std::move(connection));
        if (options_.side == Side::kHost) return nullptr;  // It took the name before ours could.
        if (countdown.Over()) break;
      }
    }
    if (!last_try) clock.SleepFor(std::min(countdown.Left(), kMeetingInterval));
  }
  return nullptr;
}

void ProcessSubject::Follow(const SocketConnection& connection) {
  const std::optional<int> pid = peer_ ? std::nullopt : connection.PeerPid();
  // A host's pid is that of whoever listened, which may leave the work to a daemon.
  if (!pid || !process_->Follow(*pid, /*only_failure=*/options_.side == Side::kHost)) return;
  peer_ = pid;
  NoteFilesOf(*pid, files_);
}

void ProcessSubject::FollowAnother() {
  if (process_) process_->Unfollow();
  peer_.reset();
  files_.clear();
}

bool ProcessSubject::IsOurs(const SocketConnection& connection) {
  if (options_.shared_endpoint->kind == Endpoint::Kind::kTcp) return true;  // TCP names no peer.
  const std::optional<int> pid = connection.PeerPid();
  if (pid && process_->Owns(*pid)) return true;
  // A peer that is gone can't be traced. It is ours if it left a listening daemon, or if our
  // program went with it.
  if (pid && !Exists(*pid))
    return options_.side == Side::kHost || options_.takes_ended_peers ||
           process_->AwaitEnding(100ms);
  stranger_name_ = pid ? fmt::format("{}, pid {}", NameOfProcess(*pid), *pid) : "in a container";
  return false;
}

void ProcessSubject::GiveUp(const std::optional<Endpoint>& unpadded) {
  Stop();
  const bool target = options_.side == Side::kTarget;
  if (unpadded) {
    throw NoVerdict(fmt::format(
        "The program {} the unpadded socket name @{}, which is another address. Pad the name with "
        "NULs to all 108 bytes of sun_path: give {}() sizeof(struct sockaddr_un) as the length.",
        target ? "connected to" : "listens on", unpadded->name.c_str(),
        target ? "connect" : "bind"));
  }
  const Endpoint& where = options_.shared_endpoint ? *options_.shared_endpoint
                                                   : endpoints_.front().rendezvous->endpoint();
  const std::string act = (target ? "connected to " : "listened on ") + where.ToString();
  const std::optional<Ending> ending = process_->AwaitEnding({});
  std::string message =
      ending ? fmt::format("The program {} before it {}.", ending->description, act)
             : fmt::format("The program never {} in {:g} s.", act,
                           std::chrono::duration<double>(options_.startup_timeout).count());
  if (!stranger_name_.empty()) {
    message += fmt::format(" A process that pipecheck did not start ({}) did, and was ignored.",
                           stranger_name_);
  }
  const std::vector<std::string>& command = options_.process.command;
  if (ending && std::ranges::none_of(command, [](const std::string& word) {
        return word.find("qemu") != std::string::npos;
      })) {
    for (const std::string& word : command) message += ForeignProgramHint(word);
  }
  if (!ending || ending->normal) {
    message += target ? SilentTargetHint(options_.process)
                      : " Is it a host? A target is certified with `pipecheck target`.";
  }
  if (!ending) {
    message +=
        " If it starts slowly, raise --startup-timeout. If it uses another address, give "
        "--endpoint.";
  }
  throw NoVerdict(message);
}

std::optional<Ending> ProcessSubject::AwaitEnding(Duration timeout) {
  return process_ ? process_->AwaitEnding(timeout) : std::nullopt;
}

bool ProcessSubject::AskToEnd() {
  if (!process_ || options_.process.foreground) return false;
  if (process_->streams() == nullptr)
    return peer_ && process_->Owns(*peer_) && kill(*peer_, SIGTERM) == 0;
  process_->streams()->EndInput();
  return true;
}

void ProcessSubject::Stop() {
  if (!process_) return;
  if (peer_ && process_->Owns(*peer_)) NoteFilesOf(*peer_, files_);  // It may have loaded more.
  process_->Stop();
}

std::optional<Subject::Memory> ProcessSubject::PeakMemory() {
  return process_ ? process_->PeakMemory() : std::nullopt;
}

}  // namespace pipecheck::process
