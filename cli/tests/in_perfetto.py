"""Exports as Perfetto imports them. ci/checks/perfetto runs these, with its folder in PERFETTO."""

import itertools
import json
import os
import random
from collections import Counter
from decimal import Decimal
from functools import partial
from http.server import ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import Any

from selenium.webdriver.support.wait import WebDriverWait

from browser import Browser
from support import GOLDEN, HOSTILE, REAL, CommandTest
from timelines import jobs, recording
from trace_viewer import QuietHandler

LOADED = """return window.globals?.state.engine?.ready &&
                   globals.state.engine.source.file?.name == arguments[0] &&
                   globals.engines.has(globals.state.engine.id)"""
QUERY = """
    return globals.engines.get(globals.state.engine.id).query(arguments[0]).then(result => {
      const rows = [];
      for (const row = result.iter({}); row.valid(); row.next())
        rows.push(result.columns().map(column => row.get(column)).map(v => v?.toString() ?? null));
      return rows;
    })"""


class OfflineHandler(QuietHandler):
    """Keeps the viewer from looking for an importer on another port."""

    def end_headers(self) -> None:
        self.send_header("Content-Security-Policy", "connect-src 'self' blob: data:")
        super().end_headers()


class Perfetto(CommandTest):
    browser: Browser
    serial = itertools.count()

    @classmethod
    def setUpClass(cls) -> None:
        server = ThreadingHTTPServer(("127.0.0.1", 0),
                                     partial(OfflineHandler, directory=os.environ["PERFETTO"]))
        cls.addClassCleanup(server.server_close)
        Thread(target=server.serve_forever).start()
        cls.addClassCleanup(server.shutdown)
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.quit)
        cls.browser.get(f"http://127.0.0.1:{server.server_port}/")
        WebDriverWait(cls.browser, 120).until(lambda _: cls.browser.one("input.trace_file"))

    def query(self, sql: str) -> list[Any]:
        return [tuple(row) for row in self.browser.script(QUERY, sql)]

    def load(self, trace: bytes, *options: str) -> None:
        """Also checks that the import has no error, and keeps each slice and sample."""
        path = self.folder / f"{next(self.serial)}.json"
        self.call("export", "-", "-o", path, *options, stdin=trace)
        self.browser.one("input.trace_file").send_keys(str(path))
        WebDriverWait(self.browser, 120, 0.1).until(
            lambda _: self.browser.script(LOADED, path.name))
        self.assertEqual(
            self.query("select name, value from stats where severity != 'info' and value > 0"), [])

        events = json.loads(path.read_text(), parse_float=Decimal)["traceEvents"]
        ends = {each["id2"]["local"]: each["ts"] for each in events if each["ph"] == "e"}
        written = Counter(
            (each["name"], str(int(1000 * each["ts"])), str(int(1000 * (
                ends[each["id2"]["local"]] - each["ts"] if "id2" in each else each.get("dur", 0)))))
            for each in events if each["ph"] in "Xbi")
        read = Counter(self.query("select name, ts, dur from slice"))
        self.assertEqual((list(written - read)[:5], list(read - written)[:5]), ([], []))
        self.assertEqual(self.query("select count(*) from counter"),
                         [(str(sum(each["ph"] == "C" for each in events)),)])

    def parents(self) -> dict[str, str]:
        return dict(self.query(
            "select a.name, b.name from slice a join slice b on a.parent_id = b.id"))

    def test_every_real_recording_is_read_whole(self) -> None:
        traces: list[Path] = sorted(REAL.glob("*.target.bin"))
        self.assertGreaterEqual(len(traces), 5)
        for trace in [*traces, GOLDEN / "valid/two-sessions.target.bin"]:
            with self.subTest(trace.name):
                self.load(trace.read_bytes())

    def test_workloads_nest_in_their_inferences(self) -> None:
        trace = (REAL / "armnn-20.08-file-only.target.bin").read_bytes()
        layers = ["image", "block1/act", '<b>head</b> & "tail"', "=SUM(A1)", "scores"]
        for options, count in (("", 5), ("--from 0.01 --to 0.03", 1)):
            self.load(trace, *options.split())
            self.assertEqual(self.parents(), dict.fromkeys(layers, "inference"))
            self.assertEqual(self.query("select count(*) from slice where depth = 1"),
                             [(str(5 * count),)])

    def test_work_of_four_cores_has_no_false_parent_and_arrows_from_its_inference(self) -> None:
        self.load(recording("four-cores"))
        self.assertEqual(self.parents(), {})
        same = " and ".join(f"extract_arg(a.arg_set_id, 'args.{key}') = "
                            f"extract_arg(b.arg_set_id, 'args.{key}')"
                            for key in ("network", "inference"))
        self.assertEqual(self.query(
            f"select a.name, {same}, count(distinct a.id) from flow"
            " join slice a on slice_out = a.id join slice b on slice_in = b.id group by 1, 2"),
            [("inference", "1", "400")])

    def test_a_slice_that_crosses_has_its_own_track(self) -> None:
        self.load(jobs(("a", 0, 100), ("c", 200, 300), ("b", 50, 150), (HOSTILE, 400, 500)))
        tracks = dict(self.query("select name, track_id from slice"))
        self.assertEqual(tracks["a"], tracks["c"])
        self.assertNotEqual(tracks["a"], tracks["b"])
        self.assertEqual(self.parents(), {})

    def test_slices_that_share_a_start_or_an_end_nest_as_their_links_say(self) -> None:
        lives = [("outer", 0, 90), ("twin", 0, 90), ("first", 0, 30), ("middle", 30, 60),
                 ("last", 60, 90), ("next", 90, 99)]
        parents = {"twin": "outer", "first": "twin", "middle": "twin", "last": "twin"}
        # In many orders, and at times such as a machine has after days, where a double is coarse.
        chance = random.Random(1)
        rounds = [(f" {i}", 10**14 + 100_001 * i, i + 1) for i in range(200)]
        all_parents = {child + tag: parent + tag
                       for tag, _, _ in rounds for child, parent in parents.items()}
        self.load(jobs(*[(name + tag, time + scale * start, time + scale * end)
                         for tag, time, scale in rounds
                         for name, start, end in chance.sample(lives, len(lives))],
                       parents=all_parents))
        self.assertEqual(self.parents(), all_parents)

    def test_a_long_parent_may_share_its_start_with_a_child_that_was_written_long_ago(self) -> None:
        children = [(f"job {i}", 10 * i, 10 * i + 10) for i in range(9000)]
        parents = {name: "all" for name, _, _ in children} | {"all": "root"}
        self.load(jobs(*children, ("all", 0, 90_000), ("root", 0, 90_000), parents=parents))
        self.assertEqual(list(self.parents().items() ^ parents.items())[:5], [])

    def test_any_tangle_and_any_depth_is_kept(self) -> None:
        chance = random.Random(2)
        self.load(jobs(*[(f"job {i}", start, start + chance.randrange(40))
                         for i in range(1500) for start in [chance.randrange(9000)]],
                       *[(f"level {i}", 10_000 + i, 20_000 - i) for i in range(600)]))
