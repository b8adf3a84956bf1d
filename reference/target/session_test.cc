#include "reference/target/session.h"

#include <algorithm>
#include <sstream>

#include "reference/target/test_support.h"

namespace pipecheck::target {
namespace {

TEST(Session, RepeatsItsMetadataAndIgnoresCommandsUntilAcknowledged) {
  Rig rig({.metadata_interval = 300ms});
  EXPECT_THAT(rig.Take(), IsEmpty());
  rig.session.Connect(rig.clock.Now());
  EXPECT_EQ(TypesOf(rig.Ask(DirectoryRequest{})), Types{kMetadata});
  EXPECT_EQ(rig.session.NextDeadline(rig.clock.Now()), rig.clock.Now() + 300ms);
  EXPECT_THAT(rig.After(299ms), IsEmpty());
  EXPECT_EQ(TypesOf(rig.After(1ms)), Types{kMetadata});

  rig.clock.Advance(1h);
  EXPECT_EQ(TypesOf(rig.Ask(Acknowledgement{})),
            (Types{kCounterDirectory, kTimelineDirectory, kTimelineMessages}));
  EXPECT_THAT(rig.Ask(Acknowledgement{}), IsEmpty());
}

TEST(Session, WithoutATimelineListsAndSendsNone) {
  Rig rig({.timeline = TimelineMode::kNone, .process_name = std::string(5000, '\xff')});
  rig.session.Connect(rig.clock.Now());
  const auto metadata = std::get<Metadata>(rig.Take().at(0));
  EXPECT_EQ(metadata.versions.size(), 9);
  EXPECT_EQ(metadata.process_name.size(), 255);
  EXPECT_EQ(TypesOf(rig.Ask(Acknowledgement{})), Types{kCounterDirectory});
  EXPECT_EQ(TypesOf(rig.Ask(DirectoryRequest{})), Types{kCounterDirectory});
  EXPECT_THAT(rig.Ask(ActivateTimeline{}), IsEmpty());
}

TEST(Session, SkipsMalformedCommandsAndReportsTheFirst) {
  Rig rig;
  rig.Handshake();
  for (int i = 0; i < 2; ++i) EXPECT_THAT(rig.Ask(RawPacket{kPeriodicSelection, {1}}), IsEmpty());
  const auto errors = rig.session.TakeErrors();
  ASSERT_EQ(errors.size(), 1);
  EXPECT_THAT(errors[0].message, HasSubstr("(0/4) at byte 8"));
  EXPECT_EQ(rig.session.state(), State::kActive);
}

TEST(Session, HangsUpOnAnAbsurdLength) {
  Rig rig;
  rig.Handshake();
  Bytes header(kHeaderSize);
  StoreHeader(header.data(), kPeriodicSelection, 1U << 30, kNativeOrder);
  rig.session.Receive(header, rig.clock.Now());
  EXPECT_EQ(rig.session.state(), State::kNotConnected);
  EXPECT_THAT(rig.session.TakeErrors().at(0).message, HasSubstr("too long"));
  EXPECT_THAT(rig.Handshake(), testing::Not(IsEmpty()));
}

TEST(Session, AStalledHostLosesNoReplyAndCostsBoundedMemory) {
  Rig rig({.timeline = TimelineMode::kNone});
  rig.registry().AddCounter(
      {.category = "A", .name = "a", .description = std::string(1 << 19, 'x')});
  rig.Handshake();
  for (int i = 0; i < 12; ++i) rig.Send(DirectoryRequest{});
  EXPECT_FALSE(rig.session.wants_input());
  EXPECT_EQ(rig.Take().size(), 8);
  EXPECT_EQ(rig.Take().size(), 4);
  EXPECT_TRUE(rig.session.wants_input());
}

}  // namespace
}  // namespace pipecheck::target
