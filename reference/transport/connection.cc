#include "pipecheck/transport/connection.h"

namespace pipecheck {

IoResult WriteAll(Connection& connection, ByteView bytes, Duration timeout) {
  std::size_t written = 0;
  while (written < bytes.size()) {
    const IoResult result = connection.Write(bytes.subspan(written), timeout);
    if (result.status != IoStatus::kOk) return {result.status, written, result.error};
    written += result.size;
  }
  return {IoStatus::kOk, written};
}

}  // namespace pipecheck
