// A program that someone else starts, as the subject of one case after another.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>

#include "conformance/runner/held_connection.h"
#include "process/rendezvous.h"
#include "process/subject/processor_wait.h"
#include "process/subject/subject.h"
#include "reference/transport/peer_user.h"
#include "reports/verdict/outcome.h"

namespace pipecheck::conformance {

struct AttachOptions {
  Side side = Side::kTarget;  // What the program is.
  Endpoint endpoint{};
  std::string restart{};  // Without it, Start gives a further connection of the same program.
  transport::PeerUser peer_user{};
  Duration startup_timeout = std::chrono::seconds(10);
};

class AttachedSubject final : public process::Subject {
 public:
  // Listens for a target from now on. Throws NoVerdict if the endpoint is taken.
  explicit AttachedSubject(AttachOptions options);

  std::unique_ptr<Connection> Start() override;
  std::unique_ptr<Connection> Connect(Duration timeout) override;
  std::optional<process::Ending> AwaitEnding(Duration timeout) override;
  // The program is not ours to end. Its connections stay open until the next Start.
  void Stop() override {}
  process::Observable observable() const override;
  std::optional<Memory> PeakMemory() override;
  std::optional<process::Usage> CurrentUsage() override;
  std::optional<int> pid() const override {
    return local_ ? std::optional(local_->pid) : std::nullopt;
  }
  Duration TimeWithoutProcessor() override {
    return processor_wait_.Update(local_ ? std::vector{local_->pid} : std::vector<int>{});
  }
  Duration WakeUpDelay() const override { return processor_wait_.wake_up_delay(); }

  // Gives up the endpoint and the connections, and restarts the program a last time, if it can.
  // Throws NoVerdict if that fails.
  void Leave();

  const Endpoint& endpoint() const { return options_.endpoint; }
  // Whether any Start has met the program, and whether all that did could watch its process.
  bool met() const { return sessions_ > 0; }
  int sessions() const { return sessions_; }
  const std::vector<reports::ProgramFile>& files() const { return files_; }
  bool always_local() const { return always_local_; }
  // Without a restart command: it had a connection, and then no further one.
  bool exhausted() const { return exhausted_; }
  // Whether its process has been seen to end.
  bool ended() const;
  // The longest that a target's connection has waited for the restart command to return.
  Duration longest_wait() const { return longest_wait_; }
  // A sentence about the last process of another user that was turned away. May be empty.
  const std::string& refusal() const { return refusal_; }

 private:
  // A process on this machine.
  struct Local {
    int pid = 0;
    std::uint64_t start_ticks = 0;
    bool operator==(const Local&) const = default;
  };
  using Filter = std::function<bool(HeldConnection&)>;

  static std::optional<Local> LocalPeerOf(const HeldConnection& connection);
  std::string Restart();
  void DrainUsed(Duration limit);
  void HangUp();
  bool Admit(const SocketConnection& socket);
  void Accept(Duration timeout);
  HeldConnection* Meet(Duration timeout, const Filter& wanted);
  [[noreturn]] void GiveUp(bool saw_the_old_one, const std::string& said) const;

  AttachOptions options_;
  std::unique_ptr<process::Rendezvous> listener_;  // For a target.
  std::list<HeldConnection> offered_;              // Those that no case has had.
  std::list<HeldConnection> used_;
  std::list<HeldConnection> retired_;  // Those from before the last restart.
  std::optional<Local> local_;
  std::optional<Bytes> declared_pid_;
  std::vector<reports::ProgramFile> files_;
  process::ProcessorWait processor_wait_;
  std::string refusal_;
  // Those of other users, unanswered but open, because a hang-up kills some programs.
  std::vector<std::unique_ptr<SocketConnection>> refused_;
  int sessions_ = 0;
  bool always_local_ = true;
  bool exhausted_ = false;
  Duration longest_wait_{};
};

}  // namespace pipecheck::conformance
