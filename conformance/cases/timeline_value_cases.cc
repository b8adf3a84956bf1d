// A target is told what to record, and its timeline is compared with that.

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "conformance/cases/adapter.h"
#include "conformance/cases/case_lists.h"
#include "conformance/cases/timeline_watch.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

class Recording {
 public:
  explicit Recording(FakeHost& host) : host_(host), timeline_(host), adapter_(host.trial()) {
    adapter_.Require("timeline");
    timeline_.on_message = [this](const auto& message, const Place&) { OnMessage(message); };
    host_.Handshake();
    timeline_.RequireOn();
    host_.Sync();
  }

  Guid AddEntity(const std::string& name, const std::string& type) {
    wanted_ = {{"name", name}, {"type", type}};
    host_->Stake(kValuesLabel, fmt::format("Had it declare an entity with a name of {} characters.",
                                           name.size()));
    adapter_.Ask(kValuesLabel, {{"op", "add_entity"}, {"name", name}, {"type", type}});
    std::optional<Guid> entity;
    host_->Demand(kValuesLabel, "an entity with that name and type",
                  [&] { return (entity = FindEntity()).has_value(); });
    return entity.value_or(0);
  }

  // With `stall`, nothing is read for the first second.
  void Burst(const std::string& name, Guid entity, int count, bool stall) {
    constexpr int kThreads = 4;
    const auto recorded = static_cast<std::uint64_t>(kThreads) * count;
    host_->Linger(100ms);  // The entity's own start of life is no part of it.
    counted_ = entity;
    events_ = 0;
    host_->Stake(kEventsAccounted,
                 fmt::format("Had it record {} events on {} threads{}.", recorded, kThreads,
                             stall ? ", and read nothing for 1 s" : ""));
    adapter_.Tell({{"op", "events"}, {"entity", name}, {"threads", kThreads}, {"count", count}});
    host_.link().reading = !stall;
    host_->Linger(stall ? 1s : 0s);
    host_.link().reading = true;
    const std::uint64_t dropped =
        WholeNumber(adapter_.AwaitAnswers(kEventsAccounted, 15s), "dropped");
    for (std::uint64_t seen = UINT64_MAX; seen != events_ && events_ + dropped < recorded;) {
      seen = events_;
      host_->WaitFor([&] { return events_ > seen; }, host_->Timeout(Trial::kPatience));
    }
    host_->Linger(100ms);
    if (events_ + dropped != recorded) {
      host_->FailAndEnd(
          kEventsAccounted,
          {fmt::format("{} events, less those dropped", recorded),
           fmt::format("{} arrived, and it says that it dropped {}.", events_, dropped)});
    }
    timeline_.SettleReferences();
  }

 private:
  void OnMessage(const TimelineMessage& message) {
    if (const auto* label = std::get_if<Label>(&message)) {
      const auto matters = [&](const auto& property) { return property.second == label->text; };
      if (label->text == "name" || label->text == "type" || std::ranges::any_of(wanted_, matters)) {
        labels_[label->guid] = label->text;
      }
    } else if (const auto* link = std::get_if<Relationship>(&message)) {
      if (link->type == RelationshipType::kExecution && link->head == counted_) ++events_;
      if (link->type == RelationshipType::kLabel && !wanted_.empty() && !counted_) {
        properties_.emplace(link->tail, *link);
      }
    }
  }

  // Those that have this value. The older form has no attribute to tell the properties apart.
  std::set<Guid> Having(const std::string& property, const std::string& value) const {
    const bool old_form = host_->findings().Failed(kTimelineForm);
    std::set<Guid> entities;
    for (const auto& [guid, text] : labels_) {
      if (text != value) continue;
      for (auto [at, end] = properties_.equal_range(guid); at != end; ++at) {
        const auto attribute = labels_.find(at->second.attribute);
        if (old_form || (attribute != labels_.end() && attribute->second == property)) {
          entities.insert(at->second.head);
        }
      }
    }
    return entities;
  }

  std::optional<Guid> FindEntity() const {
    const std::set<Guid> typed = Having("type", wanted_.at("type"));
    for (const Guid entity : Having("name", wanted_.at("name"))) {
      if (typed.contains(entity)) return entity;
    }
    return std::nullopt;
  }

  FakeHost& host_;
  TimelineWatch timeline_;
  Adapter adapter_;
  std::map<std::string, std::string> wanted_;
  std::map<Guid, std::string> labels_;
  std::multimap<Guid, Relationship> properties_;  // By their value's label.
  std::optional<Guid> counted_;
  std::uint64_t events_ = 0;
};

void LabelsArriveAsGiven(FakeHost& host) {
  // A message can't be split, so it may have to exceed what was declared.
  host->findings().Excuse({&kMaxDataLength});
  Recording recording(host);
  // Each length needs other padding.
  for (const std::size_t size : {9, 10, 11, 12, 5000}) {
    std::string name = "Name <&>\"";
    while (name.size() < size) name += static_cast<char>('a' + name.size() % 26);
    recording.AddEntity(name, fmt::format("pipecheck_type_{}", size));
  }
}

void BurstIsAccountedFor(FakeHost& host) {
  Recording recording(host);
  recording.Burst("Burst", recording.AddEntity("Burst", "pipecheck_burst"), 2000, false);
}

void StalledBurstIsAccountedFor(FakeHost& host) {
  Recording recording(host);
  recording.Burst("Burst", recording.AddEntity("Burst", "pipecheck_burst"), 10000, true);
}

}  // namespace

std::vector<Case> TimelineValueCases() {
  return {
      AdapterCase("values-labels", "Declare entities with short and long names.", {&kValuesLabel},
                  AsHost<LabelsArriveAsGiven>),
      AdapterCase("values-burst", "Record 8,000 events at once on four threads.",
                  {&kEventsAccounted, &kReferencesResolve}, AsHost<BurstIsAccountedFor>),
      AdapterCase("values-burst-stalled", "Record 40,000 events while the host stalls.",
                  {&kEventsAccounted}, AsHost<StalledBurstIsAccountedFor>, 1500ms),
  };
}

}  // namespace pipecheck::conformance
