#include "conformance/ledger/host_ledger.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "conformance/rules/rules.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;
using Texts = std::vector<std::string>;

struct LineKind {
  const char* feature;
  const Rule* rule;
  std::vector<const char*> fields;
};

const LineKind* KindOf(const std::string& event) {
  static const std::map<std::string, LineKind> kKinds{
      {"value", {"values", &kHostDecodesValues, {"name", "core", "timestamp", "value", "uid"}}},
      {"counter",
       {"directory",
        &kHostDecodesDirectory,
        {"category", "name", "description", "class", "interpolation", "multiplier", "units",
         "device", "set", "cores"}}},
      {"label", {"timeline", &kHostDecodesTimeline, {"guid", "text"}}},
      {"entity", {"timeline", &kHostDecodesTimeline, {"guid"}}},
      {"event_class", {"timeline", &kHostDecodesTimeline, {"guid", "name"}}},
      {"relationship",
       {"timeline", &kHostDecodesTimeline, {"type", "guid", "head", "tail", "attribute"}}},
      {"event", {"timeline", &kHostDecodesTimeline, {"guid", "timestamp", "thread"}}}};
  const auto found = kKinds.find(event);
  return found != kKinds.end() ? &found->second : nullptr;
}

// Equal numbers get the same text, however they were written.
std::string TextOf(const Json& value) {
  if (value.is_string()) return value.get_ref<const std::string&>();
  if (value.is_number_unsigned()) return std::to_string(value.get<std::uint64_t>());
  if (!value.is_number_float()) return value.is_null() ? "" : value.dump();
  const auto number = value.get<double>();
  return std::trunc(number) == number ? fmt::format("{:.0f}", number)
                                      : fmt::format("{:.12g}", number);
}

Texts LineOf(const std::string& event, const Json& object) {
  Texts line{event};
  for (const char* field : KindOf(event)->fields) {
    const auto value = object.find(field);
    line.push_back(value != object.end() ? TextOf(*value) : "");
  }
  return line;
}

// Nothing for a message of the target's own.
Texts LineOf(const TimelineMessage& message) {
  using std::to_string;
  if (const auto* label = std::get_if<Label>(&message))
    return {"label", to_string(label->guid), label->text};
  if (const auto* entity = std::get_if<Entity>(&message))
    return {"entity", to_string(entity->guid)};
  if (const auto* type = std::get_if<EventClass>(&message))
    return {"event_class", to_string(type->guid), to_string(type->name.value_or(0))};
  if (const auto* event = std::get_if<Event>(&message))
    return {"event", to_string(event->guid), to_string(event->timestamp), to_string(event->thread)};
  if (const auto* link = std::get_if<Relationship>(&message)) {
    return {"relationship",        to_string(static_cast<int>(link->type)),
            to_string(link->guid), to_string(link->head),
            to_string(link->tail), to_string(link->attribute)};
  }
  return {};
}

std::string KeyOf(const Texts& line) {
  std::string key;
  for (const std::string& field : line) key.append(field).push_back('\0');
  return key;
}

std::string Quote(const std::string& text) {
  constexpr std::size_t kShown = 60;
  const bool number = !text.empty() && text.find_first_not_of("-.0123456789") == std::string::npos;
  if (number && text.size() <= kShown) return text;
  if (text.size() <= kShown) return '"' + text + '"';
  return fmt::format("\"{}...\" ({} characters)", text.substr(0, kShown), text.size());
}

std::string Show(const Texts& line) {
  std::string text = "the " + line[0] + " with";
  for (std::size_t i = 1; i < line.size(); ++i) {
    if (line[i].empty()) continue;
    text += fmt::format(" {} {},", KindOf(line[0])->fields[i - 1], Quote(line[i]));
  }
  text.pop_back();
  return text;
}

std::size_t CountDifferences(const Texts& a, const Texts& b) {
  if (a.empty() || a[0] != b[0]) return SIZE_MAX;
  std::size_t count = 0;
  for (std::size_t i = 1; i < a.size(); ++i) count += a[i] != b[i] ? 1 : 0;
  return count;
}

std::string FirstDifference(const Texts& wanted, const Texts& given) {
  const auto at = std::ranges::mismatch(wanted, given).in1 - wanted.begin();
  return fmt::format("Its {} is {}, not {}.", KindOf(wanted[0])->fields[at - 1],
                     given[at].empty() ? "missing" : Quote(given[at]), Quote(wanted[at]));
}

}  // namespace

void HostLedger::Expect(Line line, const Place& place, bool owed) {
  if (line.empty() || !features_.contains(KindOf(line[0])->feature)) return;
  std::string key = KeyOf(line);
  // A host may describe a counter again at any time.
  if (line[0] == "counter") allowed_[key] = INT32_MAX;
  if (!owed) return void(++allowed_[key]);
  if (KindOf(line[0])->rule == &kHostDecodesTimeline) owed_messages_.insert(next_serial_);
  serials_[std::move(key)].push_back(next_serial_);
  owed_.emplace_hint(owed_.end(), next_serial_++, Entry{std::move(line), place});
}

void HostLedger::ExpectValues(std::uint64_t time, const std::vector<CounterValue>& values,
                              const Place& place, bool owed) {
  const std::map<Uid, std::string>& counters = counters_[place.connection];
  const bool uids = features_.contains("uids");
  for (const auto& [uid, value] : values) {
    auto counter = counters.upper_bound(uid);
    if (counter-- == counters.begin()) continue;
    Expect({"value", counter->second, std::to_string(uid - counter->first), std::to_string(time),
            std::to_string(value), uids ? std::to_string(uid) : ""},
           place, owed);
  }
}

void HostLedger::OnDirectory(const CounterDirectory& directory, const Place& place, bool owed) {
  std::map<Uid, std::string>& counters = counters_[place.connection] = {};
  for (const CategoryRecord& category : directory.categories) {
    for (const CounterRecord& counter : category.counters) {
      counters.emplace(counter.first_uid, counter.name);
      Expect(LineOf("counter", DescribeCounter(directory, category, counter)), place, owed);
    }
  }
}

void HostLedger::OnSent(const Packet& packet, const Place& place, bool owed) {
  if (const auto* capture = std::get_if<PeriodicCapture>(&packet)) {
    ExpectValues(capture->timestamp, capture->values, place, owed);
  } else if (const auto* job = std::get_if<JobCapture>(&packet)) {
    ExpectValues(job->timestamp, job->values, place, owed);
  } else if (const auto* directory = std::get_if<CounterDirectory>(&packet)) {
    OnDirectory(*directory, place, owed);
  } else if (const auto* timeline = std::get_if<TimelineMessages>(&packet)) {
    for (const TimelineMessage& message : timeline->messages) Expect(LineOf(message), place, owed);
  }
}

void HostLedger::OnReport(const Json& object) {
  const std::string event = TextOf(object["event"]);
  const LineKind* const kind = KindOf(event);
  if (wrong_ || kind == nullptr || !features_.contains(kind->feature)) return;
  Line line = LineOf(event, object);
  if (event == "value" && !features_.contains("uids")) line.back().clear();
  const std::string key = KeyOf(line);
  if (const auto found = serials_.find(key); found != serials_.end()) {
    const std::uint64_t serial = found->second.front();
    if (kind->rule == &kHostDecodesTimeline) CheckOrder(serial);
    found->second.pop_front();
    if (found->second.empty()) serials_.erase(found);
    owed_.erase(serial);
    owed_messages_.erase(serial);
    ++paid_;
    return findings_.Exercise(*kind->rule);
  }
  if (const auto found = allowed_.find(key); found != allowed_.end() && found->second > 0) {
    --found->second;
    return;
  }
  if (event == "value" && overlooked_.contains(TextOf(object.value("timestamp", Json())))) return;
  if (!distrusted_) wrong_ = Explain(line);
  stray_ = std::move(line);
}

// With messages of several targets under way, it can't be told whose a line is.
void HostLedger::CheckOrder(std::uint64_t serial) {
  if (serial == *owed_messages_.begin() || distrusted_ || counters_.size() != 1) return;
  const Entry& first = owed_.at(*owed_messages_.begin());
  const Entry& reported = owed_.at(serial);
  if (first.place.connection != reported.place.connection) return;
  wrong_ = {&kHostDecodesTimeline,
            {"it to report " + Show(first.line),
             "It went on to a later message, " + Show(reported.line) + ".", first.place}};
}

Overdue HostLedger::Explain(const Line& reported) const {
  const Rule* const rule = KindOf(reported[0])->rule;
  const Entry* nearest = nullptr;
  std::size_t least = SIZE_MAX;
  for (const auto& [serial, entry] : owed_) {
    const std::size_t count = CountDifferences(entry.line, reported);
    if (count < least) nearest = &entry;
    least = std::min(least, count);
  }
  if (nearest == nullptr) {
    return {rule,
            {"it to report only what was sent, and each thing once",
             "It reported " + Show(reported) + "."}};
  }
  return {rule,
          {"it to report " + Show(nearest->line), FirstDifference(nearest->line, reported),
           nearest->place}};
}

Overdue HostLedger::Missing() const {
  const Entry& oldest = owed_.begin()->second;
  const bool near = CountDifferences(stray_, oldest.line) == 1;
  return {KindOf(oldest.line[0])->rule,
          {"it to report " + Show(oldest.line),
           near ? FirstDifference(oldest.line, stray_) : "It reported nothing like that.",
           oldest.place}};
}

void HostLedger::Excuse(std::uint32_t connection) {
  std::erase_if(owed_, [&](const auto& each) {
    const auto& [serial, entry] = each;
    if (entry.place.connection != connection) return false;
    const std::string key = KeyOf(entry.line);
    ++allowed_[key];
    std::erase(serials_.at(key), serial);
    if (serials_.at(key).empty()) serials_.erase(key);
    owed_messages_.erase(serial);
    return true;
  });
}

}  // namespace pipecheck::conformance
