// The host's timeline model: its answers agree with each other and with the messages, and do not
// depend on their order.
#include <algorithm>
#include <string>
#include <vector>

#include "fuzz/targets/targets.h"
#include "pipecheck/host/timeline_model.h"
#include "reference/wire/decoder.h"

namespace pipecheck::fuzz {
namespace {

std::vector<TimelineMessage> MessagesIn(ByteView stream) {
  std::vector<TimelineMessage> messages;
  Decoder decoder(Side::kTarget);
  Framer framer;
  framer.Feed(stream);
  while (const auto frame = framer.Next()) {
    if (FamilyOf(frame->type) != 1) continue;
    Defects ignored;
    const Packet packet = decoder.Decode(*frame, ignored);
    if (const auto* body = std::get_if<TimelineMessages>(&packet)) {
      messages.insert(messages.end(), body->messages.begin(), body->messages.end());
    }
  }
  return messages;
}

TimelineModel ModelOf(const std::vector<TimelineMessage>& messages,
                      std::size_t limit = TimelineModel::kMostMessages) {
  TimelineModel model(limit);
  for (const TimelineMessage& message : messages) {
    if (const auto* m = std::get_if<Label>(&message)) model.OnLabel({m->guid, m->text}, {});
    if (const auto* m = std::get_if<Entity>(&message)) model.OnEntity(*m, {});
    if (const auto* m = std::get_if<EventClass>(&message)) model.OnEventClass(*m, {});
    if (const auto* m = std::get_if<Relationship>(&message)) model.OnRelationship(*m, {});
    if (const auto* m = std::get_if<Event>(&message)) model.OnEvent(*m, {});
  }
  return model;
}

void CheckEntity(const TimelineModel& model, const ModelEntity& entity) {
  Require(model.FindEntity(entity.guid()) == entity, "an entity is found by its GUID");
  for (const ModelEntity& child : entity.children()) {
    Require(std::ranges::count(child.parents(), entity) == 1, "a child has its parent, once");
  }
  for (const ModelEntity& output : entity.outputs()) {
    Require(std::ranges::count(output.inputs(), entity) == 1, "a connection has both its ends");
  }
  for (const ModelEntity& run : entity.executions()) {
    Require(run.execution_of().has_value(), "an execution is of something");
  }
  Require(std::ranges::is_sorted(entity.events(), {}, &ModelEvent::timestamp),
          "events are in order of time");
}

// All that can be asked of a model, in a form that two models can share.
std::vector<std::string> Answers(const TimelineModel& model) {
  std::vector<std::string> answers{std::to_string(model.completed_inferences()),
                                   std::to_string(model.event_count())};
  model.ForEachEntity([&](const ModelEntity& entity) {
    std::string answer = std::to_string(entity.guid()).append(entity.name()).append(entity.type());
    for (const ModelEntity& child : entity.children()) answer += ' ' + std::to_string(child.guid());
    for (const ModelEvent& event : entity.events()) answer += event.name;
    answers.push_back(std::move(answer));
  });
  for (const Guid guid : model.Unresolved()) answers.push_back('?' + std::to_string(guid));
  std::ranges::sort(answers);
  return answers;
}

}  // namespace

void FuzzTimeline(ByteView input) {
  std::vector<TimelineMessage> messages = MessagesIn(input);
  const TimelineModel model = ModelOf(messages);
  model.ForEachEntity([&](const ModelEntity& entity) { CheckEntity(model, entity); });

  constexpr std::size_t kLimit = 8;
  const TimelineModel limited = ModelOf(messages, kLimit);
  Require(limited.event_count() <= kLimit &&
              (limited.ignored_messages() > 0 || limited.event_count() == model.event_count()),
          "a full model ignores messages, and counts them");

  if (!model.Conflicts().empty()) return;
  for (const TimelineMessage& message : messages) {
    const auto* label = std::get_if<Label>(&message);
    Require(label == nullptr || model.FindLabel(label->guid) == label->text, "labels are kept");
  }
  // Among links the order has a meaning, so they keep theirs.
  const auto declarations = std::stable_partition(
      messages.begin(), messages.end(),
      [](const TimelineMessage& message) { return std::holds_alternative<Relationship>(message); });
  std::reverse(declarations, messages.end());
  Require(Answers(ModelOf(messages)) == Answers(model),
          "a declaration may come after the links that name it");
}

}  // namespace pipecheck::fuzz
