"""Writes packets as the specification lays them out. It shares nothing with reference/wire."""

import struct
from dataclasses import dataclass, field
from typing import Any, Sequence

from packets import HEADERS, Json, timeline_directory

MAGIC = 0x45495434
ENUMS = {"delta": 0, "absolute": 1, "linear": 0, "step": 1,
         "retention": 0, "execution": 1, "data": 2, "label": 3}

# For each standard message: its declaration's name, and the field behind each argument.
MESSAGES = {
    "label": ("declareLabel", {"guid": "guid", "value": "text"}),
    "entity": ("declareEntity", {"guid": "guid"}),
    "event_class": ("declareEventClass", {"guid": "guid", "nameGuid": "name"}),
    "relationship": ("declareRelationship", {
        "relationshipType": "relationship_type", "relationshipGuid": "guid", "headGuid": "head",
        "tailGuid": "tail", "attributeGuid": "attribute"}),
    "event": ("declareEvent", {"timestamp": "timestamp", "threadId": "thread",
                               "eventGuid": "guid"}),
}


def number(value: Any) -> int:
    return ENUMS[value] if value in ENUMS else int(value)


def version_word(version: str) -> int:
    major, minor, patch = map(int, version.split("."))
    return major << 22 | minor << 12 | patch


@dataclass
class Stream:
    """One direction of a trace: its bytes, and beside them what they mean."""

    order: str = "<"
    shuffled: bool = False  # Parts that offsets lead to come last first, with gaps between them.
    old_form: bool = False  # Empty metadata strings and counter directories as in Arm NN 20.02.
    data: bytes = b""
    lines: list[Json] = field(default_factory=list)
    declared: Json = field(default_factory=timeline_directory)

    def add(self, *packets: Json) -> "Stream":
        for packet in packets:
            self.add_with(packet, self.body(packet))
        return self

    def add_with(self, packet: Json, body: bytes, bits: int = 0,
                 sequence: int | None = None) -> "Stream":
        """Adds a packet whose meaning is `packet`, although its bytes are not the plain ones."""
        family, packet_id = ((packet["family"], packet["id"]) if packet["type"] == "raw" else
                             HEADERS[packet.get("phase", packet["type"])])
        flag = 0
        if sequence is not None:
            flag, body = 1 << 24, self.pack("I", sequence) + body
        self.data += self.pack("II", family << 26 | packet_id << 16 | bits, flag | len(body)) + body
        self.lines.append(packet)
        return self

    def add_raw(self, family: int, packet_id: int, body: bytes) -> "Stream":
        """Adds a packet that can't be decoded."""
        return self.add_with({"type": "raw", "family": family, "id": packet_id,
                              "hex": body.hex()}, body)

    def add_loose(self, data: bytes) -> "Stream":
        self.data += data
        self.lines.append({"type": "bytes", "hex": data.hex()})
        return self

    def pack(self, layout: str, *values: float) -> bytes:
        return struct.pack(self.order + layout, *values)

    def halves(self, high: Any, low: Any) -> bytes:
        return self.pack("I", number(high) << 16 | number(low))

    def string(self, text: str) -> bytes:
        data = text.encode() + b"\0"
        return self.pack("I", len(data)) + data + bytes(-len(data) % 4)

    def place(self, start: int, parts: Sequence[bytes]) -> tuple[list[int], bytes]:
        """Lays the parts out from `start`. Gives the offset of each, and all their bytes."""
        offsets, data = [0] * len(parts), b""
        for index in sorted(range(len(parts)), reverse=self.shuffled):
            data += bytes(4 if self.shuffled else 0)
            offsets[index] = start + len(data)
            data += parts[index]
        return offsets, data

    def body(self, packet: Json) -> bytes:
        kind = packet["type"]
        if len(packet) == 1 or packet.get("empty"):
            return b""
        if kind == "metadata":
            return self.metadata(packet)
        if kind == "counter_directory":
            return self.old_directory(packet) if self.old_form else self.directory(packet)
        if kind == "timeline_directory":
            return self.timeline_directory(packet)
        if kind == "timeline_messages":
            return b"".join(map(self.message, packet["messages"]))
        head = [("I", "period_us"), ("Q", "timestamp"), ("Q", "object_id")]
        return b"".join([self.pack(size, int(packet[key])) for size, key in head if key in packet] +
                        [self.pack("H", uid) for uid in packet.get("uids", [])] +
                        [self.pack("HI", v["uid"], v["value"]) for v in packet.get("values", [])])

    def metadata(self, packet: Json) -> bytes:
        texts = [packet[key] for key in
                 ("info", "hardware_version", "software_version", "process_name")]
        parts = [text.encode() + b"\0" if text or not self.old_form else b"" for text in texts]
        parts.append(self.halves(len(packet["versions"]), 0) + b"".join(
            self.pack("II", entry["family"] << 26 | entry["id"] << 16,
                      version_word(entry["version"])) for entry in packet["versions"]))
        offsets, pool = self.place(40, parts)
        return self.pack("10I", packet.get("magic", MAGIC), version_word(packet["version"]),
                         packet["max_data_length"], packet["pid"],
                         *[at if part else 0 for at, part in zip(offsets, parts)], 0) + pool

    def record(self, fixed: bytes, parts: Sequence[bytes]) -> bytes:
        """The fixed words, an offset for each part (0 for an empty one), and the parts."""
        size = 0 if self.old_form else len(fixed) + 4 * len(parts)
        offsets, pool = self.place(size, parts)
        return fixed + b"".join(self.pack("I", at if part else 0)
                                for at, part in zip(offsets, parts)) + pool

    def pointer_table(self, records: Sequence[bytes]) -> bytes:
        offsets, pool = self.place(4 * len(records), records)
        return self.pack(f"{len(records)}I", *offsets) + pool

    def counter(self, counter: Json) -> bytes:
        return self.record(
            self.halves(counter["last_uid"], counter["first_uid"]) +
            self.halves(counter["device"], counter["set"]) +
            self.halves(counter["class"], counter["interpolation"]) +
            self.pack("d", counter["multiplier"]),
            [self.string(counter["name"]), self.string(counter["description"]),
             self.string(counter["units"]) if counter["units"] else b""])

    def category(self, category: Json) -> bytes:
        counters = category["counters"]
        if self.old_form:
            counters = [c for c in counters for _ in range(c["first_uid"], c["last_uid"] + 1)]
        return self.record(bytes(4 if self.old_form else 0) + self.halves(len(counters), 0),
                           [self.pointer_table([self.counter(each) for each in counters]),
                            self.string(category["name"])])

    def records(self, packet: Json) -> list[list[bytes]]:
        def owners(kind: str, size: str) -> list[bytes]:
            return [self.record(self.halves(each["uid"], each[size]), [self.string(each["name"])])
                    for each in packet[kind]]
        return [owners("devices", "cores"), owners("sets", "count"),
                [self.category(each) for each in packet["categories"]]]

    def directory(self, packet: Json) -> bytes:
        groups = self.records(packet)
        offsets, pool = self.place(24, [self.pointer_table(group) for group in groups])
        return b"".join(self.halves(len(group), 0) + self.pack("I", at)
                        for group, at in zip(groups, offsets)) + pool

    def old_directory(self, packet: Json) -> bytes:
        head = tables = pool = b""
        for group in self.records(packet):
            head += self.halves(len(group), 0) + self.pack("I", len(tables))
            for record in group:
                tables += self.pack("I", len(pool))
                pool += record
        return head + tables + pool

    def timeline_directory(self, packet: Json) -> bytes:
        self.declared = packet
        body = self.pack("BBBI", packet["stream_version"], packet["pointer_size"],
                         packet["thread_id_size"], len(packet["declarations"]))
        for each in packet["declarations"]:
            body += self.pack("I", each["id"]) + b"".join(
                self.string(each[key]) for key in ("name", "display_name", "types", "arguments"))
        return body

    def message(self, message: Json) -> bytes:
        declarations = self.declared["declarations"]
        if message["type"] == "custom":
            declaration = next(each for each in declarations if each["id"] == message["id"])
            values = [value for argument in message["arguments"] for value in argument.values()]
        else:
            name, fields = MESSAGES[message["type"]]
            declaration = next(each for each in declarations if each["name"] == name)
            values = [message[fields[key]] for key in declaration["arguments"].split(",")]
        sizes = {"@": "Q", "p": "Q", "I": "I",
                 "t": "Q" if self.declared["thread_id_size"] == 8 else "I"}
        return self.pack("I", declaration["id"]) + b"".join(
            self.string(value) if letter == "s" else self.pack(sizes[letter], number(value))
            for letter, value in zip(declaration["types"], values))


@dataclass
class Golden:
    """A golden trace, and what `pipecheck lint` has to say about it."""

    name: str
    summary: str
    target: Stream | None = None
    host: Stream | None = None
    fails: Sequence[str] = ()
    warns: Sequence[str] = ()
    feature: str = ""  # The decoder rule that it tests beyond its packet types.
