// The adapter's loop. It uses C's streams, so that it keeps its order with what the program prints.

#include <cerrno>
#include <cstdio>
#include <optional>
#include <stdexcept>
#include <string>
#include <system_error>

#include "pipecheck/c/adapter.h"
#include "reference/adapter/operations.h"
#include "reference/adapter/request.h"

namespace pipecheck::adapter {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kMaxLineSize = std::size_t{1} << 20;

// Nothing at the end of the input.
std::optional<std::string> ReadLine() {
  std::string line;
  for (int byte = 0; (byte = std::getc(stdin)) != '\n';) {
    if (byte != EOF) {
      if (line.size() == kMaxLineSize)
        throw std::invalid_argument("an adapter request is longer than 1 MiB");
      line += static_cast<char>(byte);
    } else if (std::feof(stdin) != 0) {
      return line.empty() ? std::nullopt : std::optional(line);
    } else if (errno == EINTR) {
      std::clearerr(stdin);
    } else {
      throw std::system_error(errno, std::generic_category(), "the adapter can't read");
    }
  }
  return line;
}

void Say(const Json& line) {
  const std::string text = line.dump(-1, ' ', true, Json::error_handler_t::replace) + '\n';
  if (std::fputs(text.c_str(), stdout) == EOF || std::fflush(stdout) == EOF)
    throw std::system_error(errno, std::generic_category(), "the adapter can't write");
}

void Serve(pipecheck_profiler* profiler, pipecheck_request_handler handler, void* context) {
  if (profiler == nullptr) throw std::invalid_argument("the adapter's profiler is NULL");
  Say({{"adapter", 1},
       {"supports", {"counters", "devices", "sets", "late_counters", "jobs", "timeline"}}});
  Operations operations(profiler);
  while (const auto line = ReadLine()) {
    if (line->find_first_not_of(" \t\r") == std::string::npos) continue;
    pipecheck_request request;
    try {
      request.fields = Json::parse(*line);
      if (!request.fields.contains("op"))
        throw std::runtime_error("a request is an object with an op");
      const std::string op = request.Text("op");
      if (!operations.Do(op, request) &&
          (handler == nullptr || handler(&request, op.c_str(), context) == 0))
        throw std::runtime_error("unknown op " + op);
    } catch (const std::exception& error) {
      request.Refuse(error.what());
    }
    Say(request.answer);
  }
}

}  // namespace
}  // namespace pipecheck::adapter

pipecheck_status pipecheck_serve_adapter(pipecheck_profiler* profiler,
                                         pipecheck_request_handler handler, void* context) {
  const auto fail = [](pipecheck_status status, const std::exception& error) {
    std::fprintf(stderr, "pipecheck: %s\n", error.what());
    return status;
  };
  try {
    pipecheck::adapter::Serve(profiler, handler, context);
    return PIPECHECK_OK;
  } catch (const std::invalid_argument& error) {
    return fail(PIPECHECK_INVALID_ARGUMENT, error);
  } catch (const std::system_error& error) {
    return fail(PIPECHECK_CONNECTION_ERROR, error);
  } catch (const std::exception& error) {
    return fail(PIPECHECK_NO_RESOURCES, error);
  }
}
