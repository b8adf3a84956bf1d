#!/usr/bin/env python3
"""Decoders with one deliberate bug each, and one that is only unusual. Usage: mutants.py CLASS"""

import json
import os
import signal
import sys
from pathlib import Path
from typing import Any, Iterator

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "golden" / "tools"))
from decoder import Decoder, Json  # noqa: E402


class Unusual(Decoder):
    """Correct: other key order, extra fields, numbers as strings, reversed lists, CRLF."""

    def respell(self, key: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {"seen": [], **{k: self.respell(k, v) for k, v in reversed(value.items())}}
        if isinstance(value, list):
            ordered = key in ("messages", "arguments")
            return [self.respell(key, item) for item in (value if ordered else reversed(value))]
        if key in ("timestamp", "guid"):
            return int(value)
        return value if isinstance(value, bool) else str(value)

    def show(self, packet: Json) -> None:
        print(json.dumps(self.respell("", packet)), end="\r\n\r\n")


class RemembersStringsByOffset(Decoder):
    names: dict[int, str] = {}

    def counter(self, at: int) -> Json:
        counter = super().counter(at)
        return {**counter, "name": self.names.setdefault(at, counter["name"])}


class ReadsOnce(Decoder):
    def run(self) -> None:
        for packet in self.packets(os.read(0, 8) + os.read(0, 1 << 20)):
            self.show(packet)


class TakesAShortReadForTheEnd(Decoder):
    def run(self) -> None:
        data = os.read(0, 8)
        if len(data) == 8:
            for packet in self.packets(data + sys.stdin.buffer.read()):
                self.show(packet)


class PairsAnAfterWithTheLastBefore(Decoder):
    running = None

    def job_capture(self, phase: str) -> Json:
        capture = super().job_capture(phase)
        if phase == "before" or self.running is None:
            self.running = capture["object_id"]
        return {**capture, "object_id": self.running}


class KeepsEarlierDeclarations(Decoder):
    def timeline_directory(self) -> Json:
        earlier = self.declarations
        directory = super().timeline_directory()
        self.declarations = {**self.declarations, **earlier}
        return directory


class PrintsABanner(Decoder):
    def run(self) -> None:
        if os.environ["PIPECHECK_SENDER"] == "target":
            print("decoder 1.0")
        super().run()


class RefusesAnEmptyDirectory(Decoder):
    def counter_directory(self) -> Json:
        directory = super().counter_directory()
        if not directory["categories"]:
            raise ValueError("no counters")
        return directory


class CrashesOnALongString(Decoder):
    def string(self, at: int) -> tuple[str, int]:
        if self.get("I", at) > 1 << 30:
            os.kill(os.getpid(), signal.SIGSEGV)
        return super().string(at)


class CrashesOnLengthZero(Decoder):
    def string(self, at: int) -> tuple[str, int]:
        if self.get("I", at) == 0:
            os.abort()
        return super().string(at)


class WaitsForTheRestOfAPacket(Decoder):
    def header(self, data: bytes, at: int) -> tuple[int, int, int, int]:
        header = super().header(data, at)
        if header[3] > len(data):
            signal.pause()
        return header


class RepeatsItsErrorForEver(Decoder):
    def header(self, data: bytes, at: int) -> tuple[int, int, int, int]:
        header = super().header(data, at)
        while header[3] > len(data):
            print("short read " * 1000)
        return header


class SwapsVersionTexts(Decoder):
    def metadata_text(self, index: int) -> str:
        return super().metadata_text((0, 2, 1, 3)[index])


class SwapsClassAndInterpolation(Decoder):
    def counter(self, at: int) -> Json:
        interpolation, kind = self.halves(at + 8)
        return {**super().counter(at), "class": kind, "interpolation": interpolation}


class SwapsDeviceAndSet(Decoder):
    def counter(self, at: int) -> Json:
        counter = super().counter(at)
        return {**counter, "device": counter["set"], "set": counter["device"]}


class ReadsUidsAsSigned(Decoder):
    def uids(self, start: int) -> list[int]:
        return [self.get("h", at) for at in range(start, len(self.body), 2)]


class KeepsTimesInADouble(Decoder):
    def periodic_capture(self) -> Json:
        return {**super().periodic_capture(), "timestamp": str(int(float(self.get("Q", 0))))}


class SwapsJobPhases(Decoder):
    def job_capture(self, phase: str) -> Json:
        return super().job_capture("after" if phase == "before" else "before")


class SwapsSizes(Decoder):
    def timeline_directory(self) -> Json:
        return {**super().timeline_directory(), "pointer_size": self.body[2],
                "thread_id_size": self.body[1]}


class SwapsHeadAndTail(Decoder):
    def message(self, declaration: Json, values: list[str]) -> Json:
        if declaration["name"] == "declareRelationship":
            values[2], values[3] = values[3], values[2]
        return super().message(declaration, values)


class KnowsNoCommands(Decoder):
    def packets(self, data: bytes) -> Iterator[Json]:
        if any(data[:4]):
            raise ValueError("no metadata")
        return super().packets(data)


class NeverSwapsADouble(Decoder):
    def get(self, layout: str, at: int) -> Any:
        order, self.order = self.order, "<" if layout == "d" else self.order
        value = super().get(layout, at)
        self.order = order
        return value


class ExpectsTheInfoFirst(Decoder):
    def metadata_text(self, index: int) -> str:
        if self.get("I", 16 + 4 * index) == 0:
            return ""
        return super().metadata_text(index) if index else self.body[40:].split(b"\0")[0].decode()


class AssumesTheThreadIdSize(Decoder):
    def argument(self, letter: str, at: int) -> tuple[str, int]:
        return super().argument("I" if letter == "t" else letter, at)


class AssumesMessageIds(Decoder):
    def timeline_directory(self) -> Json:
        directory = super().timeline_directory()
        self.declarations = dict(enumerate(directory["declarations"]))
        return directory


class DemandsTheLastNul(Decoder):
    def string(self, at: int) -> tuple[str, int]:
        text, end = super().string(at)
        if end > len(self.body):
            raise ValueError("a string without its NUL")
        return text, end


class LearnsTheOrderOnce(Decoder):
    def learn_order(self, start: bytes) -> None:
        if "order" not in vars(self):
            super().learn_order(start)


class KnowsOneDirectoryForm(Decoder):
    def counter_directory(self) -> Json:
        return self.directory_in_form(old_form=False)


class IgnoresTheSequenceFlag(Decoder):
    def header(self, data: bytes, at: int) -> tuple[int, int, int, int]:
        family, number, _, end = super().header(data, at)
        return family, number, at + 8, end


if __name__ == "__main__":
    globals()[sys.argv[1]]().run()
