"""Small timelines for the tests of summary and export."""

import itertools
import lzma
from collections.abc import Sequence

from support import ROOT, Json, json_lines

MS = 10**6

WORDS = "name type inference start_of_life end_of_life".split()
NAME, TYPE, INFERENCE, _, _, START, END = range(1001, 1008)
OPENING: list[Json] = [
    {"type": "metadata", "pid": 7}, {"type": "timeline_directory"},
    {"type": "timeline_messages", "messages": [
        *[{"type": "label", "guid": NAME + i, "text": text} for i, text in enumerate(WORDS)],
        {"type": "event_class", "guid": START, "name": START - 2},
        {"type": "event_class", "guid": END, "name": END - 2}]}]


def recording(name: str) -> bytes:
    return lzma.decompress((ROOT / f"cli/tests/data/recordings/{name}.bin.xz").read_bytes())


def steady(*milliseconds: float, runs: int = 20) -> list[list[int]]:
    return [[int(each * MS) + 100 * run for each in milliseconds] for run in range(runs)]


def link(kind: str, head: int, tail: int, attribute: int) -> Json:
    return {"type": "relationship", "relationship_type": kind, "guid": 9000 + tail, "head": head,
            "tail": tail, "attribute": attribute}


def life(entity: int, name: str, start: int, end: int | None, end_thread: int = 1) -> list[Json]:
    messages = [{"type": "label", "guid": entity + 1, "text": name},
                link("label", entity, entity + 1, NAME),
                {"type": "event", "guid": entity + 2, "timestamp": start, "thread": 1},
                link("execution", entity, entity + 2, START),
                {"type": "event", "guid": entity + 3, "timestamp": end, "thread": end_thread},
                link("execution", entity, entity + 3, END)]
    return messages if end is not None else messages[:-2]


def timeline(messages: list[Json], **metadata: str) -> bytes:
    return json_lines({**OPENING[0], **metadata}, *OPENING[1:],
                      {"type": "timeline_messages", "messages": messages})


def jobs(*lives: tuple[str, int, int], parents: dict[str, str] | None = None) -> bytes:
    """Names with their starts and ends, all on one thread and in this order."""
    guids = {name: 10_000 + 10 * i for i, (name, _, _) in enumerate(lives)}
    return timeline([
        *[message for each in lives for message in life(guids[each[0]], *each)],
        *[link("retention", guids[parent], guids[child], 0)
          for child, parent in (parents or {}).items()]])


class Program:
    """Reports networks and their inferences in Arm NN's way."""

    def __init__(self) -> None:
        self.messages: list[Json] = []
        self.guids = itertools.count(10_000)
        self.labels: dict[str, int] = {}
        self.now = 10**9
        self.network = 0
        self.workloads: list[int] = []

    def label(self, text: str) -> int:
        if text not in self.labels:
            self.labels[text] = next(self.guids)
            self.messages.append({"type": "label", "guid": self.labels[text], "text": text})
        return self.labels[text]

    def entity(self, kind: str, child: int = 0, execution_of: int = 0, **properties: str) -> int:
        guid = next(self.guids)
        for key, value in {"type": kind, **properties}.items():
            self.messages.append(link("label", guid, self.label(value), self.label(key)))
        for key, head in (("child", child), ("execution_of", execution_of)):
            if head:
                self.messages.append(link("retention", head, guid, self.label(key)))
        return guid

    def event(self, entity: int, event_class: int) -> None:
        guid = next(self.guids)
        self.messages += [{"type": "event", "guid": guid, "timestamp": self.now, "thread": 1},
                          link("execution", entity, guid, event_class)]

    def span(self, entity: int, start: int, end: int) -> int:
        for self.now, event_class in ((start, START), (end, END)):
            self.event(entity, event_class)
        return entity

    def load(self, layers: Sequence[str], edges: Sequence[tuple[int, int]] = (),
             backends: Sequence[str] = (), **name: str) -> "Program":
        self.network = self.entity("network", 0, 0, **name)
        self.event(self.network, START)
        guids = [self.entity("layer", self.network, name=layer) for layer in layers]
        self.messages += [link("retention", guids[head], guids[tail], self.label("connection"))
                          for head, tail in edges]
        self.workloads = [self.entity("workload", guid, backendId=backend)
                          for guid, backend in zip(guids, backends or itertools.repeat("CpuAcc"))]
        return self

    def infer(self, times: Sequence[Sequence[int]], ends_first: bool = False) -> "Program":
        """`times` has a row for each inference, with a time for each layer."""
        for row in times:
            inference = self.entity("inference", execution_of=self.network)
            self.event(inference, START)
            if ends_first:
                self.event(inference, END)
            for workload, time in zip(self.workloads, row):
                self.span(self.entity("workload_execution", inference, workload),
                          self.now, self.now + time)
            if not ends_first:
                self.event(inference, END)
        return self

    def unload(self) -> "Program":
        self.event(self.network, END)
        return self

    def run(self, layers: Sequence[str], times: Sequence[Sequence[int]], **name: str) -> "Program":
        return self.load(layers, (), (), **name).infer(times)

    def trace(self, **metadata: str) -> bytes:
        return timeline(self.messages, **metadata)


def chain(count: int) -> list[tuple[int, int]]:
    return [(i, i + 1) for i in range(count - 1)]
