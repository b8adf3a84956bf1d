// A connection whose every call is a GoogleMock expectation.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include <gmock/gmock.h>

#include "pipecheck/transport/connection.h"

namespace pipecheck::mocks {

// Unless told otherwise it is open, takes every write whole, and has nothing to read.
class MockConnection : public Connection {
 public:
  MockConnection() {
    ON_CALL(*this, IsOpen).WillByDefault(testing::Return(true));
    ON_CALL(*this, Write).WillByDefault([](ByteView bytes, Duration /*timeout*/) {
      return IoResult{.size = bytes.size()};
    });
    ON_CALL(*this, Read).WillByDefault(testing::Return(IoResult{.status = IoStatus::kTimeout}));
  }

  MOCK_METHOD(bool, IsOpen, (), (const, override));
  MOCK_METHOD(void, Close, (), (override));
  MOCK_METHOD(IoResult, Write, (ByteView bytes, Duration timeout), (override));
  MOCK_METHOD(IoResult, Read, (std::span<std::uint8_t> buffer, Duration timeout), (override));
  MOCK_METHOD(std::optional<bool>, PeerHasRead, (), (const, override));
};

// An action for Read. Each call gives as many more of `bytes` as fit, and then a timeout.
inline auto Deliver(Bytes bytes) {
  return [rest = std::make_shared<Bytes>(std::move(bytes))](std::span<std::uint8_t> buffer,
                                                            Duration /*timeout*/) -> IoResult {
    if (rest->empty()) return {.status = IoStatus::kTimeout};
    const std::size_t size = std::min(buffer.size(), rest->size());
    std::copy_n(rest->begin(), size, buffer.begin());
    rest->erase(rest->begin(), rest->begin() + static_cast<std::ptrdiff_t>(size));
    return {.size = size};
  };
}

}  // namespace pipecheck::mocks
