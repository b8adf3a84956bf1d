"""Packet types, framing and the stream metadata. This target is always little-endian."""

import os
import struct
import time
from enum import IntEnum

MAGIC = 0x45495434
VERSION_1_0_0 = 0x00400000
# A directory or a label cannot be divided, so promise no less than the longest that may be needed.
MAX_BODY = 2**24 - 1
HEADER = struct.Struct("<II")


class Type(IntEnum):
    """Word 0 of a header."""

    METADATA = 0x00000000
    ACKNOWLEDGEMENT = 0x00010000
    COUNTER_DIRECTORY = 0x00020000
    DIRECTORY_REQUEST = 0x00030000
    PERIODIC_SELECTION = 0x00040000
    JOB_SELECTION = 0x00050000
    ACTIVATE_TIMELINE = 0x00060000
    DEACTIVATE_TIMELINE = 0x00070000
    TIMELINE_DIRECTORY = 0x04000000
    TIMELINE_MESSAGES = 0x04010000
    PERIODIC_CAPTURE = 0x0C000000
    CAPTURE_BEFORE_JOB = 0x0C080000
    CAPTURE_AFTER_JOB = 0x0C090000


def now_ns() -> int:
    """The time as the wire carries it."""
    return time.clock_gettime_ns(time.CLOCK_MONOTONIC_RAW)


def packet(kind: Type, body: bytes) -> bytes:
    return HEADER.pack(kind, len(body)) + body


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}I", *values)


def string(text: str) -> bytes:
    characters = text.encode("ascii") + b"\0"
    return words(len(characters)) + characters + bytes(-len(characters) % 4)


def offsets(start: int, parts: list[bytes]) -> list[int]:
    """Where each part lies if they follow one another from `start`."""
    result = []
    for part in parts:
        result.append(start)
        start += len(part)
    return result


def metadata(product: str, software_version: str, process_name: str) -> bytes:
    parts = [text.encode("ascii") + b"\0" for text in (product, "", software_version, process_name)]
    parts.append(words(len(Type) << 16) + b"".join(words(kind, VERSION_1_0_0) for kind in Type))
    fixed = words(MAGIC, VERSION_1_0_0, MAX_BODY, os.getpid(), *offsets(40, parts), 0)
    return packet(Type.METADATA, fixed + b"".join(parts))
