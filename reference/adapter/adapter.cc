#include "pipecheck/adapter/adapter.h"

#include "reference/target_c/handles.h"

namespace pipecheck::target {

bool ServeAdapter(Profiler& profiler, AdapterHandler handler) {
  const auto call = [](pipecheck_request* request, const char* op, void* context) {
    AdapterRequest wrapped(request, op);
    return (*static_cast<AdapterHandler*>(context))(wrapped) ? 1 : 0;
  };
  pipecheck_profiler borrowed(profiler);
  return pipecheck_serve_adapter(&borrowed, handler ? +call : nullptr, &handler) == PIPECHECK_OK;
}

}  // namespace pipecheck::target
