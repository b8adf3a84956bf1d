// The preload library's end of status.h.
#pragma once

#include <string_view>

#include "recording/preload/status.h"

namespace pipecheck::preload {

// Whether a pipecheck has started this program and reads its statuses.
bool IsWatched();

// A row for a new runtime, which lasts as long as the process. Without a watcher, nobody reads it.
Status& NewStatus();

// On standard error, for what no watcher would learn.
void Say(std::string_view sentence);

}  // namespace pipecheck::preload
