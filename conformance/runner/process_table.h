// What /proc says about processes.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "conformance/cases/subject.h"

namespace pipecheck::conformance {

// The entries of a /proc folder that are numbers: processes, or descriptors.
std::vector<int> NumberedEntries(const char* folder);

// Children, their children and so on, parents first.
std::vector<pid_t> DescendantsOf(pid_t ancestor);
bool IsDescendant(pid_t pid, pid_t ancestor);

// True until its parent has collected its status.
bool Exists(pid_t pid);

// Empty if it is gone.
std::string NameOfProcess(pid_t pid);

// Zero if it is gone.
Subject::Memory PeakMemoryOf(pid_t pid);

}  // namespace pipecheck::conformance
