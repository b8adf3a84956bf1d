"""The well-formed traces. Neighbouring fields hold different values, so that a swap shows."""

from packets import (HEADERS, Json, capture, command, counter, declaration, directory, entity,
                     event, event_class, job_capture, job_selection, label, link, messages,
                     metadata, selection, table, timeline_directory)
from stream import Golden, Stream

START = 5_000_123_456_789  # About 83 minutes after boot.
PERIOD_US = 20_000
PERIOD_NS = PERIOD_US * 1000
JOB = 0x0011_2233_4455_6677
UIDS = [0, 0x0102, 0x0103, 0x0104, 0x0207]

WELL_KNOWN = ("name type index backendId child execution_of processId layer workload network "
              "connection inference workload_execution start_of_life end_of_life").split()
LABEL = {text: 0x8102_0304_0506_0700 + index for index, text in enumerate(WELL_KNOWN)}
BEGIN, END = 0x9112_1314_1516_1718, 0x9212_1314_1516_1719
NETWORK, LAYER, INFERENCE, LAYER_NAME = 0x11, 0x12, 0x13, 0xA1A2_A3A4_A5A6_A7A8

ACK = command("acknowledgement")
COUNTERS = directory(
    {"Compute": [counter(0, "Jobs", interpolation="step"),
                 counter(0x0102, "Cycles", last_uid=0x0104, device=0x0A05, set=0x0B06,
                         multiplier=1.1, units="cycles")],
     "Memory_2": [counter(0x0207, "Live bytes", device=0x0C08, class_="absolute",
                          multiplier=1024.0, units="B")]},
    devices=[(0x0A05, 3, "cluster"), (0x0C08, 1, "dram0")], sets=[(0x0B06, 4, "pmu")])
VOCABULARY = messages(*[label(guid, text) for text, guid in LABEL.items()],
                      event_class(BEGIN, LABEL["start_of_life"]),
                      event_class(END, LABEL["end_of_life"]))
STRUCTURE = messages(
    entity(NETWORK), link("label", 0x21, NETWORK, LABEL["network"], LABEL["type"]),
    entity(LAYER), label(LAYER_NAME, "conv1"),
    link("label", 0x22, LAYER, LAYER_NAME, LABEL["name"]),
    link("label", 0x23, LAYER, LABEL["layer"], LABEL["type"]),
    link("retention", 0x24, NETWORK, LAYER, LABEL["child"]))


def inference(thread: int = 0x0A0B_0C0D) -> Json:
    return messages(
        entity(INFERENCE), link("label", 0x31, INFERENCE, LABEL["inference"], LABEL["type"]),
        link("retention", 0x32, NETWORK, INFERENCE, LABEL["execution_of"]),
        event(START + 1111, thread, 0x41), link("execution", 0x33, INFERENCE, 0x41, BEGIN),
        link("data", 0x34, INFERENCE, LAYER),
        event(START + 2222, thread + 1, 0x42), link("execution", 0x35, INFERENCE, 0x42, END))


def captures(uids: list[int], count: int = 3, start: int = START) -> list[Json]:
    return [capture(start + k * PERIOD_NS, [(uid, 0x0100_0000 * (k + 1) + 0x0305 * (uid + 1))
                                            for uid in uids]) for k in range(count)]


def target_session(stream: Stream, pid: int = 4660) -> Stream:
    return stream.add(
        metadata(pid=pid), COUNTERS, timeline_directory(), VOCABULARY, COUNTERS,
        timeline_directory(), STRUCTURE, selection(PERIOD_US, UIDS), *captures(UIDS), inference(),
        job_selection(JOB, [0x0102, 0x0207]),
        job_capture("before", START + 3 * PERIOD_NS, JOB, [(0x0102, 0x0102_0304), (0x0207, 55)]),
        job_capture("after", START + 4 * PERIOD_NS, JOB, [(0x0102, 0x0506_0708), (0x0207, 66)]),
        command("periodic_selection", empty=True), command("job_selection", empty=True))


def host_session(stream: Stream) -> Stream:
    return stream.add(
        ACK, command("directory_request"), command("activate_timeline"),
        selection(PERIOD_US, UIDS), job_selection(JOB, [0x0102, 0x0207]),
        command("deactivate_timeline"), command("periodic_selection", empty=True),
        command("job_selection", empty=True))


def opening() -> Stream:
    return Stream().add(metadata(), COUNTERS)


def limits(order: str) -> Stream:
    top = 2**64 - 1
    late = 2**53 + 1  # The first whole number that a double can't hold.
    pairs = [(0, 2**32 - 1), (0x8000, 2**31), (0xFFFF, 0)]
    uids = [uid for uid, _ in pairs]
    return Stream(order).add(
        metadata(version="1.1023.4095", max_data_length=2**32 - 1, pid=2**31 + 1, info="",
                 hardware_version="x", software_version="", process_name="p" * 300,
                 versions=table(list(HEADERS.values()), "1.513.2049") + table([(63, 1023)])),
        directory({"L": [counter(0, "a", description="", multiplier=2.0**-1022),
                         counter(0x8000, "ab", set=0xFFFE, multiplier=-0.1, units="abc"),
                         counter(0xFFFF, "abcd", device=0xFFFF, class_="absolute",
                                 interpolation="step", multiplier=1.7976931348623157e308,
                                 description="".join(map(chr, range(32, 127))))]},
                  devices=[(0xFFFF, 1, "d")], sets=[(0xFFFE, 0xFFFD, "s")]),
        selection(2**32 - 1, uids), capture(late, pairs), job_selection(top, uids),
        job_capture("before", late + 2, top, pairs), job_capture("after", late + 4, top, []),
        timeline_directory(), VOCABULARY,
        messages(entity(0), entity(top), link("retention", 2**63, 0, top),
                 *[label(100 + size, "abcde"[:size]) for size in range(6)], label(99, "w" * 5000),
                 event(late, 2**32 - 1, top - 1), link("execution", 1, 0, top - 1, BEGIN)))


def own_declarations() -> Stream:
    standard = timeline_directory()["declarations"]
    declarations = [{**each, "id": 70 - 10 * each["id"]} for each in standard]
    declarations.insert(2, declaration(1, "note", "sI@", "text,level,when"))
    arguments = [{"text": "warm"}, {"number": "258"}, {"number": str(START)}]
    return opening().add(timeline_directory(declarations=declarations), VOCABULARY,
                         messages({"type": "custom", "id": 1, "arguments": arguments},
                                  *STRUCTURE["messages"]), inference())


def short_directory() -> Stream:
    stream = opening()
    stream.add_with(timeline_directory(), stream.body(timeline_directory())[:-4])
    return stream.add(VOCABULARY, STRUCTURE, inference())


def older(stream: Stream) -> Stream:
    begin = 0xEE49_9457_A865_32EF
    return stream.add(
        metadata(hardware_version=""), COUNTERS, selection(PERIOD_US, UIDS), *captures(UIDS),
        timeline_directory(old=True, thread_id_size=8),
        *map(messages, [label(LABEL["name"], "name"), label(LAYER_NAME, "conv1"),
                        event_class(begin), entity(LAYER), link("label", 0x21, LAYER, LAYER_NAME),
                        link("label", 0x22, 0x21, LABEL["name"]),
                        event(START, 0x7F01_0203_0405, 0x41), link("execution", 0x23, LAYER, 0x41),
                        link("data", 0x24, 0x41, begin)]))


def valid() -> list[Golden]:
    many = list(range(1, 301))
    sessions = target_session(Stream())
    sessions.order = ">"
    return [
        Golden("session", "Every packet type, in both directions.",
               target_session(Stream()), host_session(Stream())),
        Golden("big-endian", "The same session, big-endian.",
               target_session(Stream(">")), host_session(Stream(">")), feature="big-endian"),
        Golden("limits", "The least and greatest values, and strings of every padding.",
               limits("<"), warns=["directory.multiplier-digits"]),
        Golden("limits-big-endian", "The same values, big-endian.", limits(">"),
               warns=["directory.multiplier-digits"], feature="big-endian"),
        Golden("empty", "Repeated metadata, and packets with as little in them as may be.",
               Stream().add(metadata(), metadata(), directory({}), directory({"Empty": []}),
                            selection(0, []), timeline_directory(), messages())),
        Golden("large", "A directory over 4 KiB that replaces another, and its captures.",
               Stream().add(metadata(max_data_length=2**20), COUNTERS,
                            directory({"Many": [counter(uid, f"c{uid}") for uid in many]}),
                            selection(PERIOD_US, many), *captures(many, 2))),
        Golden("any-order", "The parts of the metadata and the directory reversed, with gaps.",
               Stream(shuffled=True).add(metadata(), COUNTERS), feature="follows-offsets"),
        Golden("wide-thread-ids", "A timeline with 8-byte thread ids.",
               opening().add(timeline_directory(thread_id_size=8), VOCABULARY, STRUCTURE,
                             inference(0x7F01_0203_0405_0607)), feature="thread-id-size"),
        Golden("own-declarations", "Other ids for the standard messages, and a further message.",
               own_declarations(), feature="follows-declarations"),
        Golden("two-sessions", "A little-endian session, then a big-endian one.",
               target_session(sessions, pid=4661), feature="several-sessions"),
    ]


def unusual() -> list[Golden]:
    """Traces that a decoder can read whole, although a target should not send them today."""
    extended = opening().add(timeline_directory())
    extended.add_with(VOCABULARY, extended.body(VOCABULARY), bits=0x2A)
    extended.add_with(STRUCTURE, extended.body(STRUCTURE), bits=0x2A, sequence=0x0102_0304)
    upgraded = older(Stream(old_form=True))
    upgraded.old_form = False
    return [
        Golden("short-directory", "The timeline directory 4 bytes short, as Arm NN sends it.",
               short_directory(), warns=["timeline.directory-whole"], feature="short-directory"),
        Golden("form-20-05", "The timeline of Arm NN 20.05.", older(Stream()),
               warns=["timeline.current-form", "timeline.properties"], feature="older-forms"),
        Golden("form-20-02", "The metadata, directory and timeline of Arm NN 20.02.",
               older(Stream(old_form=True)),
               fails=["directory.current-form", "metadata.empty-string-offset"],
               warns=["timeline.current-form", "timeline.properties"], feature="older-forms"),
        Golden("form-20-02-then-current", "A session of Arm NN 20.02, and then one of today.",
               target_session(upgraded, pid=4661),
               fails=["directory.current-form", "metadata.empty-string-offset"],
               warns=["timeline.current-form", "timeline.properties"], feature="older-forms"),
        Golden("timeline-header", "Timeline packets with a stream id and a sequence number.",
               extended, fails=["framing.no-sequence-number", "framing.no-stream-id"],
               feature="timeline-header"),
    ]
