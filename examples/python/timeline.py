"""The timeline: its directory, its messages, and the structure that each activation repeats."""

import itertools
import struct
import threading
from enum import IntEnum

from link import Link
from wire import Type, packet, string, words

WELL_KNOWN_LABELS = """name type index backendId processId child connection execution_of
    network layer workload inference workload_execution start_of_life end_of_life""".split()

DECLARATIONS = [
    ("declareLabel", "declare label", "ps", "guid,value"),
    ("declareEntity", "declare entity", "p", "guid"),
    ("declareEventClass", "declare event class", "pp", "guid,nameGuid"),
    ("declareRelationship", "declare relationship", "Ipppp",
     "relationshipType,relationshipGuid,headGuid,tailGuid,attributeGuid"),
    ("declareEvent", "declare event", "@tp", "timestamp,threadId,eventGuid"),
]
LABEL, ENTITY, EVENT_CLASS, RELATIONSHIP, EVENT = range(len(DECLARATIONS))

DIRECTORY = packet(
    Type.TIMELINE_DIRECTORY,
    struct.pack("<BBBI", 4, 8, 4, len(DECLARATIONS))  # version, sizes of a GUID and a thread id
    + b"".join(words(index) + b"".join(map(string, texts))
               for index, texts in enumerate(DECLARATIONS)))


class Relation(IntEnum):
    RETENTION = 0
    EXECUTION = 1
    LABEL = 3


class Timeline:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._link: Link | None = None  # set while reporting is on
        self._guids = itertools.count(1)
        self._structure: list[bytes] = []
        self._labels: dict[str, int] = {}
        self._classes: dict[str, int] = {}
        for text in WELL_KNOWN_LABELS:
            self._label(text)
        for text in ("start_of_life", "end_of_life", "tick"):
            self._classes[text] = guid = next(self._guids)
            self._keep(struct.pack("<IQQ", EVENT_CLASS, guid, self._label(text)))

    def activate(self, link: Link) -> None:
        with self._lock:
            if self._link is None:
                self._link = link
                link.send(DIRECTORY)
                for messages in self._structure:
                    link.send(packet(Type.TIMELINE_MESSAGES, messages))

    def deactivate(self) -> None:
        with self._lock:
            self._link = None

    def add_entity(self, name: str, kind: str, parent: int | None = None) -> int:
        with self._lock:
            guid = next(self._guids)
            messages = self._entity(guid, kind) + self._property(guid, "name", name)
            if parent is not None:
                messages += self._relate(Relation.RETENTION, parent, guid, self._label("child"))
            self._keep(messages)
            return guid

    def record_event(self, entity: int, event_class: str, time_ns: int) -> bool:
        """False if the event will never be sent."""
        with self._lock:
            return self._offer(self._event(entity, event_class, time_ns))

    def record_inference(self, network: int, start_ns: int, end_ns: int) -> bool:
        """Uses one packet, so that no drop or activation parts the entity from its events."""
        with self._lock:
            guid = next(self._guids)
            return self._offer(
                self._entity(guid, "inference")
                + self._relate(Relation.RETENTION, network, guid, self._label("execution_of"))
                + self._event(guid, "start_of_life", start_ns)
                + self._event(guid, "end_of_life", end_ns))

    def _keep(self, messages: bytes) -> None:
        self._structure.append(messages)
        if self._link is not None:
            self._link.send(packet(Type.TIMELINE_MESSAGES, messages))

    def _offer(self, messages: bytes) -> bool:
        if self._link is None or self._link.is_full():
            return False
        self._link.send(packet(Type.TIMELINE_MESSAGES, messages))
        return True

    def _label(self, text: str) -> int:
        if text not in self._labels:
            guid = next(self._guids)
            self._keep(struct.pack("<IQ", LABEL, guid) + string(text))
            self._labels[text] = guid
        return self._labels[text]

    def _relate(self, kind: Relation, head: int, tail: int, attribute: int) -> bytes:
        return struct.pack("<IIQQQQ", RELATIONSHIP, kind, next(self._guids), head, tail, attribute)

    def _property(self, entity: int, key: str, value: str) -> bytes:
        return self._relate(Relation.LABEL, entity, self._label(value), self._label(key))

    def _entity(self, guid: int, kind: str) -> bytes:
        return struct.pack("<IQ", ENTITY, guid) + self._property(guid, "type", kind)

    def _event(self, entity: int, event_class: str, time_ns: int) -> bytes:
        guid = next(self._guids)
        return (struct.pack("<IQIQ", EVENT, time_ns, threading.get_native_id(), guid)
                + self._relate(Relation.EXECUTION, entity, guid, self._classes[event_class]))
