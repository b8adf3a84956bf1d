"""Decodes a counter directory."""

from dataclasses import dataclass

from reader import Malformed, Reader


@dataclass
class Counter:
    uids: range
    fields: dict[str, object]  # as the adapter reports them


def _records(reader: Reader, base: int, at: int) -> list[int]:
    """Where the records lie whose count and pointer table stand at `at`."""
    table = base + reader.word(at + 4)
    return [table + reader.word(table + 4 * index) for index in range(reader.halves(at)[0])]


def _text(reader: Reader, record: int, field: int) -> str:
    offset = reader.word(record + field)
    return reader.string(record + offset)[0] if offset else ""


def _owners(reader: Reader, at: int) -> dict[int, str]:
    """The names of the devices or the sets, by uid."""
    names = {reader.halves(record)[0]: _text(reader, record, 4)
             for record in _records(reader, 0, at)}
    return names | {0: ""}


def decode_directory(reader: Reader) -> list[Counter]:
    devices, sets = _owners(reader, 0), _owners(reader, 8)
    counters = []
    free_uids = 0x10000
    for category in _records(reader, 0, 16):
        category_name = _text(reader, category, 8)
        for record in _records(reader, category, category):
            last, first = reader.halves(record)
            device, counter_set = reader.halves(record + 4)
            absolute, step = reader.halves(record + 8)
            free_uids -= last - first + 1
            if last < first or free_uids < 0 or device not in devices or counter_set not in sets:
                raise Malformed(f"the counter with uid {first} does not fit the directory")
            counters.append(Counter(range(first, last + 1), {
                "category": category_name,
                "name": _text(reader, record, 20),
                "description": _text(reader, record, 24),
                "units": _text(reader, record, 28),
                "class": "absolute" if absolute else "delta",
                "interpolation": "step" if step else "linear",
                "multiplier": reader.numbers("d", record + 12)[0],
                "device": devices[device],
                "set": sets[counter_set],
                "cores": last - first + 1}))
    return counters
