// A test mode for a program on the target library: it answers the requests of `pipecheck target
// --adapter`, which docs/targets.md lists. Link pipecheck::adapter.
#pragma once

#include "pipecheck/c/target.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(readability-identifier-naming): C has its own conventions.

// It is valid until the handler returns.
typedef struct pipecheck_request pipecheck_request;

// Gets each request whose `op` is none of pipecheck's, does the work, and gives 0 if it does not
// know the op either. The answer is "ok", unless the request was refused.
typedef int (*pipecheck_request_handler)(pipecheck_request* request, const char* op, void* context);

// Answers requests from standard input on standard output, until the input ends. Start the profiler
// first. `handler` may be NULL. If it fails, it says why on standard error.
PIPECHECK_API pipecheck_status pipecheck_serve_adapter(pipecheck_profiler* profiler,
                                                       pipecheck_request_handler handler,
                                                       void* context);

// A field, which is "" or 0 if it is absent. One of another type refuses the request, and is "" or
// 0.
PIPECHECK_API const char* pipecheck_request_text(pipecheck_request* request, const char* key);
PIPECHECK_API uint64_t pipecheck_request_number(pipecheck_request* request, const char* key);
// Adds a field to the answer.
PIPECHECK_API void pipecheck_request_answer(pipecheck_request* request, const char* key,
                                            uint64_t value);
// The first reason is the one that is sent.
PIPECHECK_API void pipecheck_request_refuse(pipecheck_request* request, const char* reason);

// NOLINTEND(readability-identifier-naming)

#ifdef __cplusplus
}
#endif

#ifdef PIPECHECK_DISABLE
#include "pipecheck/c/disabled_adapter.h"
#endif
