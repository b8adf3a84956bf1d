// The thread and the sockets around a Relay.
#pragma once

#include "recording/preload/status.h"

namespace pipecheck::preload {

// Makes Arm NN's unconnected `socket` a connection to a new relay, which looks for hosts where the
// target library would. The relay ends after Arm NN has closed it. False, with the socket as it
// was, if there are no resources or a variable is wrong.
bool StartRelay(int socket, Status& status);

// For the program's exit. Waits until every relay has passed on what it holds, or has given up.
void FlushRelays();

}  // namespace pipecheck::preload
