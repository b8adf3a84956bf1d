// PIPECHECK_CAUSE(name, code, effect, words). See reason.h.
PIPECHECK_CAUSE(kNone, "", kSkip, "")
// The detail is all that is known, as in a report of another release.
PIPECHECK_CAUSE(kOther, "other", kSkip, "{}")
PIPECHECK_CAUSE(kOtherUnfinished, "other-unfinished", kUnfinished, "{}")

// The program gives no occasion.
PIPECHECK_CAUSE(kNoOccasion, "no-occasion", kSkip, "no packet of this run tested that")
PIPECHECK_CAUSE(kNotInTrace, "not-in-trace", kSkip, "the trace has no packet to which that applies")
PIPECHECK_CAUSE(kNoCounters, "no-counters", kSkip, "the target has no counters")
PIPECHECK_CAUSE(kNoSelections, "no-selections", kSkip,
                "the target offers no periodic counters (packet 0/4 is not in its version table)")
PIPECHECK_CAUSE(kNoTimeline, "no-timeline", kSkip, "the target has no timeline")
PIPECHECK_CAUSE(kNoJobs, "no-jobs", kSkip,
                "the target offers no per-job counters (packet 0/5 is not in its version table)")
PIPECHECK_CAUSE(kUnlistedCommand, "unlisted-command", kSkip,
                "the target does not take the command {} (it is not in its version table)")
PIPECHECK_CAUSE(kNoAnsweredCommand, "no-answered-command", kSkip,
                "it lists no command that has an answer")
PIPECHECK_CAUSE(kEveryUidDeclared, "every-uid-declared", kSkip, "it declares every uid")
PIPECHECK_CAUSE(kNoDeviceCounter, "no-device-counter", kSkip, "no counter belongs to a device")
PIPECHECK_CAUSE(kNoSteadyEvents, "no-steady-events", kSkip,
                "the program records no steady stream of events")
PIPECHECK_CAUSE(kNoJobCaptured, "no-job-captured", kSkip,
                "no per-job capture came; give --adapter, or keep running a job with object id {}")
PIPECHECK_CAUSE(kConnectsOnce, "connects-once", kSkip, "the target does not connect again")
PIPECHECK_CAUSE(kNoOwnEnding, "no-own-ending", kSkip,
                "it has no ending of its own on SIGTERM; give --adapter")
PIPECHECK_CAUSE(kNoOwnWork, "no-own-work", kSkip,
                "its own work can't be seen; give --adapter, or keep it recording events")
PIPECHECK_CAUSE(kOwnGrowth, "own-growth", kSkip, "it also grows while nothing is profiled")
PIPECHECK_CAUSE(kNeverExhausted, "never-exhausted", kSkip, "it did not run out of descriptors")
PIPECHECK_CAUSE(kClosedAsItMay, "closed-as-it-may", kSkip, "it closed the connection, as it may")
PIPECHECK_CAUSE(kSelectsNothing, "selects-nothing", kSkip, "the host selects no counters")
PIPECHECK_CAUSE(kKeepsTimelineOff, "keeps-timeline-off", kSkip, "the host keeps the timeline off")
PIPECHECK_CAUSE(kAdapterLacks, "adapter-lacks", kSkip, "the adapter does not support \"{}\"")

// The user did not ask for it.
PIPECHECK_CAUSE(kNeedsAdapter, "needs-adapter", kSkip, "it needs --adapter")
PIPECHECK_CAUSE(kNotChosen, "not-chosen", kSkip, "its cases were not part of this run")
PIPECHECK_CAUSE(kPartlyChosen, "partly-chosen", kSkip,
                "not all of its cases and rules were part of this run")
PIPECHECK_CAUSE(kNoCertification, "no-certification", kSkip, "only `pipecheck {}` can test it")
PIPECHECK_CAUSE(kForeground, "foreground", kSkip, "time is not judged with --foreground")
PIPECHECK_CAUSE(kNotOurProcess, "not-our-process", kSkip,
                "pipecheck ends or limits only a process that it has started and runs itself")
PIPECHECK_CAUSE(kHarmful, "harmful", kLeftOut,
                "its cases may kill the program; give --restart, or --allow-harmful")
PIPECHECK_CAUSE(kNoFurtherConnection, "no-further-connection", kLeftOut,
                "the program offered no further connection; give --restart")

// pipecheck can't see it.
PIPECHECK_CAUSE(kClockUnseen, "clock-unseen", kSkip,
                "its timestamps can't be compared with this machine's clock")
PIPECHECK_CAUSE(kClockAhead, "clock-ahead", kSkip, "its clock is ahead of this machine's")
PIPECHECK_CAUSE(kMemoryUnseen, "memory-unseen", kSkip, "the growth of its memory can't be seen")
PIPECHECK_CAUSE(kProcessUnseen, "process-unseen", kSkip, "its process can't be seen from here")
PIPECHECK_CAUSE(kEmulated, "emulated", kSkip,
                "its memory can't be told from that of the emulator, valgrind or sanitizer")
PIPECHECK_CAUSE(kTooSlow, "too-slow", kSkip, "the program is too slow to get that far")
PIPECHECK_CAUSE(kEndUnseen, "end-unseen", kDoubt,
                "it did not connect again, and whether it still runs can't be seen from here")
PIPECHECK_CAUSE(kEndUnexplained, "end-unexplained", kDoubt,
                "the program went away, and whether it crashed or had finished can't be seen from "
                "here")
PIPECHECK_CAUSE(kChildUnseen, "child-unseen", kDoubt,
                "a child process of the program ended, and only Linux 6.15 or later tells whether "
                "it crashed")
PIPECHECK_CAUSE(kHelperEnded, "helper-ended", kDoubt,
                "the process that connected exited, and it can't be seen whether the process that "
                "lives on is the program or only a wrapper")
PIPECHECK_CAUSE(kEventsStopped, "events-stopped", kDoubt,
                "its events came steadily and then stopped, and a timeline that has died looks like "
                "a program without work; keep it working until it is stopped")
PIPECHECK_CAUSE(kSanitizerStarved, "sanitizer-starved", kDoubt,
                "its sanitizer needs descriptors too; build it with -fno-sanitize=vptr")
PIPECHECK_CAUSE(kUnconfirmed, "unconfirmed", kDoubt,
                "it looked broken by the clock, and no second session could settle that")

// A fault stood in the way.
PIPECHECK_CAUSE(kStoppedBy, "stopped-by", kStopped,
                "the case could not go on, because the program breaks {}")
PIPECHECK_CAUSE(kUndecodable, "undecodable", kStopped, "its {} could not be decoded")
PIPECHECK_CAUSE(kUnframed, "unframed", kStopped, "its packets could not be told apart")
PIPECHECK_CAUSE(kAfterRule, "after-rule", kSkip, "{} has to pass first")

// What was asked for did not run.
PIPECHECK_CAUSE(kEndedEarly, "ended-early", kUnfinished,
                "the process that connected ended before the case was over; make it loop until it "
                "is stopped, or at least live for {} s")
PIPECHECK_CAUSE(kWentAway, "went-away", kUnfinished,
                "the program went away, and whether it crashed, was killed or had finished can't be "
                "seen from here; keep it running, or give --restart")
PIPECHECK_CAUSE(kRefused, "refused", kUnfinished, "the adapter refused {}")
PIPECHECK_CAUSE(kHeldUp, "held-up", kUnfinished,
                "pipecheck was held up, so its flood had a pause; use a less busy machine, or give "
                "--timeout-scale")
PIPECHECK_CAUSE(kScenario, "scenario", kUnfinished, "{}")
PIPECHECK_CAUSE(kNotRun, "not-run", kUnfinished, "the run ended before that")
PIPECHECK_CAUSE(kNoHandshake, "no-handshake", kUnfinished, "no handshake was completed: {}")
PIPECHECK_CAUSE(kNotFuzzed, "not-fuzzed", kUnfinished, "no session got past the handshake")
PIPECHECK_CAUSE(kSessionLost, "session-lost", kUnfinished, "a session could not be run: {}")
PIPECHECK_CAUSE(kMissingConnection, "missing-connection", kUnfinished,
                "there was no connection {}, so its part was not played")
PIPECHECK_CAUSE(kNoVerdict, "no-verdict", kSkip, "the run has no verdict")
