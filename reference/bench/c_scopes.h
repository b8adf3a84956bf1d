// Scopes as a C compiler sees them.
#pragma once

#include "pipecheck/c/target.h"

#ifdef __cplusplus
extern "C" {
#endif

void RecordScopesInC(pipecheck_profiler* profiler, size_t count);

#ifdef __cplusplus
}
#endif
