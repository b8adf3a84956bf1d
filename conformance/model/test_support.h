// Plays a table's row to a part of the model, in a time that the test sets.
#pragma once

#include <set>
#include <string>

#include "conformance/model/target_model.h"
#include "conformance/rules/rules.h"
#include "conformance/walk/sample_target.h"
#include "reference/wire/encoder.h"

namespace pipecheck::conformance {

using Ids = std::set<std::string>;

inline Ids IdsOf(RuleList rules) {
  Ids ids;
  for (const Rule* rule : rules) ids.emplace(rule->id);
  return ids;
}

// A clock, and what has been found by its time.
class Bench {
 public:
  void Note(const std::optional<Overdue>& overdue) {
    if (overdue) findings.Fail(*overdue->rule, overdue->breach);
  }

  Ids Broken() {
    Ids ids;
    for (const reports::Finding& finding : findings.outcome().findings) ids.insert(finding.rule);
    return ids;
  }

  Findings findings{Side::kTarget};
  Patience patience;
  Moment now{TimePoint(1h)};
};

// A session with a target that has sent its metadata. Each packet goes through the monitor first.
class Session : public Bench {
 public:
  explicit Session(double scale = 1) {
    patience.scale = scale;
    Target(SampleMetadata());
  }

  Session& Target(const Packet& packet) { return Feed(Side::kTarget, packet); }
  Session& Host(const Packet& packet) { return Feed(Side::kHost, packet); }
  Session& Begin() { return Host(Acknowledgement{}).Target(PlainDirectory()); }

  Session& Wait(Duration time) {
    now.real += time;
    Note(model.Check(now));
    return *this;
  }

  Monitor monitor{findings, {.on_packet = [this](const Packet& packet, const Place& place) {
                    place.sender == Side::kHost ? model.OnCommand(packet, place, now)
                                                : model.OnPacket(packet, place, now);
                  }}};
  TargetModel model{findings, monitor, patience, now};

 private:
  Session& Feed(Side sender, const Packet& packet) {
    monitor.set_window({start_, now.ns(), 0});
    monitor.Feed(sender, encoder_.Encode(packet));
    return *this;
  }

  std::uint64_t start_ = now.ns();
  Encoder encoder_;
};

}  // namespace pipecheck::conformance
