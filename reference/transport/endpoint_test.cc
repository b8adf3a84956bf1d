#include "pipecheck/transport/endpoint.h"

#include <cstdlib>
#include <stdexcept>
#include <string>

#include <gmock/gmock.h>

namespace pipecheck {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Endpoint, ReadsEachFormAndWritesItBack) {
  EXPECT_EQ(Endpoint::Parse("@gatord_namespace"), Endpoint{});
  EXPECT_EQ(Endpoint::Parse("run/a.sock").kind, Endpoint::Kind::kPath);
  EXPECT_EQ(Endpoint::Parse("tcp:[::1]:80"), (Endpoint{Endpoint::Kind::kTcp, "::1", 80}));
  for (const char* text : {"@name", "/tmp/a b", "tcp:board:65535", "tcp:[::1]:80"}) {
    EXPECT_EQ(Endpoint::Parse(text).ToString(), text);
  }
}

TEST(Endpoint, ABarePortIsOnLoopback) {
  EXPECT_EQ(Endpoint::Parse(" TCP:4000\r\n").ToString(), "tcp:127.0.0.1:4000");
}

TEST(Endpoint, NamesWhatIsWrong) {
  const auto refuses = [](const std::string& text, const char* why) {
    EXPECT_THAT([&] { Endpoint::Parse(text); },
                ThrowsMessage<std::invalid_argument>(HasSubstr(why)))
        << text;
  };
  refuses("", "@NAME");
  refuses("@", "@NAME");
  refuses("tcp:board", "port number");
  refuses("tcp:65536", "port number");
  refuses("tcp::80", "tcp:HOST:PORT");
  refuses("tcp://board:80", "tcp:HOST:PORT");
  refuses('@' + std::string(108, 'x'), "107 bytes");
}

TEST(Endpoint, ComesFromTheEnvironment) {
  setenv(kEndpointVariable, "@mine", 1);
  EXPECT_EQ(Endpoint::FromEnvironment().name, "mine");
  setenv(kEndpointVariable, "tcp:", 1);
  EXPECT_THAT(Endpoint::FromEnvironment,
              ThrowsMessage<std::invalid_argument>(HasSubstr(kEndpointVariable)));
  setenv(kEndpointVariable, "", 1);
  EXPECT_EQ(Endpoint::FromEnvironment(), Endpoint{});
  unsetenv(kEndpointVariable);
  EXPECT_EQ(Endpoint::FromEnvironment(), Endpoint{});
}

}  // namespace
}  // namespace pipecheck
