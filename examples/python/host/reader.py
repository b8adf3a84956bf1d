"""Reads numbers and strings out of a packet's body, and never past its end."""

import struct
from typing import Any


class Malformed(Exception):
    """The target has broken the specification, so its session ends."""


class Reader:
    def __init__(self, body: bytes, order: str) -> None:
        self.body = body
        self._order = order  # "<" or ">"

    def numbers(self, layout: str, at: int) -> tuple[Any, ...]:
        try:
            return struct.unpack_from(self._order + layout, self.body, at)
        except struct.error as error:
            raise Malformed(f"the body ends before byte {at} and its field") from error

    def word(self, at: int) -> int:
        return int(self.numbers("I", at)[0])

    def halves(self, at: int) -> tuple[int, int]:
        """Bits 31 to 16, and bits 15 to 0."""
        return divmod(self.word(at), 0x10000)

    def string(self, at: int) -> tuple[str, int]:
        """The text, and where its padding ends. Only the last NUL of a body may be missing."""
        length = self.word(at)
        characters = self.body[at + 4:at + 3 + length]
        if len(characters) != length - 1:
            raise Malformed(f"the string at byte {at} has the length {length}")
        return characters.decode("latin-1"), at + 4 + length + -length % 4
