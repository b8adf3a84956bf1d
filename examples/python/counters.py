"""The counters, their values, and the directory that declares them."""

import struct
import threading
from collections.abc import Iterable

from wire import Type, offsets, packet, string, words

U32_MAX = 2**32 - 1


def _pointer_table(records: list[bytes]) -> bytes:
    """A pointer table followed by its records."""
    return words(*offsets(4 * len(records), records)) + b"".join(records)


class Counters:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._devices: dict[str, tuple[int, int]] = {}  # name: uid, cores
        self._sets: dict[str, tuple[int, int]] = {}  # name: uid, count
        self._categories: dict[str, list[bytes]] = {}  # name: counter records
        self._uids: dict[tuple[str, str], range] = {}  # by category and name
        self._values: list[int] = []  # by uid
        self._absolute: list[bool] = []  # by uid

    def add_device(self, name: str, cores: int) -> None:
        self._add_owner(self._devices, name, cores)

    def add_set(self, name: str, count: int) -> None:
        self._add_owner(self._sets, name, count)

    def _add_owner(self, owners: dict[str, tuple[int, int]], name: str, size: int) -> None:
        with self._lock:
            if name in owners or not name.isascii() or not 0 < size <= 0xFFFF:
                raise ValueError(f"{name} needs a new ASCII name and a size from 1 to 65535")
            owners[name] = (len(owners) + 1, size)

    def add(self, category: str, name: str, description: str, *, absolute: bool = False,
            step: bool = False, multiplier: float = 1, units: str = "", device: str = "",
            counter_set: str = "") -> None:
        with self._lock:
            device_uid, cores = self._devices[device] if device else (0, 1)
            set_uid = self._sets[counter_set][0] if counter_set else 0
            uids = range(len(self._values), len(self._values) + cores)
            if (category, name) in self._uids or not category.isascii():
                raise ValueError(f"{category}/{name} needs a new ASCII name")
            if uids[-1] > 0xFFFF:
                raise ValueError(f"no uid is left for {category}/{name}")
            texts = [string(name), string(description), string(units) if units else b""]
            name_at, description_at, units_at = offsets(32, texts)
            record = struct.pack("<IIIdIII", uids[-1] << 16 | uids[0], device_uid << 16 | set_uid,
                                 absolute << 16 | step, multiplier, name_at, description_at,
                                 units_at if units else 0)
            self._categories.setdefault(category, []).append(record + b"".join(texts))
            self._uids[category, name] = uids
            self._values += [0] * cores
            self._absolute += [absolute] * cores

    def count(self, category: str, name: str, amount: int, core: int = 0) -> None:
        with self._lock:
            self._values[self._uids[category, name][core]] += amount

    def set(self, category: str, name: str, value: int, core: int = 0) -> None:
        with self._lock:
            self._values[self._uids[category, name][core]] = value

    def declared(self, uids: Iterable[int]) -> list[int]:
        """`uids` without the unknown and the repeated ones."""
        with self._lock:
            return [uid for uid in dict.fromkeys(uids) if uid < len(self._values)]

    def sample(self, uids: list[int]) -> bytes:
        """The pairs of a capture. What a delta's u32 cannot hold waits for the next sample."""
        pairs = []
        with self._lock:
            for uid in uids:
                value = min(self._values[uid], U32_MAX)
                if not self._absolute[uid]:
                    self._values[uid] -= value
                pairs.append(struct.pack("<HI", uid, value))
        return b"".join(pairs)

    def directory(self) -> bytes:
        with self._lock:
            kinds = [[words(uid << 16 | size, 8) + string(name)
                      for name, (uid, size) in owners.items()]
                     for owners in (self._devices, self._sets)]
            kinds.append([words(len(records) << 16, 12 + len(string(name)), 12) + string(name)
                          + _pointer_table(records)
                          for name, records in self._categories.items()])
        tables = [_pointer_table(records) for records in kinds]
        fixed = [words(len(records) << 16, at) for records, at in zip(kinds, offsets(24, tables))]
        return packet(Type.COUNTER_DIRECTORY, b"".join(fixed + tables))
