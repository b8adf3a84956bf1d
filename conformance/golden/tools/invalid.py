"""A trace for each rule that a recording can break. Each breaks that rule and no other."""

import struct
from typing import Any

from packets import (HEADERS, Json, capture, command, counter, directory, entity, event,
                     event_class, job_selection, label, link, messages, metadata, selection, table,
                     timeline_directory)
from stream import Golden, Stream
from valid import (ACK, BEGIN, COUNTERS, END, LABEL, LAYER, LAYER_NAME, NETWORK, PERIOD_NS,
                   PERIOD_US, START, STRUCTURE, UIDS, VOCABULARY, captures, opening,
                   short_directory)

SELECTION = selection(PERIOD_US, UIDS)
HUGE = 0xFFFF_FFF0


def broken(rule: str, summary: str, target: Stream | None, host: Stream | None = None,
           should: bool = False, variant: str = "") -> Golden:
    name = "-".join(filter(None, [*rule.split("."), variant]))
    return Golden(name, summary, target, host, [] if should else [rule], [rule] if should else [])


def body(packet: Json) -> bytes:
    return Stream().body(packet)


def with_word(data: bytes, at: int, word: int) -> bytes:
    return data[:at] + struct.pack("<I", word) + data[at + 4:]


def with_length(packet: Json, text: bytes, length: int) -> bytes:
    """The packet's body, with another length before the string `text`."""
    return with_word(body(packet), body(packet).index(text) - 4, length)


def introduced(**fields: Any) -> Stream:
    return Stream().add(metadata(**fields))


def counting(*counters: Json, **owners: Any) -> Stream:
    return introduced().add(directory({"Compute": list(counters)}, **owners))


def selected() -> Stream:
    return opening().add(SELECTION)


def reporting() -> Stream:
    return opening().add(timeline_directory(), VOCABULARY)


def framing() -> list[Golden]:
    sample = captures(UIDS)[0]
    return [
        broken("framing.reserved-bits", "Bit 8 of a capture's header is set.",
               selected().add_with(sample, body(sample), bits=0x100)),
        broken("framing.no-stream-id", "Messages with stream id 7.",
               reporting().add_with(STRUCTURE, body(STRUCTURE), bits=7)),
        broken("framing.no-sequence-number", "Messages with a sequence number.",
               reporting().add_with(STRUCTURE, body(STRUCTURE), sequence=9)),
        broken("framing.known-type", "A packet of family 9.", opening().add_raw(9, 1, b"abcd")),
        broken("framing.length", "A header that claims nearly 4 GiB.",
               opening().add_loose(struct.pack("<II", 3 << 26, HUGE) + body(sample))),
        broken("framing.whole-recording", "The file ends inside a capture.",
               selected().add_loose(Stream().add(sample).data[:-5]), should=True),
        broken("framing.max-data-length", "A directory over the declared 200 bytes.",
               introduced(max_data_length=200).add(COUNTERS), should=True),
        broken("handshake.metadata-first", "The directory comes before the metadata.",
               Stream().add(COUNTERS, metadata())),
    ]


def introductions() -> list[Golden]:
    return [
        broken("metadata.magic", "The magic is off by one.", introduced(magic=0x45495435)),
        broken("metadata.major-version", "Version 2.0.0.", introduced(version="2.0.0")),
        broken("metadata.layout", "The info lies far outside the body.",
               Stream().add_raw(0, 0, with_word(body(metadata()), 16, HUGE))),
        broken("metadata.layout", "The body ends after three words.",
               Stream().add_raw(0, 0, body(metadata())[:12]), variant="short"),
        broken("metadata.empty-string-offset", "An empty string at offset 0.",
               Stream(old_form=True).add(metadata(hardware_version=""))),
        broken("metadata.table-usable", "The table lists no command.",
               introduced(versions=table([(0, 0), (0, 2)]))),
        broken("metadata.table-lists-traffic", "The table leaves out the counter directory.",
               introduced(versions=table([each for each in HEADERS.values() if each != (0, 2)]))
               .add(COUNTERS), should=True),
    ]


def directories() -> list[Golden]:
    unpadded = body(COUNTERS).replace(b"dram0\0\0\0", b"dram0\0xy")
    return [
        broken("directory.offsets", "The categories lie far outside the body.",
               introduced().add_raw(0, 2, with_word(body(COUNTERS), 20, HUGE))),
        broken("directory.strings", "A string's length is past the packet.",
               introduced().add_raw(0, 2, with_length(COUNTERS, b"cluster", HUGE))),
        broken("directory.strings", "A string's length is 0.",
               introduced().add_raw(0, 2, with_length(COUNTERS, b"cluster", 0)), variant="zero"),
        broken("directory.current-form", "The directory of Arm NN 20.02.",
               Stream(old_form=True).add(metadata(), COUNTERS)),
        broken("directory.unique-uids", "Two counters have uid 5.",
               counting(counter(5, "Jobs"), counter(5, "Stalls"))),
        broken("directory.core-span", "One uid on a device with two cores.",
               counting(counter(5, "Jobs", device=1), devices=[(1, 2, "cluster")])),
        broken("directory.owners-declared", "A counter on a device that is not declared.",
               counting(counter(5, "Jobs", device=3))),
        broken("directory.unique-names", "Two counters have one name.",
               counting(counter(5, "Jobs"), counter(6, "Jobs"))),
        broken("directory.class-and-interpolation", "Class 2.",
               counting(counter(5, "Jobs", class_=2))),
        broken("directory.multiplier", "Multiplier 0.",
               counting(counter(5, "Jobs", multiplier=0.0)), should=True),
        broken("directory.multiplier-digits", "Multiplier 1e-9, which gator writes as 0.",
               counting(counter(5, "Jobs", multiplier=1e-9)), should=True),
        broken("directory.set-count", "A counter in a set whose count is 0.",
               counting(counter(5, "Jobs", set=1), sets=[(1, 0, "pmu")]), should=True),
        broken("directory.distinct-names", "Two names differ in a space and an underscore.",
               counting(counter(5, "Jobs run"), counter(6, "Jobs_run")), should=True),
        broken("directory.counters-stable", "A second directory changes a counter's units.",
               counting(counter(5, "Heap", units="B"))
               .add(directory({"Compute": [counter(5, "Heap", units="KiB")]}))),
        broken("text.character-set", "Units with a slash.",
               counting(counter(5, "Traffic", units="B/s")), should=True),
        broken("text.padding", "Letters in a string's padding.",
               introduced().add_with(COUNTERS, unpadded), should=True),
    ]


def counting_traffic() -> list[Golden]:
    def answered(asked: list[int], echoed: list[int]) -> tuple[Stream, Stream]:
        return (opening().add(selection(PERIOD_US, echoed)),
                Stream().add(ACK, selection(PERIOD_US, asked)))

    padded = struct.pack("<QHxxIHxxI", START, 0, 11, 0x0207, 12)
    return [
        broken("selection.echo-length", "An echo with half a uid.",
               opening().add_raw(0, 4, body(SELECTION)[:-1])),
        broken("selection.echo-matches", "The echo has a uid that was not asked for.",
               *answered([0], [0, 0x0207])),
        broken("selection.echo-drops-unknown", "The echo has a uid that is not declared.",
               opening().add(selection(PERIOD_US, [0, 999])), should=True),
        broken("selection.echo-drops-repeated", "The echo has a uid twice.",
               opening().add(selection(PERIOD_US, [0, 0])), should=True),
        broken("selection.stops", "Captures go on after the echo of a stop.",
               selected().add(selection(0, []), *captures(UIDS, 12))),
        broken("session.replies-in-order", "The second selection is echoed before the first.",
               opening().add(selection(PERIOD_US, [0x0207]), selection(PERIOD_US, [0])),
               Stream().add(ACK, selection(PERIOD_US, [0]), selection(PERIOD_US, [0x0207]))),
        broken("job.echo-matches", "The echo names another job.",
               opening().add(job_selection(8, [0])), Stream().add(ACK, job_selection(7, [0])),
               should=True),
        broken("capture.packed-pairs", "Pairs padded to 8 bytes.",
               selected().add_raw(3, 0, padded)),
        broken("capture.header", "A capture under the header 1/0, as in Arm NN 19.11.",
               selected().add_raw(1, 0, body(captures(UIDS)[0]))),
        broken("capture.only-selected", "Captures go on with a uid that is not selected.",
               opening().add(selection(PERIOD_US, [0]), *captures([0, 0x0207], 12))),
        broken("capture.uid-once", "A capture holds a uid twice.",
               selected().add(*captures([*UIDS, 0])), should=True),
        broken("capture.clock", "The times are from the wall clock.",
               selected().add(*captures(UIDS, 12, start=1_735_689_600 * 10**9))),
        broken("capture.time-order", "The newest capture comes first.",
               selected().add(*[capture(START + k * PERIOD_NS, [(uid, k) for uid in UIDS])
                                for k in (2, 0, 1)])),
    ]


def timelines() -> list[Golden]:
    named = messages(label(7, "conv1"))
    later = [messages(entity(0x1000 + k)) for k in range(80)]
    return [
        broken("timeline.directory-layout", "Thread id size 3.",
               opening().add_raw(1, 0, body(timeline_directory(thread_id_size=3)))),
        broken("timeline.directory-layout", "A declaration's name is longer than the packet.",
               opening().add_raw(1, 0, with_length(timeline_directory(), b"declareLabel", HUGE)),
               variant="string"),
        broken("timeline.directory-whole", "The directory is 4 bytes short.", short_directory(),
               should=True),
        broken("timeline.current-form", "The declarations of Arm NN 20.05.",
               opening().add(timeline_directory(old=True)), should=True),
        broken("timeline.directory-first", "Messages with no directory.",
               opening().add_raw(1, 1, body(VOCABULARY))),
        broken("timeline.messages-as-declared", "The last message is cut short.",
               reporting().add_raw(1, 1, body(STRUCTURE)[:-8])),
        broken("timeline.messages-as-declared", "A label's length is past the packet.",
               reporting().add_raw(1, 1, with_length(named, b"conv1", HUGE)), variant="string"),
        broken("timeline.messages-as-declared", "A label's length is 0.",
               reporting().add_raw(1, 1, with_length(named, b"conv1", 0)), variant="zero"),
        broken("timeline.messages-as-declared", "A message with id 77.",
               reporting().add_raw(1, 1, struct.pack("<IQ", 77, 1)), variant="id"),
        broken("timeline.relationship-type", "Relationship type 4.",
               reporting().add(STRUCTURE, messages(link(4, 0x51, NETWORK, LAYER)))),
        broken("timeline.references-resolve", "A link to an entity that is never declared.",
               reporting().add(STRUCTURE,
                               messages(link("retention", 0x51, NETWORK, 0x999, LABEL["child"])),
                               *later)),
        broken("timeline.reference-kinds", "An event class is named by an entity.",
               reporting().add(STRUCTURE, messages(event_class(0x51, LAYER)))),
        broken("timeline.guid-one-meaning", "A label is declared again with other text.",
               reporting().add(named, messages(label(7, "conv2")))),
    ]


def run(number: int, *, start: int | None, end: int | None, typed: bool = True) -> list[Json]:
    """An inference of the network. Its GUIDs count from `number`."""
    parts = [entity(number), link("retention", number + 1, NETWORK, number, LABEL["execution_of"])]
    if typed:
        parts.append(link("label", number + 2, number, LABEL["inference"], LABEL["type"]))
    for guid, time, kind in ((number + 3, start, BEGIN), (number + 5, end, END)):
        if time is not None:
            parts += [event(START + time, 1, guid), link("execution", guid + 1, number, guid, kind)]
    return parts


def meanings() -> list[Golden]:
    def saying(*each: Json) -> Stream:
        """The fault is followed by enough packets that a hang-up can't explain it."""
        return reporting().add(STRUCTURE, messages(*each), *[messages(label(7, "idle"))] * 20)

    child = LABEL["child"]
    whole = run(0x100, start=0, end=1000)
    endless = [messages(*run(0x100 + 8 * k, start=k * 10**9, end=None if k else 1000))
               for k in range(12)]
    return [
        broken("timeline.link-ends", "A label is the parent of a layer.",
               saying(link("retention", 0x51, LAYER_NAME, LAYER, child))),
        broken("timeline.link-direction", "An inference is a run of a layer.",
               saying(entity(0x100), link("label", 0x51, 0x100, LABEL["inference"], LABEL["type"]),
                      link("retention", 0x52, LAYER, 0x100, LABEL["execution_of"]))),
        broken("timeline.containment", "A layer contains itself.",
               saying(link("retention", 0x51, LAYER, LAYER, child))),
        broken("timeline.entity-type", "A run has no type.",
               saying(*run(0x100, start=0, end=1000, typed=False))),
        broken("timeline.properties", "A layer has no name.",
               saying(entity(0x100), link("label", 0x51, 0x100, LABEL["layer"], LABEL["type"]),
                      link("retention", 0x52, NETWORK, 0x100, child)), should=True),
        broken("timeline.event-owner", "An event has no link.", saying(event(START, 1, 0x51))),
        broken("timeline.lives", "An inference ends before it starts.",
               saying(*run(0x100, start=1000, end=0))),
        broken("timeline.runs-end", "Only the first of 12 inferences ends.",
               reporting().add(STRUCTURE, *endless)),
        broken("timeline.runs-nest", "A run ends after the one that it is part of.",
               saying(*whole, *run(0x200, start=500, end=2000),
                      link("retention", 0x51, 0x100, 0x200, child)), should=True),
        broken("timeline.event-clock", "The events' times are from the wall clock.",
               saying(*run(0x100, start=1_735_689_600 * 10**9, end=1_735_689_601 * 10**9))),
    ]


def commands() -> list[Golden]:
    return [
        broken("host.well-formed-commands", "A selection with half a uid.", None,
               Stream().add(ACK).add_raw(0, 4, body(SELECTION)[:-1])),
        broken("host.known-commands", "A command with id 99.", None,
               Stream().add(ACK).add_raw(0, 99, b""), should=True),
        broken("host.acknowledges-first", "A request before the acknowledgement.", None,
               Stream().add(command("directory_request"), ACK)),
        broken("host.declared-uids", "A selection of a uid that is not declared.", opening(),
               Stream().add(ACK, selection(PERIOD_US, [0, 999])), should=True),
        broken("host.unique-uids", "A selection holds a uid twice.", None,
               Stream().add(ACK, selection(PERIOD_US, [0, 0])), should=True),
    ]


def invalid() -> list[Golden]:
    return [*framing(), *introductions(), *directories(), *counting_traffic(), *timelines(),
            *meanings(), *commands()]
