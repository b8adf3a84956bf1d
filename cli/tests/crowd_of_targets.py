"""Many brief targets, each with a pid of its own in its metadata.

Usage: crowd_of_targets.py at-once|in-turn|leaving COUNT

at-once: all are connected together, and each waits for its acknowledgement.
in-turn: each waits for its acknowledgement and leaves before the next comes.
leaving: each sends everything and leaves without waiting.
"""

import os
import socket
import struct
import sys
from pathlib import Path

SESSION = (Path(__file__).parents[2] / "conformance/golden/valid/session.target.bin").read_bytes()
METADATA_SIZE = 8 + struct.unpack_from("<I", SESSION, 4)[0]
DIRECTORY_SIZE = 8 + struct.unpack_from("<I", SESSION, METADATA_SIZE + 4)[0]


def stream(number: int) -> bytes:
    """The metadata and the counter directory."""
    return SESSION[:20] + struct.pack("<I", number) + SESSION[24:METADATA_SIZE + DIRECTORY_SIZE]


def begin(number: int) -> socket.socket:
    where = os.environ["PIPECHECK_ENDPOINT"]
    target = socket.socket(socket.AF_UNIX)
    target.connect(("\0" + where[1:]).ljust(108, "\0") if where.startswith("@") else where)
    target.sendall(stream(number)[:METADATA_SIZE])
    return target


def acknowledged(target: socket.socket) -> socket.socket:
    assert target.recv(8, socket.MSG_WAITALL) == b"\0\0\1\0\0\0\0\0"
    return target


def end(number: int, target: socket.socket) -> None:
    with target:
        target.sendall(stream(number)[METADATA_SIZE:])


def main(manner: str, count: int) -> None:
    if manner == "at-once":
        targets = [begin(number) for number in range(count)]
        for number, target in enumerate(list(map(acknowledged, targets))):
            end(number, target)
        return
    for number in range(count):
        end(number, acknowledged(begin(number)) if manner == "in-turn" else begin(number))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
