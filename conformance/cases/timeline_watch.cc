#include "conformance/cases/timeline_watch.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "conformance/monitor/describe.h"

namespace pipecheck::conformance {

TimelineWatch::TimelineWatch(FakeHost& host) : host_(host) {
  host_.on_timeline = [this](const Packet& packet, const Place& place) { OnPacket(packet, place); };
}

void TimelineWatch::OnPacket(const Packet& packet, const Place& place) {
  damaged_ = damaged_ || std::holds_alternative<RawPacket>(packet);
  if (TypeOf(packet) == PacketType::kTimelineDirectory) ++directories_;
  const auto* messages = std::get_if<TimelineMessages>(&packet);
  if (messages == nullptr || messages->messages.empty()) return;
  if (packets_++ > 0) longest_gap_ = std::max(longest_gap_, host_->Now() - last_packet_);
  last_packet_ = host_->Now();
  bool has_events = false;
  for (const TimelineMessage& message : messages->messages) {
    has_events = has_events || std::holds_alternative<Event>(message);
    const auto* label = std::get_if<Label>(&message);
    if (label != nullptr && std::ranges::count(kWellKnownLabels, label->text) != 0) {
      well_known_.insert(label->text);
    }
    if (on_message) on_message(message, place);
  }
  if (has_events) ++packets_with_events_;
}

void TimelineWatch::RequireReadable() {
  host_->Require(!damaged_, "its timeline could not be decoded");
}

bool TimelineWatch::WaitFor(const Condition& condition, Duration timeout) {
  const bool met = host_->WaitFor([&] { return damaged_ || condition(); }, timeout);
  RequireReadable();
  return met;
}

bool TimelineWatch::TargetHasOne() const {
  return host_.Lists(PacketType::kTimelineDirectory) ||
         host_.Lists(PacketType::kTimelineMessages) || directories_ > 0;
}

bool TimelineWatch::TryToSwitchOn() {
  // A timeline that starts on follows the counter directory closely.
  const auto on = [&] { return packets_ > 0 || damaged_; };
  if (host_->WaitFor(on, host_->Window(200ms))) return true;
  if (!TargetHasOne()) return false;
  host_.Send(ActivateTimeline{});
  if (!host_.Lists(PacketType::kActivateTimeline)) return host_->WaitFor(on, host_->Window(1s));
  if (directories_ == 0) {
    host_->Demand(rules::kActivation, "the timeline directory (1/0) after 0/6",
                  [&] { return directories_ > 0 || damaged_; });
  }
  return true;
}

void TimelineWatch::RequireOn() {
  const bool on = TryToSwitchOn();
  host_->Require(TargetHasOne(), "the target has no timeline");
  host_->Require(on, "its timeline is off, and it does not list 0/6");
  RequireReadable();
}

void TimelineWatch::AwaitWellKnownLabels() {
  // Releases with the older form knew fewer labels.
  const auto all = [&] {
    return well_known_.size() == kWellKnownLabels.size() ||
           host_->findings().Failed(rules::kTimelineForm);
  };
  const bool came = WaitFor(all, host_->Timeout(Trial::kPatience));
  if (host_->findings().Failed(rules::kTimelineForm)) {
    return host_->findings().Skip(rules::kLabelsDeclared, "its timeline has the older form");
  }
  std::vector<std::string_view> missing(kWellKnownLabels.begin(), kWellKnownLabels.end());
  std::erase_if(missing, [&](std::string_view text) { return well_known_.contains(text); });
  host_->Check(rules::kLabelsDeclared, came,
               {"all 15 well-known labels",
                fmt::format("These did not come: {}.", fmt::join(missing, ", "))});
}

bool TimelineWatch::AwaitEvents() {
  // Several threads may each send a packet at once, so a burst alone is no sign of steady work.
  const std::uint64_t enough = packets_with_events_ + 4;
  const TimePoint lasting = host_->Now() + 100ms;
  flowing_ = WaitFor([&] { return packets_with_events_ >= enough && last_packet_ >= lasting; },
                     host_->Window(3s));
  return flowing_;
}

void TimelineWatch::SwitchOff() {
  host_->Require(host_.Lists(PacketType::kDeactivateTimeline), "the target does not list 0/7");
  const Duration silence = std::max(host_->Window(500ms), 5 * longest_gap_);
  host_->findings().set_context("Sent 0/7 while the timeline was on.");
  host_.Send(DeactivateTimeline{});
  const std::optional<Place> command = host_.link().last_write();
  host_.Sync();
  // Work in flight may be recorded to its end.
  const TimePoint handled = host_->Now();
  const Duration grace = host_->Window(1500ms) + longest_gap_;
  const auto silent = [&] { return host_->Now() - std::max(handled, last_packet_) >= silence; };
  const auto goes_on = [&] { return last_packet_ > handled + grace; };
  // Asking twice keeps a pause of this process from passing for the target's silence.
  while (!goes_on() && !(silent() && (host_->Linger(50ms), silent()))) host_->Linger(10ms);
  if (goes_on()) {
    host_->FailAndEnd(
        rules::kDeactivation,
        {"no more timeline messages", "They still came " + Describe(grace) + " later.", command});
  }
  if (flowing_) host_->findings().Exercise(rules::kDeactivation);
}

void TimelineWatch::SwitchOnAgain() {
  host_->Require(host_.Lists(PacketType::kActivateTimeline), "the target does not list 0/6");
  well_known_.clear();
  const std::uint64_t before = directories_;
  host_->findings().set_context("Sent 0/7, waited for silence, and sent 0/6.");
  host_.Send(ActivateTimeline{});
  host_->Demand(rules::kActivation, "the timeline directory (1/0)",
                [&] { return directories_ > before; });
}

void TimelineWatch::SettleReferences() {
  Monitor& monitor = host_.link().monitor();
  const std::uint64_t so_far = monitor.packets(Side::kTarget);
  host_->WaitFor([&] { return !monitor.timeline().HasUnresolved(so_far); }, host_->Window(2s));
  monitor.timeline().ReportUnresolved(so_far);
}

}  // namespace pipecheck::conformance
