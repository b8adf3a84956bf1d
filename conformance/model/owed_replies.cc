#include "conformance/model/owed_replies.h"

#include <algorithm>
#include <utility>

#include "conformance/monitor/describe.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {
namespace {

std::string NameOfReply(PacketType type) {
  if (type == PacketType::kPeriodicSelection) return "an echo (0/4)";
  return type == PacketType::kJobSelection ? "an echo (0/5)" : "the " + NameOf(type);
}

}  // namespace

void OwedReplies::Add(Reply reply) {
  if (reply.type == PacketType::kJobSelection && ignores_jobs_) return;
  (reply.type == PacketType::kTimelineDirectory ? timeline_owed_ : owed_)
      .push_back(std::move(reply));
}

std::optional<OwedReplies::Reply> OwedReplies::Take(PacketType type, const Place& place,
                                                    const Moment& now) {
  std::deque<Reply>& queue = type == PacketType::kTimelineDirectory ? timeline_owed_ : owed_;
  // One that was passed over may have been dropped, so it is the last that a reply can be.
  auto found = std::ranges::find_if(
      queue, [&](const Reply& each) { return each.type == type && !each.overtaken; });
  if (found == queue.end()) found = std::ranges::find(queue, type, &Reply::type);
  if (found == queue.end()) return std::nullopt;
  const bool behind_an_echo = std::any_of(queue.begin(), found, [&](const Reply& earlier) {
    return earlier.type == PacketType::kPeriodicSelection || echoes_jobs_;
  });
  // A target may also send a directory unasked, so this one counts only if no other follows.
  if (type == PacketType::kCounterDirectory && behind_an_echo && !found->overtaken) {
    found->came_early = true;
    return std::nullopt;
  }
  for (auto earlier = queue.begin(); earlier != found; ++earlier) {
    if (!earlier->overtaken) earlier->overtaken = now.watched();
  }
  Reply reply = *found;
  queue.erase(found);
  ++taken_;
  findings_.Exercise(*reply.rule);
  echoes_jobs_ = echoes_jobs_ || type == PacketType::kJobSelection;
  if (reply.overtaken) {
    findings_.Fail(
        rules::kRepliesInOrder,
        {"replies in the order of their commands",
         "This is " + NameOfReply(type) + ", after the reply to a later command.", place});
  }
  const TimePoint since =
      std::max(reply.asked.watched(), std::exchange(last_reply_, now.watched()));
  // Time away is exact only after a wait, so the watched clock may step back a little.
  const Duration taken = std::max<Duration>(now.watched() - since, 0s);
  if (reply.rule == &rules::kDirectoryAfterAck)
    findings_.Measure("time from acknowledgement to directory",
                      std::chrono::duration<double, std::milli>(taken).count(), "ms");
  if (reply.timed && reply.command && reply.rule != &rules::kDirectoryAfterAck &&
      taken > patience_(tolerance::kPrompt)) {
    findings_.Fail(rules::kAnswersPromptly, Symptom::kTiming,
                   {NameOfReply(type) + " within a second", "It took " + Describe(taken) + ".",
                    reply.command, "", Symptom::kTiming, reply.context});
  }
  return reply;
}

std::optional<Overdue> OwedReplies::Check(const Moment& now) {
  for (const std::deque<Reply>* queue : {&owed_, &timeline_owed_}) {
    if (queue->empty()) continue;
    const Reply reply = queue->front();
    const Duration limit = patience_.ForAnswer() + reply.allowance;
    const bool passed_over =
        reply.overtaken && now.watched() > *reply.overtaken + patience_(tolerance::kOvertaken);
    if (!passed_over && now.watched() <= std::max(reply.asked.watched(), last_reply_) + limit)
      continue;
    // If an echo is missing, a later one may have been taken for it, and nothing was out of order.
    if (reply.came_early && !Has(PacketType::kPeriodicSelection)) {
      return Overdue{
          &rules::kRepliesInOrder,
          {"replies in the order of their commands",
           "The counter directory came before the echo of an earlier selection.", reply.command}};
    }
    const Breach breach{NameOfReply(reply.type),
                        passed_over ? "None came, though a later command was answered."
                                    : "That did not happen within " + Describe(limit) + ".",
                        reply.command,
                        "",
                        Symptom::kSilence,
                        reply.context};
    // One that it usually sends, and has not when the host was away, has been dropped.
    const bool dropped = echoes_jobs_ && now.away - reply.asked.away > tolerance::kDrain.usual;
    if (reply.type != PacketType::kJobSelection || !passed_over || dropped)
      return Overdue{reply.rule, breach};
    // The session can do without these.
    findings_.Fail(*reply.rule, Symptom::kSilence, breach);
    Forget(PacketType::kJobSelection);
    ignores_jobs_ = true;
  }
  return std::nullopt;
}

void OwedReplies::Forget(PacketType type) {
  for (std::deque<Reply>* queue : {&owed_, &timeline_owed_})
    std::erase_if(*queue, [&](const Reply& reply) { return reply.type == type; });
}

bool OwedReplies::Has(PacketType type) const {
  return std::ranges::count(type == PacketType::kTimelineDirectory ? timeline_owed_ : owed_, type,
                            &Reply::type) != 0;
}

bool OwedReplies::Holds(const Moment& now, Care care) const {
  return !timeline_owed_.empty() || std::ranges::any_of(owed_, [&](const Reply& reply) {
    if (reply.type != PacketType::kJobSelection || care == Care::kLast) return true;
    return !reply.overtaken &&
           now.watched() <
               reply.asked.watched() +
                   patience_(echoes_jobs_ ? tolerance::kOvertaken : tolerance::kFirstJobEcho);
  });
}

}  // namespace pipecheck::conformance
