"""One target: its handshake, what it is told, and what it sends."""

import struct
from collections.abc import Callable
from dataclasses import dataclass

from connection import Connection
from directory import decode_directory
from messages import Declarations
from reader import Malformed, Reader

BYTE_ORDERS = {b"4TIE": "<", b"EIT4": ">"}  # by the magic
MAX_BODY = 2**24

ACKNOWLEDGEMENT = 0x00010000
COUNTER_DIRECTORY = 0x00020000
PERIODIC_SELECTION = 0x00040000
ACTIVATE_TIMELINE = 0x00060000
DEACTIVATE_TIMELINE = 0x00070000
TIMELINE_DIRECTORY = 0x04000000
TIMELINE_MESSAGES = 0x04010000
FIRST_PAIR = {0x0C000000: 8, 0x0C080000: 16, 0x0C090000: 16}  # for each kind of capture


@dataclass
class Capture:
    """What the user wants, for all sessions."""

    period_us: int  # 0 while idle
    report: Callable[[dict[str, object]], None]


class Session:
    def __init__(self, connection: Connection, capture: Capture) -> None:
        self._connection = connection
        self._capture = capture
        self._order = ""
        self._counters: dict[int, tuple[object, int]] = {}  # by uid: name, core
        self._declarations: Declarations | None = None

    async def greet(self) -> None:
        """The length can be read only after the magic."""
        start = await self._connection.read(12)
        if any(start[:4]) or start[8:] not in BYTE_ORDERS:
            raise Malformed("the stream does not start with metadata")
        self._order = BYTE_ORDERS[start[8:]]
        rest = await self._read_body(Reader(start, self._order).word(4) - 4)
        if Reader(rest, self._order).word(0) >> 22 != 1:
            raise Malformed("the major version is not 1")
        self._send(ACKNOWLEDGEMENT)

    async def follow(self) -> None:
        """Ends with an exception, when the session does."""
        while True:
            kind, length = struct.unpack(self._order + "II", await self._connection.read(8))
            self._decode(kind, Reader(await self._read_body(length), self._order))

    def command(self) -> None:
        if self._capture.period_us:
            self._send(ACTIVATE_TIMELINE)
            self._send(PERIODIC_SELECTION, f"I{len(self._counters)}H", self._capture.period_us,
                       *self._counters)
        else:
            self._send(DEACTIVATE_TIMELINE)
            self._send(PERIODIC_SELECTION)

    async def _read_body(self, length: int) -> bytes:
        if not 0 <= length <= MAX_BODY:
            raise Malformed(f"a header claims {length} bytes")
        return await self._connection.read(length)

    def _send(self, kind: int, layout: str = "", *fields: int) -> None:
        body = struct.pack(self._order + layout, *fields)
        self._connection.send(struct.pack(self._order + "II", kind, len(body)) + body)

    def _decode(self, kind: int, reader: Reader) -> None:
        if kind == COUNTER_DIRECTORY:
            self._counters = {}
            for counter in decode_directory(reader):
                self._report({"event": "counter", **counter.fields})
                for core, uid in enumerate(counter.uids):
                    self._counters[uid] = counter.fields["name"], core
            self.command()
        elif kind == TIMELINE_DIRECTORY:
            self._declarations = Declarations(reader)
        elif kind == TIMELINE_MESSAGES and self._declarations:
            for message in self._declarations.decode(reader):
                self._report(message)
        elif kind in FIRST_PAIR:
            time = reader.numbers("Q", 0)[0]
            for at in range(FIRST_PAIR[kind], len(reader.body), 6):
                uid, value = reader.numbers("HI", at)
                if uid in self._counters:
                    name, core = self._counters[uid]
                    self._report({"event": "value", "name": name, "core": core, "uid": uid,
                                  "timestamp": time, "value": value})

    def _report(self, line: dict[str, object]) -> None:
        if self._capture.period_us:
            self._capture.report(line)
