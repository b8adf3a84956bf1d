"""A host in Python's standard library. It prints all that its targets send, as JSON Lines."""

import argparse
import asyncio
import contextlib
import json
import socket
import sys

from connection import Connection
from peer import Capture, Session
from reader import Malformed

ADDRESS = b"\0gatord_namespace".ljust(108, b"\0")
FEATURES = ["values", "uids", "directory", "timeline"]


def say(line: dict[str, object]) -> None:
    print(json.dumps(line), flush=True)


class Host:
    def __init__(self, period_us: int) -> None:
        self._capture = Capture(period_us, say)
        self._sessions: set[Session] = set()

    async def accept(self, listener: socket.socket) -> None:
        tasks = set()  # The loop itself would not keep them alive.
        while True:
            try:
                connected, _ = await asyncio.get_running_loop().sock_accept(listener)
            except OSError:  # Out of descriptors, until a target leaves.
                await asyncio.sleep(0.1)
                continue
            task = asyncio.create_task(self._serve(Connection(connected)))
            tasks.add(task)
            task.add_done_callback(tasks.discard)

    async def _serve(self, connection: Connection) -> None:
        session = Session(connection, self._capture)
        with contextlib.suppress(Malformed, OSError):
            await session.greet()
            self._sessions.add(session)
            await session.follow()
        self._sessions.discard(session)
        await connection.close()

    async def obey_adapter(self) -> None:
        """Answers pipecheck's requests until standard input closes. See docs/hosts.md."""
        say({"adapter": 1, "supports": FEATURES})
        while line := await asyncio.to_thread(sys.stdin.readline):
            request = json.loads(line)
            self._capture.period_us = request["period_us"] if request["op"] == "capture" else 0
            for session in self._sessions:
                session.command()
            say({"ok": True})


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--adapter", action="store_true",
                        help="capture only when pipecheck says so")
    arguments = parser.parse_args()

    host = Host(0 if arguments.adapter else 10_000)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(ADDRESS)
    listener.listen()
    listener.setblocking(False)
    accepting = asyncio.create_task(host.accept(listener))
    await (host.obey_adapter() if arguments.adapter else accepting)


if __name__ == "__main__":
    asyncio.run(main())
