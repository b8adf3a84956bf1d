// The supervisor is a small process between a program and its owner, so that nothing the program
// starts outlives the owner, however that ends.
//
//   owner ── lifeline ── supervisor ── program ── its children and daemons
//
// It has a session of its own, so signals to the owner's group miss it, and it adopts the program's
// orphans. When the lifeline ends, it kills all its descendants and exits.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>

#include "process/process.h"

namespace pipecheck::process {

// What the supervisor sends on the lifeline, a SOCK_SEQPACKET socket.
struct SupervisorNews {
  enum class Kind : std::uint8_t {
    kStarted,     // `pid` is the program.
    kNotStarted,  // `value` is errno.
    kEnded,       // The program or an orphan of it. `value` is the wait status.
    kAllEnded,
    kSanitizerReport,  // Its first lines follow in the same message.
    kStderr,           // Comes last. The end of standard error follows in the same message.
  };

  Kind kind{};
  pid_t pid = 0;
  int value = 0;
};

struct SupervisorDescriptors {
  int lifeline = -1;
  int input = -1;   // The program's standard input and output,
  int output = -1;  // or -1 for the supervisor's own.
  int error_log = -1;
};

// Turns a freshly forked child into the supervisor.
[[noreturn]] void BecomeSupervisor(const ProcessOptions& options,
                                   SupervisorDescriptors descriptors);

// Supervisors started from now on hold this descriptor until their programs are gone. So whoever
// reads the other end of it sees it end only when this process and all its programs have.
void HoldInSupervisors(int fd);

}  // namespace pipecheck::process
