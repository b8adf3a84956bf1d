"""One connection to a target. Reading goes on whatever becomes of the writing."""

import asyncio
import contextlib
import socket


class Connection:
    def __init__(self, connected: socket.socket) -> None:
        self._socket = connected
        self._loop = asyncio.get_running_loop()
        self._received = bytearray()
        self._commands: asyncio.Queue[bytes] = asyncio.Queue()
        self._writer = asyncio.create_task(self._write())

    async def read(self, size: int) -> bytes:
        while len(self._received) < size:
            await asyncio.sleep(0)  # sock_recv lets no other target in while this one has bytes.
            more = await self._loop.sock_recv(self._socket, 65536)
            if not more:
                raise ConnectionError("the target hung up")
            self._received += more
        data = bytes(self._received[:size])
        del self._received[:size]
        return data

    def send(self, command: bytes) -> None:
        """Queues it, so that a target that does not read holds up nobody."""
        self._commands.put_nowait(command)

    async def close(self) -> None:
        self._writer.cancel()
        await asyncio.wait([self._writer])
        self._socket.close()

    async def _write(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                await self._loop.sock_sendall(self._socket, await self._commands.get())
