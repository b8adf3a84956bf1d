// Threads that take none of the program's signals.
#pragma once

#include <functional>
#include <thread>

namespace pipecheck::target {

// It blocks all signals but those of a fault in its own code, which a crash handler has to see.
// Throws as std::thread does.
std::thread StartQuietThread(std::function<void()> run);

}  // namespace pipecheck::target
