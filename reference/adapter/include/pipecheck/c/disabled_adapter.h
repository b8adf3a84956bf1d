// The adapter under PIPECHECK_DISABLE. adapter.h includes this.
#pragma once
#ifdef __GNUC__
#pragma GCC system_header
#endif

#include "pipecheck/c/adapter.h"

PIPECHECK_API pipecheck_status pipecheck_serve_adapter(pipecheck_profiler* profiler,
                                                       pipecheck_request_handler handler,
                                                       void* context) {
  return PIPECHECK_OK;
}
PIPECHECK_API const char* pipecheck_request_text(pipecheck_request* request, const char* key) {
  return "";
}
PIPECHECK_API uint64_t pipecheck_request_number(pipecheck_request* request, const char* key) {
  return 0;
}
PIPECHECK_API void pipecheck_request_answer(pipecheck_request* request, const char* key,
                                            uint64_t value) {}
PIPECHECK_API void pipecheck_request_refuse(pipecheck_request* request, const char* reason) {}
