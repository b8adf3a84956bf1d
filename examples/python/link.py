"""One connection to a host. A thread does the writing, so a stalled host holds up nobody."""

import contextlib
import socket
import threading

from wire import HEADER

ADDRESS = b"\0gatord_namespace".ljust(108, b"\0")
MAX_BACKLOG = 1 << 20
MAX_COMMAND = 1 << 20  # a selection of every uid takes 128 KiB


class Link:
    def __init__(self, connected: socket.socket) -> None:
        self._socket = connected
        self._reader = connected.makefile("rb")
        self._changed = threading.Condition()
        self._backlog = bytearray()
        self._closed = False
        self._writer = threading.Thread(target=self._write, daemon=True)
        self._writer.start()

    def is_full(self) -> bool:
        """Whether data that the session can do without should be dropped."""
        with self._changed:
            return self._closed or len(self._backlog) >= MAX_BACKLOG

    def send(self, packet: bytes) -> None:
        with self._changed:
            self._backlog += packet
            self._changed.notify_all()

    def receive(self) -> tuple[int, bytes]:
        """The next command's word 0 and body. Raises OSError when the session is over."""
        with self._changed:  # Replies are never dropped, so a host that reads none has to wait.
            self._changed.wait_for(lambda: self._closed or not self.is_full())
        kind, length = HEADER.unpack(self._read(HEADER.size))
        if length > MAX_COMMAND:
            raise ConnectionError(f"the host sent a command of {length} bytes")
        return kind, self._read(length)

    def close(self) -> None:
        self._shut_down()
        self._writer.join()
        self._reader.close()

    def _read(self, size: int) -> bytes:
        data = self._reader.read(size)
        if len(data) < size or self._closed:
            raise ConnectionError("the host hung up")
        return data

    def _write(self) -> None:
        with contextlib.suppress(OSError):
            while not self._closed:
                with self._changed:
                    self._changed.wait_for(lambda: self._closed or self._backlog)
                    data, self._backlog = self._backlog, bytearray()
                    self._changed.notify_all()
                self._socket.sendall(data, socket.MSG_NOSIGNAL)
        self._shut_down()

    def _shut_down(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._socket.shutdown(socket.SHUT_RDWR)
