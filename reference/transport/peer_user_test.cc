#include "reference/transport/peer_user.h"

#include <unistd.h>

#include <chrono>
#include <stdexcept>
#include <string>

#include <gmock/gmock.h>

namespace pipecheck::transport {
namespace {

constexpr std::uint32_t kStranger = 54321;

TEST(PeerUser, AcceptsOnlyItselfAndRootUnlessTold) {
  EXPECT_TRUE(PeerUser().Accepts(geteuid()));
  EXPECT_TRUE(PeerUser().Accepts(0));
  EXPECT_FALSE(PeerUser().Accepts(kStranger));
  EXPECT_FALSE(PeerUser::Parse("").Accepts(kStranger));

  const PeerUser told = PeerUser::Parse("54321");
  EXPECT_TRUE(told.Accepts(kStranger));
  EXPECT_TRUE(told.Accepts(geteuid()));
  EXPECT_FALSE(told.Accepts(kStranger + 1));
}

TEST(PeerUser, ReadsWhatItWrites) {
  EXPECT_EQ(NameOfUser(0), "root");
  for (const std::uint32_t user : {0U, kStranger})
    EXPECT_EQ(PeerUser::Parse(NameOfUser(user)).named(), user);
}

TEST(PeerUser, RefusesWhatNamesNoUser) {
  for (const char* const text : {"no such user", "-1", "12x", "4294967296"}) {
    EXPECT_THAT([&] { PeerUser::Parse(text); },
                testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(text)));
  }
}

TEST(PeerUser, OnlyAUnixSocketNamesItsPeer) {
  constexpr std::chrono::seconds kPatience(60);
  Listener local(Endpoint{.name = "pipecheck-peer-user-" + std::to_string(getpid())});
  const auto target = Connect(local.endpoint(), kPatience);
  EXPECT_EQ(target->PeerUid(), geteuid());
  EXPECT_EQ(local.Accept(kPatience)->PeerUid(), geteuid());

  const Listener remote(Endpoint::Parse("tcp:0"));
  const auto connection = Connect(remote.endpoint(), kPatience);
  EXPECT_EQ(connection->PeerUid(), std::nullopt);
  EXPECT_TRUE(PeerUser().Accepts(*connection));
}

}  // namespace
}  // namespace pipecheck::transport
