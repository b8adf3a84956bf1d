"""Decodes timeline messages by the directory that the target has sent."""

from collections.abc import Iterator

from reader import Malformed, Reader

# For each standard message: what the adapter calls it and its arguments.
REPORTED = {
    "declareLabel": ("label", "guid", "text"),
    "declareEntity": ("entity", "guid"),
    "declareEventClass": ("event_class", "guid", "name"),
    "declareRelationship": ("relationship", "type", "guid", "head", "tail", "attribute"),
    "declareEvent": ("event", "timestamp", "thread", "guid"),
}
UNSIGNED = {4: "I", 8: "Q"}


class Declarations:
    def __init__(self, reader: Reader) -> None:
        guid_size, thread_size, count = reader.numbers("BBI", 1)
        self._sizes = {"p": guid_size, "t": thread_size, "@": 8, "I": 4}
        self._by_id: dict[int, tuple[str, str]] = {}  # name, types
        at = 7
        for _ in range(count):
            name, next_at = reader.string(at + 4)
            types, next_at = reader.string(reader.string(next_at)[1])
            self._by_id[reader.word(at)] = name, types
            at = reader.string(next_at)[1]

    def decode(self, reader: Reader) -> Iterator[dict[str, object]]:
        at = 0
        while at < len(reader.body):
            if reader.word(at) not in self._by_id:
                raise Malformed(f"the message at byte {at} is not declared")
            name, types = self._by_id[reader.word(at)]
            at += 4
            arguments = []
            for letter in types:
                value, at = self._argument(reader, letter, at)
                arguments.append(value)
            if name in REPORTED:
                event, *fields = REPORTED[name]
                yield {"event": event, **dict(zip(fields, arguments))}

    def _argument(self, reader: Reader, letter: str, at: int) -> tuple[object, int]:
        if letter == "s":
            return reader.string(at)
        if self._sizes.get(letter) not in UNSIGNED:
            raise Malformed(f"an argument has the type {letter}")
        size = self._sizes[letter]
        return reader.numbers(UNSIGNED[size], at)[0], at + size
