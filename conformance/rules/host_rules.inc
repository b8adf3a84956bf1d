// The rules that a host has to keep, in the order of the specification. Ids never change.
// PIPECHECK_RULE(name, id, level, side, needs, text, evidence)

// Commands.
PIPECHECK_RULE(kHostWellFormed, "host.well-formed-commands", kMust, kHost, kRecording,
               "Each command has a clean header and the body that its type calls for, in the "
               "target's byte order.",
               "Arm NN reads commands by their length, in its own byte order.")
PIPECHECK_RULE(kHostKnownCommands, "host.known-commands", kShould, kHost, kRecording,
               "A host sends only the packet types that hosts send.",
               "Arm NN skips any other, so it has no effect.")
PIPECHECK_RULE(kHostAcknowledgesFirst, "host.acknowledges-first", kMust, kHost, kRecording,
               "The first command is the acknowledgement.", "Arm NN ignores commands until then.")
PIPECHECK_RULE(kHostDeclaredUids, "host.declared-uids", kShould, kHost, kRecording,
               "A selection holds only uids that the target has declared.",
               "Arm NN drops the others.")
PIPECHECK_RULE(kHostUniqueUids, "host.unique-uids", kShould, kHost, kRecording,
               "A selection holds a uid once.",
               "Arm NN 20.08 captures a repeated uid twice, and 681 copies abort it.")

// Handshake.
PIPECHECK_RULE(kHostAcknowledges, "host.acknowledges", kMust, kHost, kProgram,
               "Valid metadata is acknowledged.", "Arm NN sends nothing else until then.")
PIPECHECK_RULE(kHostBigEndian, "host.big-endian", kMust, kHost, kProgram,
               "A big-endian target is acknowledged, kept and commanded, in its own byte order.",
               "gator does this. A target knows only its own order.")
PIPECHECK_RULE(kHostMetadataOrder, "host.metadata-any-order", kMust, kHost, kProgram,
               "The parts of the metadata are found by their offsets, in any order.",
               "gator follows the offsets.")
PIPECHECK_RULE(kHostRepeatedMetadata, "host.repeated-metadata", kMust, kHost, kProgram,
               "Repeated metadata changes nothing: the session goes on, with all that was declared.",
               "Arm NN repeats it each second, and a repeat may cross the acknowledgement.")
PIPECHECK_RULE(kHostNewerMinor, "host.newer-minor-version", kMust, kHost, kProgram,
               "A higher minor or patch version is accepted.",
               "gator looks only at the major version.")
PIPECHECK_RULE(
    kHostTableEntries, "host.version-table", kMust, kHost, kProgram,
    "Unknown entries in the version table, and packets that it does not list, are accepted.",
    "gator accepts both, and Arm NN 20.05 lists neither captures nor timeline messages.")
PIPECHECK_RULE(kHostRefusesMagic, "host.refuses-bad-magic", kShould, kHost, kProgram,
               "Metadata with a bad magic is not acknowledged.",
               "gator closes the connection: the byte order is unknown.")
PIPECHECK_RULE(kHostRefusesMajor, "host.refuses-major-version", kShould, kHost, kProgram,
               "Metadata of another major version is not acknowledged.",
               "gator closes the connection: later packets may be misread.")

// Traffic.
PIPECHECK_RULE(kHostDirectories, "host.accepts-directories", kMust, kHost, kProgram,
               "Any valid counter directory is accepted: empty, large, multi-core, or replacing an "
               "earlier one.",
               "gator accepts them all.")
PIPECHECK_RULE(kHostCaptures, "host.accepts-captures", kMust, kHost, kProgram,
               "Echoes, periodic captures and per-job captures are accepted.",
               "gator accepts them all.")
PIPECHECK_RULE(kHostTimeline, "host.accepts-timeline", kMust, kHost, kProgram,
               "No valid timeline ends the session, whatever its thread id size, declarations and later "
               "directories.",
               "Arm NN has sent both. Its early decoders assumed one.")
PIPECHECK_RULE(kHostShortDirectory, "host.accepts-short-directory", kMust, kHost, kProgram,
               "A timeline directory whose last string lacks its NUL and padding is accepted.",
               "Every Arm NN release sends it so.")
PIPECHECK_RULE(kHostSplitPackets, "host.split-packets", kMust, kHost, kProgram,
               "A packet may arrive in any number of pieces.",
               "The socket is a byte stream, and gator reads it as one.")
PIPECHECK_RULE(kHostJoinedPackets, "host.joined-packets", kMust, kHost, kProgram,
               "Several packets may arrive together.",
               "Arm NN sends three in a row after the acknowledgement.")
PIPECHECK_RULE(kHostKeepsSession, "host.keeps-session", kMust, kHost, kProgram,
               "A valid session is kept, read and followed, however long or quiet it is.",
               "Arm NN connects only once, and runs out of buffers when it is not read.")
PIPECHECK_RULE(kHostSelectsAgain, "host.selects-again", kShould, kHost, kProgram,
               "A host that captures by itself, without an adapter, selects again when a directory "
               "withdraws all its uids.",
               "gator selects after each directory. No values come otherwise.")

// Many targets.
PIPECHECK_RULE(kHostSeveralTargets, "host.several-targets", kMust, kHost, kProgram,
               "At least four targets are served at once, each by what it has declared itself, and as well "
               "as if it were alone.",
               "Every profiled process connects to the same name, and gator serves them all.")
PIPECHECK_RULE(kHostTargetsInTurn, "host.targets-in-turn", kMust, kHost, kProgram,
               "After any number of targets have left, the next is served like the first.",
               "A test suite or a script starts thousands of processes during one capture.")
PIPECHECK_RULE(kHostFreesSessions, "host.frees-sessions", kMust, kHost, kProgram,
               "Descriptors and threads do not pile up as sessions end.",
               "At the usual limit of 1,024 descriptors, no further target can connect.")
PIPECHECK_RULE(kHostSteadyMemory, "host.steady-memory", kShould, kHost, kProgram,
               "A short session that has ended keeps less than 256 KiB of memory.",
               "A host runs beside the profiled program, often on a small board.")
PIPECHECK_RULE(kHostManyTargets, "host.many-targets", kShould, kHost, kProgram,
               "At least 32 targets are served at once.",
               "gator has no limit, and Arm NN does not try again when it is refused.")
PIPECHECK_RULE(kHostLargePackets, "host.large-packets", kShould, kHost, kProgram,
               "A body of over 256 KiB and under 16 MiB is accepted.",
               "A directory of 65,535 counters takes some MiB. gator reads any, but a timeline "
               "packet that does not fit its buffer, 1 MiB when it streams, is fatal to it.")
PIPECHECK_RULE(kHostCleanLimits, "host.clean-limits", kMust, kHost, kProgram,
               "A limit on sessions or sizes costs only the session that goes past it.",
               "Arm NN connects only once, so a session that is dropped is lost for good.")

// Survival.
PIPECHECK_RULE(kHostSurvivesMalformed, "host.survives-malformed", kMust, kHost, kProgram,
               "After a malformed target, the next one is served.",
               "gator closes that one connection and goes on.")
PIPECHECK_RULE(kHostSurvivesCutOff, "host.survives-cut-off", kMust, kHost, kProgram,
               "After a target that hangs up inside a packet, the next one is served.",
               "A program can be killed at any time.")
PIPECHECK_RULE(kHostSurvivesHangUp, "host.survives-unread-commands", kMust, kHost, kProgram,
               "After a target that hangs up with commands unread, all that it sent counts, and "
               "the next one is served.",
               "gator 9.7.2 exits altogether.")
PIPECHECK_RULE(kHostSurvivesSilent, "host.survives-silent-target", kMust, kHost, kProgram,
               "A connection that sends nothing does not hold up the next target.",
               "In gator 9.7.2 it blocks every later target.")
PIPECHECK_RULE(kHostSurvivesStall, "host.survives-stalled-target", kMust, kHost, kProgram,
               "A target that reads no commands holds up no other, and later gets them whole.",
               "A program that is stopped in a debugger reads nothing.")
PIPECHECK_RULE(
    kHostSurvivesGreedy, "host.survives-greedy-target", kMust, kHost, kProgram,
    "A header that claims a huge body costs little memory, and the next target is served.",
    "gator 9.7.2 allocates the claimed length, and aborts when it cannot.")
PIPECHECK_RULE(kHostSurvivesFlood, "host.survives-flood", kMust, kHost, kProgram,
               "A target that sends valid packets without a pause holds up no other.",
               "A busy program does so. gator gives each session a thread of its own.")
PIPECHECK_RULE(kHostSurvivesNoDescriptors, "host.survives-descriptor-limit", kMust, kHost, kProgram,
               "A host that runs out of descriptors keeps its sessions, and serves the next target "
               "once there is room.",
               "Any local process can connect, and the usual limit is 1,024 descriptors.")
PIPECHECK_RULE(kHostNoSanitizerReport, "host.no-sanitizer-report", kMust, kHost, kSanitizer,
               "A sanitizer in the host reports nothing.", "It has found a memory error, a race or undefined behaviour, which is a crash in another build.")

// Decoding.
PIPECHECK_RULE(
    kHostSelectsWhenTold, "host.selects-when-told", kMust, kHost, kAdapter,
    "A host that is told to capture selects the counters of each directory, and stops them when told.",
    "Targets send no values otherwise.")
PIPECHECK_RULE(kHostDecodesValues, "host.decodes-values", kMust, kHost, kAdapter,
               "Each value is reported with its counter, core and time, by the latest directory.",
               "gator does this in both byte orders.")
PIPECHECK_RULE(kHostDecodesDirectory, "host.decodes-directory", kMust, kHost, kAdapter,
               "Each field of a counter's record is decoded, in either byte order.",
               "Arm NN's early decoders swapped class with interpolation, and device with set.")
PIPECHECK_RULE(kHostDecodesTimeline, "host.decodes-timeline", kMust, kHost, kAdapter,
               "Each timeline message is decoded as its latest directory declares, in either byte order.",
               "Arm NN's early decoders assumed the thread id size.")
