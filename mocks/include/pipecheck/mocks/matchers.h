// GoogleMock matchers for packets. Each takes a Packet or the packet's own struct, and its
// arguments may be values or matchers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "pipecheck/mocks/decode_all.h"
#include "pipecheck/mocks/printers.h"
#include "pipecheck/wire/packet.h"

namespace pipecheck::mocks {

using PacketMatcher = testing::Matcher<const Packet&>;

namespace internal {

// Lets a Matcher<Packet> take any of the variant's types too.
MATCHER_P(AsPacket, matcher, testing::DescribeMatcher<const Packet&>(matcher, negation)) {
  return matcher.MatchAndExplain(Packet(arg), result_listener);
}

}  // namespace internal

// A packet of type T that `body` matches.
template <typename T>
auto IsPacket(const testing::Matcher<const T&>& body = testing::_) {
  const PacketMatcher matcher = testing::VariantWith<T>(body);
  return internal::AsPacket(matcher);
}

// A periodic selection, or its echo.
inline auto IsSelection(const testing::Matcher<std::chrono::microseconds>& period,
                        const testing::Matcher<const std::vector<Uid>&>& uids) {
  return IsPacket<PeriodicSelection>(
      testing::AllOf(testing::Field("period", &PeriodicSelection::period, period),
                     testing::Field("uids", &PeriodicSelection::uids, uids)));
}
inline auto IsSelection(std::chrono::microseconds period,
                        const testing::Matcher<const std::vector<Uid>&>& uids) {
  return IsSelection(testing::Eq(period), uids);
}

// A periodic or per-job capture with such a value.
inline auto HasValue(Uid uid, const testing::Matcher<std::uint32_t>& value) {
  const testing::Matcher<const std::vector<CounterValue>&> values =
      testing::Contains(testing::AllOf(testing::Field("uid", &CounterValue::uid, uid),
                                       testing::Field("value", &CounterValue::value, value)));
  return testing::AnyOf(
      IsPacket<PeriodicCapture>(testing::Field("values", &PeriodicCapture::values, values)),
      IsPacket<JobCapture>(testing::Field("values", &JobCapture::values, values)));
}

// A counter directory with a counter of such a name.
inline auto HasCounter(const testing::Matcher<const std::string&>& name) {
  return IsPacket<CounterDirectory>(
      testing::Field("categories", &CounterDirectory::categories,
                     testing::Contains(testing::Field(
                         "counters", &CategoryRecord::counters,
                         testing::Contains(testing::Field("name", &CounterRecord::name, name))))));
}

// Timeline messages, among them one of type T that `message` matches.
template <typename T>
auto HasMessage(const testing::Matcher<const T&>& message = testing::_) {
  return IsPacket<TimelineMessages>(
      testing::Field("messages", &TimelineMessages::messages,
                     testing::Contains(testing::VariantWith<T>(message))));
}

inline auto HasLabel(const testing::Matcher<const std::string&>& text) {
  return HasMessage<Label>(testing::Field("text", &Label::text, text));
}

// Bytes from `sender` that are whole packets without a defect, the list of which `packets` matches.
// It suits MockConnection::Write. Timeline messages need their directory among the bytes.
MATCHER_P2(DecodesTo, sender, packets,
           std::string(negation ? "doesn't decode" : "decodes") + " to a list that " +
               testing::DescribeMatcher<const std::vector<Packet>&>(packets)) {
  Defects defects;
  const std::vector<Packet> decoded = internal::DecodeAll(sender, arg, defects);
  *result_listener << "which decodes to " << testing::PrintToString(decoded);
  if (!defects.empty()) *result_listener << " with " << testing::PrintToString(defects);
  return defects.empty() && testing::Value(decoded, packets);
}

}  // namespace pipecheck::mocks
