// The adapter for C++. <pipecheck/c/adapter.h> says what each call does.
//
//   pipecheck::ServeAdapter(profiler, [&](pipecheck::AdapterRequest& request) {
//     if (request.op() != "run") return false;
//     RunJobs(request.Number("jobs"));
//     return true;
//   });
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "pipecheck/c/adapter.h"
#include "pipecheck/target/profiler.h"

namespace PIPECHECK_TARGET {

class AdapterRequest {
 public:
  AdapterRequest(pipecheck_request* request, std::string_view op) : request_(request), op_(op) {}

  std::string_view op() const { return op_; }
  std::string Text(const char* key) { return pipecheck_request_text(request_, key); }
  std::uint64_t Number(const char* key) { return pipecheck_request_number(request_, key); }
  void Answer(const char* key, std::uint64_t value) {
    pipecheck_request_answer(request_, key, value);
  }
  void Refuse(const std::string& reason) { pipecheck_request_refuse(request_, reason.c_str()); }

 private:
  pipecheck_request* request_;
  std::string_view op_;
};

// A std::exception from it refuses the request.
using AdapterHandler = std::function<bool(AdapterRequest& request)>;

// False if it failed.
bool ServeAdapter(Profiler& profiler, AdapterHandler handler = {});

#ifdef PIPECHECK_DISABLE
inline bool ServeAdapter(Profiler&, AdapterHandler) { return true; }
#endif

}  // namespace PIPECHECK_TARGET

namespace pipecheck {
using target::AdapterRequest;
using target::ServeAdapter;
}  // namespace pipecheck
