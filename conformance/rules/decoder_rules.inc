// The rules that a decoder has to keep, in the order of the specification. Ids never change.
// PIPECHECK_RULE(name, id, level, side, needs, text, evidence)

// Running.
PIPECHECK_RULE(kDecoderOutput, "decoder.one-line-per-packet", kMust, kHost, kDecoder,
               "A decoder prints one JSON object a line for each packet, an empty one too, in their order.",
               "A packet that is invented or moved changes the meaning of those after it.")
PIPECHECK_RULE(kDecoderAccepts, "decoder.accepts-valid", kMust, kHost, kDecoder,
               "A valid trace with bodies of up to 256 KiB is read to its end, and the decoder exits "
               "with status 0.",
               "gator's decoder reads every session of the valid traces.")
PIPECHECK_RULE(kDecoderSurvives, "decoder.survives-invalid", kMust, kHost, kDecoder,
               "An invalid trace may be refused, but does not crash the decoder.",
               "Arm NN's early decoders crashed on a string length of 0 or past the packet.")
PIPECHECK_RULE(kDecoderFinishes, "decoder.finishes", kMust, kHost, kDecoder,
               "On any trace a decoder ends in time, and its output is bounded.",
               "Counts and lengths come from the peer, and a recording may be cut off anywhere.")
PIPECHECK_RULE(kDecoderNoSanitizerReport, "decoder.no-sanitizer-report", kMust, kHost, kSanitizer,
               "A sanitizer in the decoder reports nothing.", "It has found a memory error, a race or undefined behaviour, which is a crash in another build.")

// Packets.
PIPECHECK_RULE(kDecoderMetadata, "decoder.metadata", kMust, kHost, kDecoder,
               "Each field of the stream metadata is decoded.",
               "gator chooses its decoder by the version table.")
PIPECHECK_RULE(kDecoderDirectory, "decoder.counter-directory", kMust, kHost, kDecoder,
               "Each field of each device, set, category and counter is decoded.",
               "Arm NN's early decoders swapped class with interpolation, and device with set.")
PIPECHECK_RULE(kDecoderEchoes, "decoder.echoes", kMust, kHost, kDecoder,
               "The echoes of periodic and per-job selections are decoded.",
               "gator takes the active counters from them.")
PIPECHECK_RULE(kDecoderCaptures, "decoder.periodic-captures", kMust, kHost, kDecoder,
               "A periodic capture's time and packed pairs are decoded, to the last bit.",
               "gator reads a u64 and pairs of 6 bytes.")
PIPECHECK_RULE(kDecoderJobCaptures, "decoder.job-captures", kMust, kHost, kDecoder,
               "The captures before and after a job are decoded, with their object id.",
               "gator decodes both.")
PIPECHECK_RULE(kDecoderTimelineDirectory, "decoder.timeline-directory", kMust, kHost, kDecoder,
               "The timeline directory's sizes and declarations are decoded.",
               "Messages have no length, so they can be read only by it.")
PIPECHECK_RULE(kDecoderMessages, "decoder.timeline-messages", kMust, kHost, kDecoder,
               "Each argument of each timeline message is decoded.",
               "Arm NN's model is built from all of them.")
PIPECHECK_RULE(kDecoderCommands, "decoder.commands", kShould, kHost, kDecoder,
               "A host's commands are decoded too, in either byte order.",
               "gator never reads them, but a recording of both directions holds them.")

// Variations.
PIPECHECK_RULE(kDecoderBigEndian, "decoder.big-endian", kMust, kHost, kDecoder,
               "A big-endian target's trace is decoded like a little-endian one.",
               "gator learns the order from the magic.")
PIPECHECK_RULE(kDecoderOffsets, "decoder.follows-offsets", kMust, kHost, kDecoder,
               "The parts of the metadata and the counter directory are found by their offsets, and that of "
               "an empty table is not followed.",
               "gator follows the offsets, so a target may put the parts in any order.")
PIPECHECK_RULE(kDecoderThreadIdSize, "decoder.thread-id-size", kMust, kHost, kDecoder,
               "A thread id has the size that the timeline directory gives.",
               "Arm NN has sent both sizes. Its early decoders assumed one.")
PIPECHECK_RULE(kDecoderDeclarations, "decoder.follows-declarations", kShould, kHost, kDecoder,
               "Messages are read by their declarations, whatever their ids and however many.",
               "Arm NN's declarations have changed between releases, though their ids have not.")
PIPECHECK_RULE(kDecoderShortDirectory, "decoder.short-directory", kMust, kHost, kDecoder,
               "A timeline directory whose last string lacks its NUL and padding is decoded.",
               "Every Arm NN release sends it so.")
PIPECHECK_RULE(kDecoderSessions, "decoder.several-sessions", kShould, kHost, kDecoder,
               "Metadata in the middle of a trace starts a new session, in either byte order, unless it "
               "is a copy of the last.",
               "Recordings that are joined into one file have it, though a socket never does.")
PIPECHECK_RULE(kDecoderOlderForms, "decoder.older-forms", kShould, kHost, kDecoder,
               "The forms of Arm NN 20.02 and 20.05 are decoded.",
               "Those releases sent them, though gator refuses the older of the two.")
PIPECHECK_RULE(kDecoderTimelineHeader, "decoder.timeline-header", kShould, kHost, kDecoder,
               "A timeline packet with a stream id or a sequence number is decoded.",
               "The header of family 1 defines both, though no Arm NN release sets them.")
