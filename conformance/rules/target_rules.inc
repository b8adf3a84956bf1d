// The rules that a target has to keep, in the order of the specification. Ids never change.
// PIPECHECK_RULE(name, id, level, side, needs, text, evidence)

// Framing.
PIPECHECK_RULE(kReservedBits, "framing.reserved-bits", kMust, kTarget, kRecording,
               "Bits 15 to 0 of a header's first word are zero.",
               "gator closes the connection on any of them.")
PIPECHECK_RULE(kNoStreamId, "framing.no-stream-id", kMust, kTarget, kRecording,
               "A timeline packet has stream id 0.",
               "gator takes any other for an unknown type and closes the connection.")
PIPECHECK_RULE(kNoSequenceNumber, "framing.no-sequence-number", kMust, kTarget, kRecording,
               "A timeline packet has no sequence number.",
               "gator reads the flag as part of the length.")
PIPECHECK_RULE(kKnownType, "framing.known-type", kMust, kTarget, kRecording,
               "A target sends only the packet types that targets send.",
               "gator closes the connection on an unknown or host-only type.")
PIPECHECK_RULE(kLength, "framing.length", kMust, kTarget, kRecording,
               "A header gives the length of its body, which follows in full.",
               "gator reads exactly that many bytes, so a wrong length loses every later packet.")
PIPECHECK_RULE(kWholeRecording, "framing.whole-recording", kShould, kTarget, kRecording,
               "A recording ends where a packet ends.", "The packet that was cut off is lost.")
PIPECHECK_RULE(
    kMaxDataLength, "framing.max-data-length", kShould, kTarget, kRecording,
    "No body is longer than the max_data_length of the metadata.",
    "No receiver enforces it, but one that sizes its buffers by it would lose the packet.")
PIPECHECK_RULE(kSplitHeader, "framing.split-header", kMust, kTarget, kProgram,
               "A command's header may arrive in any number of pieces.",
               "The socket is a byte stream. Arm NN 20.08 aborts, and 23.08 loses the command.")
PIPECHECK_RULE(
    kSplitBody, "framing.split-body", kMust, kTarget, kProgram,
    "A command's body may arrive after its header, in any number of pieces.",
    "The socket is a byte stream. Arm NN 20.08 aborts, and 23.08 reads the body as a header.")
PIPECHECK_RULE(kJoinedCommands, "framing.joined-commands", kMust, kTarget, kProgram,
               "Commands that arrive together are all obeyed.",
               "gator sends four commands in a row when a target connects.")
PIPECHECK_RULE(kUnknownSurvived, "framing.unknown-survived", kMust, kTarget, kProgram,
               "A packet of an unknown type does not crash the program.",
               "gator sends commands that a target has not listed.")
PIPECHECK_RULE(kUnknownSkipped, "framing.unknown-skipped", kShould, kTarget, kProgram,
               "A packet of an unknown type is skipped by its length.",
               "Arm NN skips it. A target that does not loses its session to a newer host.")
PIPECHECK_RULE(
    kHugeLengthSurvived, "framing.huge-length-survived", kMust, kTarget, kProgram,
    "A header that claims a huge body does not crash the program.",
    "Any local process can listen on the socket's name. Closing the connection is enough.")

// Handshake.
PIPECHECK_RULE(
    kMetadataFirst, "handshake.metadata-first", kMust, kTarget, kRecording,
    "The first packet is stream metadata, sent unasked.",
    "gator learns the byte order from it, and refuses a connection that starts otherwise.")
PIPECHECK_RULE(kSilentUntilAck, "handshake.silent-until-acknowledged", kShould, kTarget, kProgram,
               "Until it is acknowledged, a target sends only metadata and ignores commands.",
               "gator puts up with early packets, but a host that refuses the metadata has not "
               "asked for them.")
PIPECHECK_RULE(
    kMetadataPaced, "handshake.metadata-paced", kShould, kTarget, kProgram,
    "A target repeats its metadata at most 100 times a second, and stops once it is acknowledged.",
    "gator reads and discards each copy. Early Arm NN releases sent 15,000 a second.")
PIPECHECK_RULE(kDirectoryAfterAck, "handshake.directory-follows", kMust, kTarget, kProgram,
               "The acknowledgement is answered with the counter directory.",
               "gator never asks for it, so without it no counter can be selected.")
PIPECHECK_RULE(kLateAck, "handshake.late-acknowledgement", kMust, kTarget, kProgram,
               "An acknowledgement is obeyed however late it comes, while the connection is open.",
               "A busy host acknowledges late. Early Arm NN releases hung.")
PIPECHECK_RULE(
    kLateAckStructure, "handshake.late-structure", kMust, kTarget, kProgram,
    "After a late acknowledgement the timeline still declares all that it refers to.",
    "Arm NN 20.08, acknowledged after its 3 s wait, links to a network that it never declares.")
PIPECHECK_RULE(kSecondAck, "handshake.second-acknowledgement", kMust, kTarget, kProgram,
               "A second acknowledgement changes nothing.",
               "Repeated metadata can cross the first one, and a host may answer each.")
PIPECHECK_RULE(kNoAckSurvived, "handshake.no-acknowledgement", kMust, kTarget, kProgram,
               "A program does not crash while it waits to be acknowledged.",
               "gator does not acknowledge while another connection holds it up.")

// Metadata.
PIPECHECK_RULE(kMetadataMagic, "metadata.magic", kMust, kTarget, kRecording,
               "The metadata starts with 0x45495434, in the target's byte order.",
               "gator closes the connection on any other value.")
PIPECHECK_RULE(kMajorVersion, "metadata.major-version", kMust, kTarget, kRecording,
               "The stream has major version 1, and so has each known packet type in the table "
               "other than 0/6 and 0/7.",
               "gator refuses another major version, and never checks those of 0/6 and 0/7.")
PIPECHECK_RULE(kMetadataLayout, "metadata.layout", kMust, kTarget, kRecording,
               "The metadata has its ten words, and its offsets lead to NUL-terminated text and a "
               "table inside the body.",
               "gator refuses metadata that is short, or an offset below 40 or past the end.")
PIPECHECK_RULE(kEmptyStringOffset, "metadata.empty-string-offset", kMust, kTarget, kRecording,
               "An empty string has a real offset, not 0.",
               "gator refuses offset 0, which Arm NN 20.02 sent.")
PIPECHECK_RULE(
    kTableUsable, "metadata.table-usable", kMust, kTarget, kRecording,
    "The version table lists one of 0/1, 0/3, 0/4 and 0/5, and a type that targets send.",
    "gator refuses the session otherwise.")
PIPECHECK_RULE(kTableListsTraffic, "metadata.table-lists-traffic", kShould, kTarget, kRecording,
               "The version table lists every packet type that the target sends.",
               "Hosts learn a target's features from it. gator accepts unlisted packets.")

// Directory.
PIPECHECK_RULE(
    kDirectoryLayout, "directory.offsets", kMust, kTarget, kRecording,
    "Each offset of a counter directory leads, from its own base, to a part inside the body.",
    "gator drops the session on an offset outside the body.")
PIPECHECK_RULE(
    kDirectoryStrings, "directory.strings", kMust, kTarget, kRecording,
    "Each string of a counter directory has a length that counts its one NUL, and lies inside the "
    "body.",
    "gator drops the session on a length past the end, and keeps surplus NULs as part of a name.")
PIPECHECK_RULE(kDirectoryForm, "directory.current-form", kMust, kTarget, kRecording,
               "The counter directory has the form used since Arm NN 20.05.",
               "gator cannot decode the older form.")
PIPECHECK_RULE(kUniqueUids, "directory.unique-uids", kMust, kTarget, kRecording,
               "No two counters, devices or sets share a uid with one of their own kind.",
               "gator drops the session on repeated or overlapping uids.")
PIPECHECK_RULE(kCoreSpan, "directory.core-span", kMust, kTarget, kRecording,
               "A counter on a device with n cores is one record that spans n uids.",
               "gator takes the cores from the span, so it loses a core or invents one.")
PIPECHECK_RULE(kOwnersDeclared, "directory.owners-declared", kMust, kTarget, kRecording,
               "A counter's device and set are declared, or 0.",
               "gator drops the session otherwise.")
PIPECHECK_RULE(kUniqueNames, "directory.unique-names", kMust, kTarget, kRecording,
               "No two counters have the same category, device, set and name.",
               "gator identifies counters by these four, and drops the session on a repeat.")
PIPECHECK_RULE(kCounterClass, "directory.class-and-interpolation", kMust, kTarget, kRecording,
               "A counter's class and interpolation are 0 or 1.",
               "gator turns any other into a plain delta, or asserts in a debug build.")
PIPECHECK_RULE(
    kMultiplier, "directory.multiplier", kShould, kTarget, kRecording,
    "A counter's multiplier is finite and not zero.",
    "gator forwards raw values with the multiplier, so with zero every scaled value is zero.")
PIPECHECK_RULE(kMultiplierDigits, "directory.multiplier-digits", kShould, kTarget, kRecording,
               "Six decimals give a counter's multiplier to within 1%.",
               "gator writes it with six decimals, so 1e-9 becomes 0, and 2^-20 is 5% off.")
PIPECHECK_RULE(kSetCount, "directory.set-count", kShould, kTarget, kRecording,
               "A set that holds counters has a count of at least 1.",
               "gator offers no counter of a set whose count is 0.")
PIPECHECK_RULE(kDistinctNames, "directory.distinct-names", kShould, kTarget, kRecording,
               "Counters outside a set stay different when category, device and name are joined by "
               "_, and spaces become _.",
               "gator names them so. Of \"Jobs run\" and \"Jobs_run\", only one can be selected.")
PIPECHECK_RULE(kCountersStable, "directory.counters-stable", kMust, kTarget, kRecording,
               "A later directory keeps each counter's description, units, class, interpolation "
               "and multiplier.",
               "gator disables a counter for good when one of these changes.")
PIPECHECK_RULE(kDirectoryOnRequest, "directory.on-request", kMust, kTarget, kProgram,
               "A directory request is answered with the counter directory.", "Arm NN obeys it.")
PIPECHECK_RULE(kDirectoryAsExpected, "directory.as-expected", kMust, kTarget, kCounterList,
               "Each counter on the user's list is declared, under its name and with its units.",
               "gator identifies a counter by its category, device, set and name, so a saved "
               "selection loses one that is renamed.")

// Text.
PIPECHECK_RULE(
    kCharacterSet, "text.character-set", kShould, kTarget, kRecording,
    "Strings are 7-bit ASCII. Category names, set names and units hold only letters, digits and _.",
    "gator accepts any bytes, but Arm NN refuses to register or send them.")
PIPECHECK_RULE(kPadding, "text.padding", kShould, kTarget, kRecording,
               "A string is padded with zeros to a multiple of 4 bytes.",
               "Receivers skip the padding unread, so other bytes there leak the program's memory.")

// Selection.
PIPECHECK_RULE(kEchoLength, "selection.echo-length", kMust, kTarget, kRecording,
               "An echo is empty, or a period or object id followed by whole uids.",
               "gator closes the connection on any other length.")
PIPECHECK_RULE(kSelectionIsEchoed, "selection.echoed", kMust, kTarget, kProgram,
               "Each periodic selection is echoed.",
               "Arm NN echoes each one. gator goes by its own request, but the echo is the only "
               "way for a host to learn the real period.")
PIPECHECK_RULE(
    kEchoMatches, "selection.echo-matches", kMust, kTarget, kRecording,
    "An echo has the declared uids that were asked for, less any that their set can't run at once, "
    "and the period asked for or the next longer one that the target can keep.",
    "Arm NN does this, with a minimum of 10 ms. gator stores the echo and never reads it, but a "
    "host has no other way to learn what will be captured.")
PIPECHECK_RULE(
    kEchoDropsUnknown, "selection.echo-drops-unknown", kShould, kTarget, kRecording,
    "Uids that the directory does not declare are dropped from a selection.",
    "gator skips values that it did not ask for, but the echo promises data that does not exist.")
PIPECHECK_RULE(kEchoDropsRepeated, "selection.echo-drops-repeated", kShould, kTarget, kRecording,
               "A uid that is selected twice is echoed and captured once.",
               "Arm NN 20.08 captures it twice, which splits a delta in two; 681 copies abort it.")
PIPECHECK_RULE(kStops, "selection.stops", kMust, kTarget, kRecording,
               "An empty body, period 0, or a selection with no declared uid stops the captures.",
               "Arm NN obeys all three, and gator stops with an empty body.")
PIPECHECK_RULE(kAnswersPromptly, "selection.answers-promptly", kShould, kTarget, kProgram,
               "Commands are obeyed within a second, whatever the running period.",
               "Arm NN 20.08 waits out the period, and a stop blocks other commands meanwhile.")
PIPECHECK_RULE(kPeriodMinimum, "selection.period-minimum", kShould, kTarget, kProgram,
               "A period of 1 microsecond is raised to a minimum.",
               "No program can keep that rate. Before Arm NN had a minimum, a tiny period starved "
               "the program.")
PIPECHECK_RULE(kTinyPeriodSurvived, "selection.tiny-period-survived", kMust, kTarget, kProgram,
               "A tiny period does not crash the program or make it deaf to commands.",
               "gator asks for 1 ms, below Arm NN's minimum.")
PIPECHECK_RULE(
    kMalformedSurvived, "selection.malformed-survived", kMust, kTarget, kProgram,
    "A malformed or very long selection does not crash or hang the program.",
    "Any local process can listen on the socket's name. Closing the connection is enough.")

// Job.
PIPECHECK_RULE(kJobEchoed, "job.selection-echoed", kShould, kTarget, kProgram,
               "A target that lists 0/5 echoes a per-job selection.",
               "gator decodes the echo. Arm NN lists 0/5 and never answers it.")
PIPECHECK_RULE(kJobEchoMatches, "job.echo-matches", kShould, kTarget, kRecording,
               "That echo has the object id, and each declared uid that was asked for, once.",
               "Arm NN does this for a periodic selection. gator decodes the echo, stores its uids "
               "and never reads them.")

// Capture.
PIPECHECK_RULE(
    kCaptureLength, "capture.packed-pairs", kMust, kTarget, kRecording,
    "A capture holds a time, a job's object id if it is for one, and uid-value pairs of 6 bytes.",
    "gator closes the connection on another length, and reads garbage when padded pairs "
    "happen to fit.")
PIPECHECK_RULE(kCaptureHeader, "capture.header", kMust, kTarget, kRecording,
               "A periodic capture has the header 3/0.",
               "Arm NN 19.11 sent it as 1/0, which gator forwards as a timeline directory.")
PIPECHECK_RULE(kCapturesFollow, "capture.follows-selection", kMust, kTarget, kProgram,
               "Captures follow a selection, with values for every uid in its echo, until the next "
               "selection or a directory that withdraws the uid.",
               "Arm NN does this. A host has no other way to get values.")
PIPECHECK_RULE(kOnlySelected, "capture.only-selected", kMust, kTarget, kRecording,
               "Captures hold only uids of the latest echo of their kind, which the latest "
               "directory declares.",
               "Arm NN does this. gator filters values by its own request, so a delta that is sent "
               "unasked is lost.")
PIPECHECK_RULE(kUidOnce, "capture.uid-once", kShould, kTarget, kRecording,
               "A capture holds a uid once.", "gator keeps one value for each uid of a capture.")
PIPECHECK_RULE(kCaptureClock, "capture.clock", kMust, kTarget, kRecording,
               "A capture's time is in nanoseconds of the machine's monotonic clock, or of one "
               "that is ahead of it, and not before its selection.",
               "gator silently drops samples dated before its capture began. Ethos-N 25.03 sends "
               "the period as the time.")
PIPECHECK_RULE(kRawClock, "capture.raw-clock", kShould, kTarget, kProgram,
               "The times of captures and events are of CLOCK_MONOTONIC_RAW, not CLOCK_MONOTONIC.",
               "gator subtracts a start time of that clock, and Arm NN 20.08 reads it too. NTP "
               "moves the other away from it: 20 ppm is 1.7 s a day.")
PIPECHECK_RULE(kTimeOrder, "capture.time-order", kMust, kTarget, kRecording,
               "The times of a counter's periodic samples never go back.",
               "A delta counts from the sample before it. Early Arm NN releases sent queued "
               "packets newest first.")
PIPECHECK_RULE(
    kCaptureRate, "capture.rate", kMust, kTarget, kProgram,
    "Samples come at the echoed period, within a fifth of it, for as long as the selection lasts.",
    "Arm NN keeps to it within a few percent. The period is the host's only control of the load.")

// Timeline.
PIPECHECK_RULE(kTimelineDirectoryLayout, "timeline.directory-layout", kMust, kTarget, kRecording,
               "The timeline directory has stream version 4, pointer size 8, thread id size 4 or "
               "8, and well-formed declarations.",
               "Arm NN's decoder reads every message by it.")
PIPECHECK_RULE(kTimelineDirectoryWhole, "timeline.directory-whole", kShould, kTarget, kRecording,
               "The timeline directory's last string has its NUL and padding.",
               "Every Arm NN release leaves them out, so hosts accept that, but a plain string "
               "reader overruns the packet.")
PIPECHECK_RULE(kTimelineForm, "timeline.current-form", kShould, kTarget, kRecording,
               "Event classes have names and relationships have attributes, as since Arm NN 20.08.",
               "The older form can be read from its declarations, but Arm NN's own model no longer "
               "knows its idiom.")
PIPECHECK_RULE(kTimelineDirectoryFirst, "timeline.directory-first", kMust, kTarget, kRecording,
               "The timeline directory comes before any timeline message.",
               "Arm NN's decoder takes the thread id size from it.")
PIPECHECK_RULE(kMessagesAsDeclared, "timeline.messages-as-declared", kMust, kTarget, kRecording,
               "A 1/1 body is whole messages, each laid out as declared.",
               "Messages have no length, so a decoder loses the rest of the packet.")
PIPECHECK_RULE(kRelationshipType, "timeline.relationship-type", kMust, kTarget, kRecording,
               "A relationship's type is 0 to 3.", "Arm NN's model discards any other.")
PIPECHECK_RULE(kReferencesResolve, "timeline.references-resolve", kMust, kTarget, kRecording,
               "Every GUID that a message refers to is declared, before or soon after it.",
               "Arm NN's model discards a link whose ends it cannot find.")
PIPECHECK_RULE(kReferenceKinds, "timeline.reference-kinds", kMust, kTarget, kRecording,
               "A label link leads to a label, an execution link to an event of an event class, "
               "and a class is named by a label.",
               "Arm NN's model looks each up among its own kind.")
PIPECHECK_RULE(kGuidOneMeaning, "timeline.guid-one-meaning", kMust, kTarget, kRecording,
               "A GUID that is declared again keeps its meaning.",
               "Arm NN's model keeps one object for each GUID.")
PIPECHECK_RULE(
    kLinkEnds, "timeline.link-ends", kMust, kTarget, kRecording,
    "A retention link joins two entities, a property has a key, and an execution link leads from "
    "an entity and has a class.",
    "Arm NN's model looks each end up among its entities, and discards the link otherwise.")
PIPECHECK_RULE(kLinkDirection, "timeline.link-direction", kMust, kTarget, kRecording,
               "A child link leads from the container, an execution_of link from the thing that "
               "runs, and a connection joins two of a kind.",
               "Arm NN's model takes the head for the parent, the network or the producer, so a "
               "reversed link loses the layer or the inference.")
PIPECHECK_RULE(
    kContainment, "timeline.containment", kMust, kTarget, kRecording,
    "No entity contains itself. A run is of one thing, and part of at most one other run.",
    "A host walks from each network down through its children, and credits each run's time to one "
    "place.")
PIPECHECK_RULE(kEntityType, "timeline.entity-type", kMust, kTarget, kRecording,
               "A run has a type, and no entity has two.",
               "Arm NN's model counts an inference only if its type says so, and keeps one value "
               "for each key.")
PIPECHECK_RULE(kProperties, "timeline.properties", kShould, kTarget, kRecording,
               "Each entity has a type. A layer has a name and a parent, a workload a backendId "
               "and a parent, and a run is of something and part of its inference.",
               "Arm NN sends them all, and a viewer has nothing else to name or place a run by. "
               "Ethos-N 25.03 gives its entities no type.")
PIPECHECK_RULE(kEventOwner, "timeline.event-owner", kMust, kTarget, kRecording,
               "Each event belongs to one entity, by an execution link.",
               "The link alone gives an event its entity and class. Ethos-N 25.03 leaves some "
               "events unlinked, and they are lost.")
PIPECHECK_RULE(kLives, "timeline.lives", kMust, kTarget, kRecording,
               "A life starts once and ends once, and does not end before it starts.",
               "Arm NN sends one of each, and a run's length is the time between the two.")
PIPECHECK_RULE(kRunsEnd, "timeline.runs-end", kMust, kTarget, kRecording,
               "While reporting stays on, each inference and workload execution gets both its "
               "start and its end.",
               "Arm NN sends both, and a run without both has no length.")
PIPECHECK_RULE(kRunsNest, "timeline.runs-nest", kShould, kTarget, kRecording,
               "A run that is part of another lives inside that one's life.",
               "In Arm NN it does. A viewer draws it inside its parent, and a host may close an "
               "inference at its end.")
PIPECHECK_RULE(kEventClock, "timeline.event-clock", kMust, kTarget, kRecording,
               "An event's time is in nanoseconds of the same clock as a capture's.",
               "Events are shown on the same axis as counters. Ethos-N 25.03 uses the wall clock.")
PIPECHECK_RULE(kLabelsDeclared, "timeline.well-known-labels", kMust, kTarget, kProgram,
               "The well-known labels are declared whenever reporting starts.",
               "Arm NN's model recognises properties and structure by them.")
PIPECHECK_RULE(
    kTimelineDirectoryOnRequest, "timeline.directory-on-request", kMust, kTarget, kProgram,
    "A target with a timeline answers a directory request with the timeline directory too.",
    "Arm NN obeys it.")
PIPECHECK_RULE(kActivation, "timeline.activation", kMust, kTarget, kProgram,
               "When reporting is off, 0/6 starts it, with the timeline directory.",
               "gator switches the timeline off when idle and on to capture.")
PIPECHECK_RULE(
    kActivationResends, "timeline.activation-resends", kMust, kTarget, kProgram,
    "After 0/6, the structure that exists is declared again, with its properties and links.",
    "gator discards timeline packets while it is idle.")
PIPECHECK_RULE(
    kSecondActivation, "timeline.second-activation", kMust, kTarget, kProgram,
    "When reporting is on, 0/6 changes nothing.",
    "gator sends it without knowing the state. Early Arm NN releases sent the structure twice.")
PIPECHECK_RULE(kEventsFlow, "timeline.events-flow", kMust, kTarget, kProgram,
               "While reporting is on and the program works, events keep coming.",
               "Arm NN reports every inference. A host can't tell a timeline that has died from a "
               "program that rests.")
PIPECHECK_RULE(kDeactivation, "timeline.deactivation", kMust, kTarget, kProgram,
               "0/7 stops the timeline, once the work in flight is recorded.",
               "Arm NN obeys it. Ethos-N 25.03 ignores it.")

// Session.
PIPECHECK_RULE(
    kStaysUp, "session.stays-up", kMust, kTarget, kProgram,
    "A target neither crashes nor hangs up while its host keeps the rules.",
    "The profile ends there. A program or a helper process that has finished its work and ends "
    "normally has broken nothing.")
PIPECHECK_RULE(kRepliesInOrder, "session.replies-in-order", kMust, kTarget, kRecording,
               "Replies come in the order of their commands.",
               "A reply does not name its command, so only the order tells a host which selection "
               "is in force. Early Arm NN releases sent queued packets newest first.")
PIPECHECK_RULE(kStallSurvived, "session.stall-survived", kMust, kTarget, kProgram,
               "When a host stops reading for a while and resumes, the target goes on with its "
               "framing intact.",
               "A loaded host stalls. Early Arm NN releases crashed when their buffers ran out.")
PIPECHECK_RULE(kRepliesKept, "session.replies-kept", kMust, kTarget, kProgram,
               "A reply is never dropped, and never lands inside another packet, however many "
               "commands come while the host is not reading.",
               "gator selects again after each directory, and never repeats a command. Arm NN "
               "loses its replies once its buffers are full.")
PIPECHECK_RULE(
    kHangUpSurvived, "session.hang-up-survived", kMust, kTarget, kProgram,
    "The program lives on when the host hangs up.",
    "gator closes its sockets when it exits. Arm NN 20.08 then dies of SIGABRT or SIGPIPE.")
PIPECHECK_RULE(
    kStartsAfresh, "session.starts-afresh", kMust, kTarget, kProgram,
    "A target that connects again starts a new session, which shows nothing of the last.",
    "Each connection is a new target to gator, which has selected nothing and knows no GUID.")
PIPECHECK_RULE(kWorkGoesOn, "session.work-goes-on", kMust, kTarget, kProgram,
               "The program's own work goes on while the host does not read, and after it has left.",
               "A host that is stopped in a debugger would freeze the application. Arm NN writes "
               "from a thread of its own.")
PIPECHECK_RULE(kFreesResources, "session.frees-resources", kMust, kTarget, kProgram,
               "Descriptors and threads do not pile up with time, commands, stalls or sessions.",
               "At the usual limit of 1,024 descriptors, the program can no longer open a file.")
PIPECHECK_RULE(kSteadyMemory, "session.steady-memory", kShould, kTarget, kProgram,
               "Memory does not keep growing with samples, commands, stalls or sessions, or in one stall.",
               "A service is profiled for days, often on a small board.")
PIPECHECK_RULE(kRests, "session.rests", kShould, kTarget, kProgram,
               "No thread spins while nothing is selected, the host does not read, or it has left.",
               "gator is idle most of the time, and a busy core changes what is being profiled.")
PIPECHECK_RULE(kEndsCleanly, "session.ends-cleanly", kMust, kTarget, kProgram,
               "A program that is told to end neither crashes nor hangs, whatever the host does.",
               "A capture usually outlasts the program. A crash at its end changes its exit "
               "status, and a hang holds up whatever waits for it.")
PIPECHECK_RULE(kNoSanitizerReport, "session.no-sanitizer-report", kMust, kTarget, kSanitizer,
               "A sanitizer in the target reports nothing.",
               "It has found a memory error, a race or undefined behaviour, which is a crash in "
               "another build.")

// Values.
PIPECHECK_RULE(kValuesDirectory, "values.directory", kMust, kTarget, kAdapter,
               "The counter directory describes each counter as it was registered.",
               "gator shows and scales values by these fields.")
PIPECHECK_RULE(kValuesDelta, "values.delta", kMust, kTarget, kAdapter,
               "Each amount that is counted while its uid stays selected arrives exactly once, in "
               "a periodic or a per-job capture.",
               "Hosts add them up. Arm NN 20.02 sent running totals.")
PIPECHECK_RULE(kValuesAbsolute, "values.absolute", kMust, kTarget, kAdapter,
               "Each sample of an absolute counter is its present value.",
               "Arm NN 23.08 sends a counter set to 42 as 42, 0, 0.")
PIPECHECK_RULE(kValuesPerCore, "values.per-core", kMust, kTarget, kAdapter,
               "Core k of a counter is reported under its first uid plus k.",
               "gator takes the core from the uid.")
PIPECHECK_RULE(kValuesJob, "values.per-job", kShould, kTarget, kAdapter,
               "A selected job is captured before and after it runs, with its object id.",
               "gator decodes both captures, though no Arm NN release sends them.")
PIPECHECK_RULE(kBigDirectory, "values.big-directory", kMust, kTarget, kAdapter,
               "A counter directory over 4 KiB is sent whole.",
               "Arm NN never sends one, and all its counters are lost.")
PIPECHECK_RULE(kBigCapture, "values.big-capture", kMust, kTarget, kAdapter,
               "A selection of a thousand counters is captured, in one packet or several.",
               "Arm NN 23.08 throws on a capture of 681 counters.")
PIPECHECK_RULE(kValuesLabel, "values.labels", kMust, kTarget, kAdapter,
               "An entity's name and type arrive as they were given, a name over 4 KiB too.",
               "Arm NN loops for ever on a label over 4 KiB.")
PIPECHECK_RULE(
    kEventsAccounted, "values.events-accounted", kMust, kTarget, kAdapter,
    "The events that arrive, and those reported as dropped, add up to those recorded.",
    "In Arm NN 23.08 a burst throws into the program, and a stalled host loses events unreported.")
PIPECHECK_RULE(kThreadIds, "values.thread-ids", kShould, kTarget, kAdapter,
               "Threads that record at the same time have different ids.",
               "A viewer draws one track for each id. Arm NN sends the kernel's thread id.")
