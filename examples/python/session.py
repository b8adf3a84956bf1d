"""What a target does with each command, and the captures that follow."""

import struct
import threading
import time

from counters import Counters
from link import Link
from timeline import DIRECTORY, Timeline
from wire import Type, now_ns, packet

MIN_PERIOD_US = 10_000


class Session:
    def __init__(self, link: Link, counters: Counters, timeline: Timeline) -> None:
        self._link = link
        self._counters = counters
        self._timeline = timeline
        self._changed = threading.Condition()
        self._ended = False
        self._period_us = self._due_ns = self._job = 0
        self._periodic_uids: list[int] = []
        self._job_uids: list[int] = []

    def run(self, metadata: bytes) -> None:
        """Serves the host until the connection ends, which raises OSError."""
        threading.Thread(target=self._capture_periodically, daemon=True).start()
        try:
            self._link.send(metadata)
            while self._link.receive()[0] != Type.ACKNOWLEDGEMENT:
                pass
            self._link.send(self._counters.directory())
            while True:
                self._obey(*self._link.receive())
        finally:
            self._timeline.deactivate()
            with self._changed:
                self._ended = True
                self._changed.notify()
            self._link.close()

    def capture_job(self, kind: Type, object_id: int) -> None:
        with self._changed:
            if self._job_uids and object_id == self._job:
                self._capture(kind, struct.pack("<Q", object_id), self._job_uids)

    def _obey(self, kind: int, body: bytes) -> None:
        with self._changed:
            match kind:
                case Type.DIRECTORY_REQUEST:
                    self._link.send(self._counters.directory() + DIRECTORY)
                case Type.PERIODIC_SELECTION:
                    self._select_periodic(*self._parse_selection("<I", body))
                case Type.JOB_SELECTION:
                    self._job, self._job_uids = self._parse_selection("<Q", body)
                    self._echo(Type.JOB_SELECTION, "<Q", self._job, self._job_uids)
                case Type.ACTIVATE_TIMELINE:
                    self._timeline.activate(self._link)
                case Type.DEACTIVATE_TIMELINE:
                    self._timeline.deactivate()

    def _parse_selection(self, layout: str, body: bytes) -> tuple[int, list[int]]:
        """The period or object id, and the uids that can be captured."""
        if not body:
            return 0, []
        size = struct.calcsize(layout)
        if len(body) < size or len(body) % 2:
            raise ConnectionError(f"the host sent a selection of {len(body)} bytes")
        uids = (uid for uid, in struct.iter_unpack("<H", body[size:]))
        return struct.unpack_from(layout, body)[0], self._counters.declared(uids)

    def _echo(self, kind: Type, layout: str, first: int, uids: list[int]) -> None:
        self._link.send(packet(kind, struct.pack(f"{layout}{len(uids)}H", first, *uids)))

    def _select_periodic(self, period_us: int, uids: list[int]) -> None:
        self._periodic_uids = uids if period_us else []
        self._period_us = max(period_us, MIN_PERIOD_US) if self._periodic_uids else 0
        self._due_ns = time.monotonic_ns() + self._period_us * 1000
        self._echo(Type.PERIODIC_SELECTION, "<I", self._period_us, self._periodic_uids)
        self._changed.notify()

    def _capture_periodically(self) -> None:
        with self._changed:
            while not self._ended:
                wait_ns = self._due_ns - time.monotonic_ns()
                if not self._periodic_uids:
                    self._changed.wait()
                elif wait_ns > 0:
                    self._changed.wait(wait_ns / 1e9)
                else:
                    self._capture(Type.PERIODIC_CAPTURE, b"", self._periodic_uids)
                    # Count from when it was due, or the period drifts. Skip what was missed.
                    period_ns = self._period_us * 1000
                    self._due_ns += (-wait_ns // period_ns + 1) * period_ns

    def _capture(self, kind: Type, object_id: bytes, uids: list[int]) -> None:
        # Sampling resets the deltas, so decide first: a skipped sample then loses nothing.
        if not self._link.is_full():
            now = struct.pack("<Q", now_ns())
            self._link.send(packet(kind, now + object_id + self._counters.sample(uids)))
