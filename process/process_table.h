// What /proc says about processes.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "process/subject/subject.h"

namespace pipecheck::process {

// The entries of a /proc folder that are numbers: processes, or descriptors.
std::vector<int> NumberedEntries(const char* folder);

// Children, their children and so on, parents first.
std::vector<pid_t> DescendantsOf(pid_t ancestor);
bool IsDescendant(pid_t pid, pid_t ancestor);
// The nearest one that is `wanted`.
std::optional<pid_t> FindAncestor(pid_t pid, const std::function<bool(pid_t)>& wanted);

// True until its parent has collected its status.
bool Exists(pid_t pid);

// When it started, in clock ticks since boot. With its pid, that names a process for good. Nothing
// once it has ended, or if /proc hides it.
std::optional<std::uint64_t> StartTicksOf(pid_t pid);
// Its wait status, from its end until its parent collects that.
std::optional<int> StatusOfZombie(pid_t pid);
std::uint64_t TicksNow();
// On the monotonic clock. Too early by as long as the machine has been suspended since.
TimePoint TimeOfTicks(std::uint64_t ticks);

// Of all processes whose real user that is.
std::int64_t ThreadsOfUser(uid_t user);

bool HasCapabilities(pid_t pid);
bool HoldsASocket(pid_t pid);
// Whether its first thread is running, or waits for a processor or a disk.
bool IsBusy(pid_t pid);

// Empty if it is gone.
std::string NameOfProcess(pid_t pid);

// Zero if it is gone.
Subject::Memory PeakMemoryOf(pid_t pid);
// The sum over these processes. Nothing if /proc hides their descriptors.
std::optional<Usage> UsageOf(const std::vector<pid_t>& pids);

}  // namespace pipecheck::process
