#include "conformance/model/reactions.h"

#include <fmt/format.h>

namespace pipecheck::conformance {

void Reactions::OnCommand(const Rule* rule, const Place& place) {
  rule_ = rule;
  command_ = place;
  read_.reset();
  followed_.reset();
}

void Reactions::OnRead(const Moment& now) {
  if (!read_) read_ = now.watched();
}

void Reactions::OnRepeat(std::size_t repeat, const Moment& now) {
  if (now.watched() < excused_until_) return;
  if (rule_ == nullptr || (read_ && now.watched() > *read_ + patience_(tolerance::kReaction))) {
    unprovoked_.set(repeat);
  } else if (!followed_.test(repeat)) {
    followed_.set(repeat);
    ++suspects_[rule_].commands.at(repeat);
    suspects_[rule_].place = command_;
  }
}

void Reactions::Finish() {
  constexpr std::array<const char*, kRepeats> kNames{
      "the well-known labels", "its event classes",      "its entities",
      "its structure",         "the timeline directory", "the counter directory"};
  for (const auto& [rule, suspect] : suspects_) {
    for (std::size_t repeat = kRepeats; repeat-- > 0;) {
      if (unprovoked_.test(repeat) || suspect.commands.at(repeat) < tolerance::kReactions) continue;
      findings_.Fail(*rule, Symptom::kTiming,
                     {"no answer",
                      fmt::format("It sent {} again after {} such commands, and never otherwise.",
                                  kNames.at(repeat), suspect.commands.at(repeat)),
                      suspect.place});
      break;
    }
  }
}

}  // namespace pipecheck::conformance
