"""What the program sees: its counters and timeline, served to whichever host is listening."""

import contextlib
import socket
import threading
import time

from counters import Counters
from link import ADDRESS, Link
from session import Session
from timeline import Timeline
from wire import Type

RECONNECT_SECONDS = 0.5


class Profiler:
    def __init__(self) -> None:
        self.counters = Counters()
        self.timeline = Timeline()
        self._session: Session | None = None

    def start(self, metadata: bytes) -> None:
        threading.Thread(target=self._serve, args=(metadata,), daemon=True).start()

    def mark_job(self, object_id: int, *, finished: bool) -> None:
        if session := self._session:
            session.capture_job(Type.CAPTURE_AFTER_JOB if finished else Type.CAPTURE_BEFORE_JOB,
                                object_id)

    def _serve(self, metadata: bytes) -> None:
        while True:
            with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
                connection.connect(ADDRESS)
                self._session = Session(Link(connection), self.counters, self.timeline)
                self._session.run(metadata)
            self._session = None
            time.sleep(RECONNECT_SECONDS)
