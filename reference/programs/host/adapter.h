// The host's side of docs/hosts.md.
#pragma once

#include "pipecheck/transport/endpoint.h"

namespace pipecheck::host_program {

// Serves targets, and requests on standard input until that ends.
void RunAdapter(const Endpoint& endpoint);

}  // namespace pipecheck::host_program
