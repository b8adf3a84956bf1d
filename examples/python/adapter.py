"""Lets pipecheck say what to register, count and record. See docs/targets.md."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from typing import Any

from profiler import Profiler
from wire import now_ns

FEATURES = ["counters", "devices", "sets", "jobs", "timeline"]


class Adapter:
    def __init__(self, profiler: Profiler) -> None:
        self._profiler = profiler
        self._entities: dict[str, int] = {}

    def serve(self) -> None:
        """Answers requests until standard input closes."""
        print(json.dumps({"adapter": 1, "supports": FEATURES}), flush=True)
        for line in sys.stdin:
            try:
                reply = self._answer(json.loads(line))
            except (LookupError, TypeError, ValueError) as error:
                reply = {"error": f"{type(error).__name__}: {error}"}
            print(json.dumps(reply), flush=True)

    def _answer(self, request: dict[str, Any]) -> dict[str, object]:
        counters, timeline = self._profiler.counters, self._profiler.timeline
        match request["op"]:
            case "add_device":
                counters.add_device(request["name"], request["cores"])
            case "add_set":
                counters.add_set(request["name"], request["count"])
            case "add_counter":
                counters.add(request["category"], request["name"], request["description"],
                             absolute=request["class"] == "absolute",
                             step=request["interpolation"] == "step",
                             multiplier=request["multiplier"], units=request["units"],
                             device=request.get("device", ""), counter_set=request.get("set", ""))
            case "count" | "set":
                change = counters.count if request["op"] == "count" else counters.set
                change(request["category"], request["name"], request["value"], request["core"])
            case "job":
                self._profiler.mark_job(int(request["object_id"]),
                                        finished=request["phase"] == "after")
            case "add_entity":
                name = request["name"]
                self._entities[name] = timeline.add_entity(name, request["type"])
            case "events":
                entity, threads = self._entities[request["entity"]], request["threads"]
                together = Barrier(threads)
                with ThreadPoolExecutor(threads) as pool:
                    bursts = [pool.submit(self._burst, entity, request["count"], together)
                              for _ in range(threads)]
                    return {"ok": True, "dropped": sum(burst.result() for burst in bursts)}
            case other:
                raise ValueError(f"unknown op {other}")
        return {"ok": True}

    def _burst(self, entity: int, count: int, together: Barrier) -> int:
        """Records `count` events, and returns how many were dropped."""
        together.wait()  # Otherwise one thread of the pool could do several bursts in turn.
        record = self._profiler.timeline.record_event
        return sum(not record(entity, "tick", now_ns()) for _ in range(count))
