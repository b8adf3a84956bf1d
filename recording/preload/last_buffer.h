// Sends what Arm NN writes into a timeline buffer and then forgets: the workloads of an
// asynchronous inference, and the end of a network that is unloaded. Each such buffer is also lost
// to the pool, so the program would abort in the end.
//
// The buffer belongs to a writer that is deleted through its virtual table. So this replaces that
// entry, and commits the buffer first.
#pragma once

namespace pipecheck::preload {

// Call it once, before a runtime is created. `library` is Arm NN's handle from dlopen.
void HookLastBuffer(void* library);

}  // namespace pipecheck::preload
