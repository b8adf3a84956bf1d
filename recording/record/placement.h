// Chooses where a recorded program meets pipecheck, changing as little for it as can be.
//
//   the endpoint is free                 there, on the machine's network
//   else, the preload library can help   at a name of its own, to which that library sends it
//   else                                 in a private network, as the cases of a certification do
#pragma once

#include <memory>

#include "process/process_subject.h"
#include "process/progress.h"
#include "process/run_options.h"

namespace pipecheck::recording {

struct PlacementNeeds {
  bool endpoint_is_hosts = false;  // A proxy's host has it, or is about to.
  bool may_redirect = false;       // The preload library will change the program's connections.
};

// It tells the user what changes. This process must have one thread. `lock` keeps other pipecheck
// runs off the endpoint.
process::SubjectOptions PlaceProgram(const process::RunOptions& options, PlacementNeeds needs,
                                     process::Progress& progress, std::unique_ptr<Listener>& lock);

}  // namespace pipecheck::recording
