// How a broken rule showed.
#pragma once

#include <array>
#include <cstdint>

namespace pipecheck::reports {

enum class Symptom : std::uint8_t {
  kBytes,      // What it sent or printed is wrong. That is proof, however rarely it comes.
  kTiming,     // The finding rests on a measurement of time, which a busy machine can spoil.
  kSilence,    // Something that it owed did not come.
  kHangUp,     // It closed the connection.
  kExit,       // It exited with status 0.
  kCrash,      // It ended in any other way.
  kSanitizer,  // A sanitizer reported an error, and the program went on.
  kGrowth,     // It took memory, descriptors or threads.
};

// Reports and lists of known failures store these, so they never change.
inline constexpr std::array kSymptomNames{"bytes", "timing", "silence",   "hang-up",
                                          "exit",  "crash",  "sanitizer", "growth"};

inline const char* NameOf(Symptom symptom) {
  return kSymptomNames.at(static_cast<std::size_t>(symptom));
}

inline bool IsDeath(Symptom symptom) {
  return symptom == Symptom::kExit || symptom == Symptom::kCrash;
}

// The session is over.
inline bool IsLoss(Symptom symptom) { return IsDeath(symptom) || symptom == Symptom::kHangUp; }

// It fails a run whatever the rule's level, and whatever the filters.
inline bool IsFatal(Symptom symptom) { return IsDeath(symptom) || symptom == Symptom::kSanitizer; }

}  // namespace pipecheck::reports
