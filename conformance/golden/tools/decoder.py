#!/usr/bin/env python3
"""A small decoder that passes `pipecheck decoder`: a raw trace in, JSON Lines out.

It shares nothing with reference/wire, and gives the expected decoding of the real recordings.
"""

import json
import struct
import sys
from typing import Any, Iterator

Json = dict[str, Any]

COMMANDS = {1: "acknowledgement", 3: "directory_request", 6: "activate_timeline",
            7: "deactivate_timeline"}
MESSAGES = {
    "declareLabel": ("label", "guid", "text"),
    "declareEntity": ("entity", "guid"),
    "declareEventClass": ("event_class", "guid", "name"),
    "declareRelationship": ("relationship", "relationship_type", "guid", "head", "tail",
                            "attribute"),
    "declareEvent": ("event", "timestamp", "thread", "guid"),
}
ESCAPES = {0xDC00 + byte: 0xF700 + byte for byte in range(128, 256)}
MALFORMED = (ValueError, LookupError, struct.error)


def text(data: bytes) -> str:
    """A byte that is not valid UTF-8 becomes U+F700 plus its value."""
    return data.decode(errors="surrogateescape").translate(ESCAPES)


def version(word: int) -> str:
    return f"{word >> 22}.{word >> 12 & 0x3FF}.{word & 0xFFF}"


class Decoder:
    order = "<"
    body = b""
    old_form = False
    thread_id_size = 4
    declarations: dict[int, Json] = {}

    def get(self, layout: str, at: int) -> Any:
        return struct.unpack_from(self.order + layout, self.body, at)[0]

    def halves(self, at: int) -> tuple[int, int]:
        return divmod(int(self.get("I", at)), 1 << 16)

    def string(self, at: int) -> tuple[str, int]:
        """The text, and where its padding ends. The NUL itself may be past the body."""
        length = self.get("I", at)
        if length == 0 or at + 4 + length - 1 > len(self.body):
            raise ValueError(f"a string of length {length} at byte {at}")
        return text(self.body[at + 4:at + 3 + length]), at + 4 + length + -length % 4

    def learn_order(self, start: bytes) -> None:
        """From the magic of a target's metadata, or from a host's acknowledgement."""
        for order in "<>":
            if (start[:4] + start[8:] == struct.pack(order + "II", 0, 0x45495434) or
                    start[:8] == struct.pack(order + "II", 1 << 16, 0)):
                self.order = order

    def header(self, data: bytes, at: int) -> tuple[int, int, int, int]:
        """The family, the id, and where the body starts and ends."""
        word, length = struct.unpack_from(self.order + "II", data, at)
        sequenced = word >> 26 == 1 and length >> 24 & 1
        end = at + 8 + (length & 0xFFFFFF if sequenced else length)
        return word >> 26, word >> 16 & 0x3FF, at + (12 if sequenced else 8), end

    def packets(self, data: bytes) -> Iterator[Json]:
        at = 0
        while at < len(data):
            self.learn_order(data[at:at + 12])
            family, number, start, at = self.header(data, at)
            if at > len(data):
                raise ValueError("the input ends inside a packet")
            self.body = data[start:at]
            if family == 0 and number in COMMANDS:
                yield {"type": COMMANDS[number]}
            else:
                yield {(0, 0): self.metadata, (0, 2): self.counter_directory,
                       (0, 4): self.periodic_selection, (0, 5): self.job_selection,
                       (3, 0): self.periodic_capture, (3, 8): lambda: self.job_capture("before"),
                       (3, 9): lambda: self.job_capture("after"), (1, 0): self.timeline_directory,
                       (1, 1): self.timeline_messages}[family, number]()

    def metadata_text(self, index: int) -> str:
        at = self.get("I", 16 + 4 * index)
        return text(self.body[at:self.body.index(0, at)]) if at else ""

    def metadata(self) -> Json:
        table = self.get("I", 32)
        entries = [table + 4 + 8 * i for i in range(self.halves(table)[0])]
        texts = ("info", "hardware_version", "software_version", "process_name")
        return {"type": "metadata", "version": version(self.get("I", 4)),
                "max_data_length": self.get("I", 8), "pid": self.get("I", 12),
                **{key: self.metadata_text(index) for index, key in enumerate(texts)},
                "versions": [{"family": self.get("I", at) >> 26, "id": self.halves(at)[0] & 0x3FF,
                              "version": version(self.get("I", at + 4))} for at in entries]}

    def follow(self, record: int, size: int, field: int) -> int:
        """Where the offset in a record of `size` fixed bytes leads."""
        return record + (size if self.old_form else 0) + int(self.get("I", record + field))

    def pointers(self, table: int, count: int, base: int) -> list[int]:
        return [base + self.get("I", table + 4 * i) for i in range(count)]

    def owner(self, at: int, low_name: str) -> Json:
        uid, low = self.halves(at)
        return {"uid": uid, low_name: low, "name": self.string(self.follow(at, 8, 4))[0]}

    def counter(self, at: int) -> Json:
        last, first = self.halves(at)
        device, counter_set = self.halves(at + 4)
        kind, interpolation = self.halves(at + 8)
        return {"first_uid": first, "last_uid": last, "device": device, "set": counter_set,
                "class": ("delta", "absolute")[kind],
                "interpolation": ("linear", "step")[interpolation],
                "multiplier": self.get("d", at + 12),
                "name": self.string(self.follow(at, 32, 20))[0],
                "description": self.string(self.follow(at, 32, 24))[0],
                "units": self.string(self.follow(at, 32, 28))[0] if self.get("I", at + 28) else ""}

    def category(self, at: int) -> Json:
        owners = zip(("device", "set"), self.halves(at) if self.old_form else ())
        size = 16 if self.old_form else 12
        table = self.follow(at, size, size - 8)
        counters = map(self.counter, self.pointers(table, self.halves(at + size - 12)[0], table))
        return {"name": self.string(self.follow(at, size, size - 4))[0],
                **{key: uid for key, uid in owners if uid},
                # The old form repeats a counter for each core.
                "counters": list({str(each): each for each in counters}.values())}

    def directory_in_form(self, old_form: bool) -> Json:
        self.old_form = old_form
        counts = [self.halves(at)[0] for at in (0, 8, 16)]
        tables = [self.follow(0, 24, at) for at in (4, 12, 20)]
        devices, sets, categories = [
            self.pointers(table, count, 24 + 4 * sum(counts) if old_form else table)
            for table, count in zip(tables, counts)]
        return {"type": "counter_directory", "devices": [self.owner(at, "cores") for at in devices],
                "sets": [self.owner(at, "count") for at in sets],
                "categories": [self.category(at) for at in categories]}

    def counter_directory(self) -> Json:
        try:
            return self.directory_in_form(old_form=False)
        except MALFORMED:
            return self.directory_in_form(old_form=True)

    def uids(self, start: int) -> list[int]:
        return [self.get("H", at) for at in range(start, len(self.body), 2)]

    def periodic_selection(self) -> Json:
        if not self.body:
            return {"type": "periodic_selection", "empty": True}
        return {"type": "periodic_selection", "period_us": self.get("I", 0), "uids": self.uids(4)}

    def job_selection(self) -> Json:
        if not self.body:
            return {"type": "job_selection", "empty": True}
        return {"type": "job_selection", "object_id": str(self.get("Q", 0)), "uids": self.uids(8)}

    def values(self, start: int) -> list[Json]:
        return [{"uid": self.get("H", at), "value": self.get("I", at + 2)}
                for at in range(start, len(self.body), 6)]

    def periodic_capture(self) -> Json:
        return {"type": "periodic_capture", "timestamp": str(self.get("Q", 0)),
                "values": self.values(8)}

    def job_capture(self, phase: str) -> Json:
        return {"type": "job_capture", "phase": phase, "timestamp": str(self.get("Q", 0)),
                "object_id": str(self.get("Q", 8)), "values": self.values(16)}

    def timeline_directory(self) -> Json:
        self.thread_id_size = self.body[2]
        self.declarations = {}
        at = 7
        for _ in range(self.get("I", 3)):
            declaration = {"id": self.get("I", at)}
            at += 4
            for key in ("name", "display_name", "types", "arguments"):
                declaration[key], at = self.string(at)
            self.declarations[declaration["id"]] = declaration
        return {"type": "timeline_directory", "stream_version": self.body[0],
                "pointer_size": self.body[1], "thread_id_size": self.body[2],
                "declarations": list(self.declarations.values())}

    def argument(self, letter: str, at: int) -> tuple[str, int]:
        if letter == "s":
            return self.string(at)
        size = {"@": 8, "p": 8, "l": 8, "L": 8, "I": 4, "i": 4, "F": 4,
                "t": self.thread_id_size}[letter]
        return str(self.get({4: "I", 8: "Q"}[size], at)), at + size

    def message(self, declaration: Json, values: list[str]) -> Json:
        if declaration["name"] not in MESSAGES:
            return {"type": "custom", "id": declaration["id"], "arguments": [
                {"text" if letter == "s" else "number": value}
                for letter, value in zip(declaration["types"], values)]}
        kind, *fields = MESSAGES[declaration["name"]]
        message = {"type": kind, **dict(zip(fields, values))}
        if kind == "relationship":
            kinds = ("retention", "execution", "data", "label")
            message["relationship_type"] = kinds[int(values[0])]
            message.setdefault("attribute", "0")
        return message

    def timeline_messages(self) -> Json:
        messages, at = [], 0
        while at < len(self.body):
            declaration = self.declarations[self.get("I", at)]
            values, at = [], at + 4
            for letter in declaration["types"]:
                value, at = self.argument(letter, at)
                values.append(value)
            messages.append(self.message(declaration, values))
        return {"type": "timeline_messages", "messages": messages}

    def show(self, packet: Json) -> None:
        print(json.dumps(packet))

    def run(self) -> None:
        try:
            for packet in self.packets(sys.stdin.buffer.read()):
                self.show(packet)
        except MALFORMED as error:
            sys.exit(f"malformed trace: {error}")


if __name__ == "__main__":
    Decoder().run()
