// Replaces entries in the virtual tables of Arm NN's classes.
//
// A library that is linked with -Bsymbolic-functions calls its own functions directly, so none of
// them can be interposed. Its virtual calls still go through these tables.
#pragma once

namespace pipecheck::preload {

// The entry that holds the function. Null if there is none. `library` is a handle from dlopen.
void** FindVirtual(void* library, const char* table_symbol, const char* function_symbol);

bool Overwrite(void*& entry, void* function);

}  // namespace pipecheck::preload
