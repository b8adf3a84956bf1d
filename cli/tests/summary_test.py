"""pipecheck summary, and its gate."""

import csv
import io
import itertools
import json
import math
import random
import statistics
import struct
import subprocess
from collections.abc import Sequence
from html.parser import HTMLParser

from support import GOLDEN, HOSTILE, PIPECHECK, REAL, ROOT, CommandTest, Json, capped, json_lines
from timelines import (END, INFERENCE, MS, OPENING, START, TYPE, Program, chain, link, recording,
                       steady, timeline)

FILE_ONLY = REAL / "armnn-20.08-file-only.target.bin"
SHOWN = '=1+1,"</script>]]>|\\x1b[2J\\n\\xff'


def one_layer(times: Sequence[float]) -> Program:
    return Program().run(["conv"], [[int(time * MS)] for time in times])


class Page(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.tags: list[tuple[str, dict[str, str | None]]] = []
        self.texts: list[str] = []
        self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data: str) -> None:
        self.texts.append(data)

    def values(self, tag: str, attribute: str) -> list[float]:
        return [float(str(attrs[attribute]).rstrip("%")) for name, attrs in self.tags
                if name == tag]


class Summary(CommandTest):
    def summary(self, trace: bytes, *options: str, status: int = 0) -> Json:
        result: Json = json.loads(
            self.text("summary", "-", "--json", "-", *options, stdin=trace, status=status))
        return result

    def test_real_arm_nn(self) -> None:
        network, = self.summary(FILE_ONLY.read_bytes())["networks"]
        self.assertEqual((network["name"], network["inferences"], network["first_ns"]),
                         ("network 1", 5, 535660009254 - 535659930118))
        self.assertCountEqual(
            [(layer["name"], layer["backend"], layer["runs"]) for layer in network["layers"]],
            [(name, "CpuRef", 5)
             for name in ["image", "block1/act", '<b>head</b> & "tail"', "=SUM(A1)", "scores"]])
        self.assertAlmostEqual(sum(layer["share"] for layer in network["layers"]), 1)

    def test_counters_have_a_total_or_a_range(self) -> None:
        text = self.text("summary", REAL / "armnn-20.05.target.bin")
        self.assertRegex(text, r"Core/Cycles \[3\] on cpu_cluster +total 6515 \(5 samples\)")
        self.assertRegex(text,
                         r"Bus traffic on npu0 +mean 751.5 bytes, from 750.5 to 752.5 \(5 samples")
        self.assertIn(": 3 inferences. First ", text)
        self.assertRegex(self.text("summary", FILE_ONLY),
                         r"none captured. The target has:[\s\S]*/Inferences run +The number")

    def test_the_first_run_is_set_apart_in_any_order(self) -> None:
        program = one_layer([500, *range(1, 101)])
        for messages in (program.messages, program.messages[::-1]):
            network, = self.summary(timeline(messages))["networks"]
            keys = ["first_ns", "median_ns", "p95_ns", "worst_ns"]
            self.assertEqual([network[key] / MS for key in keys], [500, 50.5, 95, 100])
        self.assertIn("network 1: 101 inferences. First 500.000 ms, then median 50.500 ms, 95th "
                      "percentile 95.000 ms, worst 100.000 ms (inference 101, at 5.450 s)",
                      self.text("summary", "-", stdin=program.trace()))

    def test_layers_of_one_name_stay_apart(self) -> None:
        program = Program().run(["relu", "relu"], [[1, 3]] * 2).run(["relu"], [[7]], name="face")
        self.assertEqual(
            [(network["name"], network["inferences"],
              [(layer["name"], layer["total_ns"], layer["share"]) for layer in network["layers"]])
             for network in self.summary(program.run([], []).trace())["networks"]],
            [("network 1", 2, [("relu #2", 6, 0.75), ("relu", 2, 0.25)]),
             ("face", 1, [("relu", 7, 1)]), ("network 3", 0, [])])

    def test_workloads_that_several_layers_claim_are_not_added_up(self) -> None:
        lines = self.text("dump", "--format", "jsonl", FILE_ONLY)
        claims = [link("retention", 3, workload, 0) for workload in (0x16, 0x1e, 0x26)]
        summary = self.summary(
            lines.encode() + json_lines({"type": "timeline_messages", "messages": claims}))
        self.assertCountEqual(
            [layer["name"] for layer in summary["networks"][0]["layers"] if layer["doubtful"]],
            ["block1/act (?)", '<b>head</b> & "tail" (?)'])
        self.assertIn("several layers", summary["notes"][0])

    def test_each_trace_has_its_own_sessions(self) -> None:
        summary = json.loads(self.text("summary", FILE_ONLY, REAL / "armnn-23.08.host.bin",
                                       FILE_ONLY, "--json", "-"))
        self.assertEqual([(each["session"], each["inferences"]) for each in summary["networks"]],
                         [(0, 5), (1, 5)])
        self.refuses("no whole packet from a target", "summary", REAL / "armnn-23.08.host.bin")
        self.refuses("cannot read missing.bin", "summary", FILE_ONLY, "missing.bin")

    def test_says_what_is_cut_off(self) -> None:
        self.assertIn("breaks off", self.text("summary", "-", stdin=FILE_ONLY.read_bytes()[:-200]))
        self.assertIn("2 inferences, and 1 without a start or an end", self.text(
            "summary", "-", stdin=timeline(one_layer([1, 1, 1]).messages[:-2])))

    def test_all_golden_traces_can_be_summarised(self) -> None:
        self.call("summary", *sorted(GOLDEN.glob("*/*.target.bin")), "--json", "all.json",
                  "--csv", "all.csv", "--html", "all.html")
        summary = json.loads((self.folder / "all.json").read_text())
        rows = list(csv.DictReader(io.StringIO((self.folder / "all.csv").read_text())))
        self.assertEqual([int(row["count"]) for row in rows if row["kind"] == "network"],
                         [network["inferences"] for network in summary["networks"]])
        self.assertNotRegex((self.folder / "all.html").read_text(), r"\b(nan|inf)%")

    def test_names_stay_text(self) -> None:
        trace = self.file("trace", Program().run([HOSTILE], steady(1), name=HOSTILE).trace())
        text = self.text("summary", trace, "--baseline", trace, "--max-slowdown", "5",
                         "--csv", "out.csv", "--html", "out.html", "--markdown", "out.md")
        self.assertIn(SHOWN, text)
        self.assertNotIn("\x1b", text)
        rows = csv.DictReader(io.StringIO((self.folder / "out.csv").read_text()))
        self.assertEqual([(row["kind"], row["network"], row["name"]) for row in rows], [
            (kind, "'" + SHOWN, "'" + SHOWN)
            for kind in ("network", "layer", "network_change", "layer_change")])
        page = (self.folder / "out.html").read_text()
        self.assertIn(SHOWN, Page(page).texts)
        self.assertNotIn("</script>", page)
        markdown = (self.folder / "out.md").read_text()
        self.assertEqual(markdown.count('=1+1,"\\</script>]]>\\|'), 5)
        self.assertNotRegex(markdown, r"[^\\]</script>|\x1b")

    def test_the_page_plots_latency_and_layers(self) -> None:
        times = [[0, 0], [MS, MS], [3 * MS, MS], [4 * MS, MS]]
        page = Page(self.text("summary", "-", "--html", "-",
                              stdin=Program().run(["a", "b"], times).trace()))
        self.assertEqual(page.values("circle", "cx"), [0, 33.33, 100])
        self.assertEqual(page.values("circle", "cy"), [60, 20, 0])
        self.assertEqual(page.values("rect", "width"), [100, 37.5])
        self.assertEqual({attrs.get("src") or attrs.get("href") for _, attrs in page.tags},
                         {None, "data:,"})

    def test_many_inferences_take_little_memory_and_lose_little_precision(self) -> None:
        chance = random.Random(1)
        times = [int(MS * chance.lognormvariate(0, 1)) for _ in range(300_000)]
        layout = struct.Struct("<II" + "IIQQQQ" + "IQIQIIQQQQ" * 2)
        trace = self.call("encode", "-", "-o", "-", stdin=json_lines(*OPENING)).stdout + b"".join(
            layout.pack(0x04010000, layout.size - 8, 3, 3, guid + 1, guid, INFERENCE, TYPE,
                        4, k * MS, 1, guid + 2, 3, 1, guid + 3, guid, guid + 2, START,
                        4, k * MS + time, 1, guid + 4, 3, 1, guid + 5, guid, guid + 4, END)
            for k, time in enumerate(times) for guid in [(k + 1) << 32])
        done = subprocess.run(
            [*capped(40), PIPECHECK, "summary", "-", "--json", "-", "--html", "out.html"],
            input=trace, capture_output=True, check=True, cwd=self.folder)
        network, = json.loads(done.stdout)["networks"]
        later = sorted(times[1:])
        self.assertEqual((network["inferences"], network["total_ns"], network["worst_ns"]),
                         (len(times), sum(times), later[-1]))
        self.assertAlmostEqual(network["median_ns"] / statistics.median(later), 1, delta=0.0005)
        self.assertAlmostEqual(network["p95_ns"] / later[math.ceil(0.95 * len(later)) - 1], 1,
                               delta=0.0005)
        self.assertLess((self.folder / "out.html").stat().st_size, 150_000)

    def test_version_1_keeps_its_fields_and_its_files_can_be_replaced(self) -> None:
        def within(old: object, new: object) -> object:
            if isinstance(old, dict) and isinstance(new, dict):
                return {key: within(old[key], new[key]) for key in old}
            if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
                return list(map(within, old, new))
            return new

        saved = {name: (ROOT / "cli/tests/data/version-1" / name).read_text()
                 for name in ("summary.json", "summary.csv")}
        new = [self.file(name, text.encode()) for name, text in saved.items()]
        self.call("summary", REAL / "armnn-20.08-gator-9.7.2.target.bin", "--json", new[0],
                  "--csv", new[1])
        old = json.loads(saved["summary.json"])
        self.assertEqual(within(old, json.loads(new[0].read_text())), old)
        rows = list(csv.reader(saved["summary.csv"].splitlines()))
        self.assertEqual([row[:len(rows[0])] for row in
                          csv.reader(new[1].read_text().splitlines())], rows)

    def test_warmup_chooses_how_many_inferences_are_left_out(self) -> None:
        program = one_layer([90, 80, 70, 1, 3, 2])
        for messages, (warmup, median, worst) in itertools.product(
                (program.messages, program.messages[::-1]), ((0, 36.5, 90), (3, 2, 3))):
            network, = self.summary(timeline(messages), f"--warmup={warmup}")["networks"]
            for each in (network, network["layers"][0]):
                self.assertEqual([each[key] / MS for key in ("first_ns", "median_ns", "worst_ns")],
                                 [90, median, worst])
        network, = self.summary(program.trace(), "--warmup=3")["networks"]
        self.assertEqual((network["worst_inference"], network["worst_start_ns"]), (5, 1241 * MS))
        self.assertIsNone(self.summary(program.trace(), "--warmup=6")["networks"][0]["median_ns"])
        self.refuses("--warmup", "summary", FILE_ONLY, "--warmup=-1")

    def test_from_and_to_count_from_the_start_of_each_trace(self) -> None:
        early, late = one_layer([100, 100, 200, 300, 900]), Program()
        late.now *= 50
        late.run(["conv"], [[100 * MS]] * 20)
        text = self.text("summary", self.file("early", early.trace()), "-", "--from=0.15",
                         "--to=0.45", stdin=late.trace())
        self.assertRegex(text, r"network 1: 3 inferences.* worst 300.000 ms .inference 4, at 0.400")
        self.assertIn("network 1: 4 inferences", text)
        self.refuses("They span 1.6 s", "summary", "early", "--from=2")

    def test_top_shortens_the_tables_but_not_the_data(self) -> None:
        trace = Program().run(["one", "three", "two"], [[MS, 3 * MS, 2 * MS]]).trace()
        text = self.text("summary", "-", "--top=1", "--html=s.html", "--markdown=s.md",
                         "--json=s.json", stdin=trace)
        for shown in (text, *((self.folder / name).read_text() for name in ("s.html", "s.md"))):
            self.assertRegex(shown, r"\bthree\b.*50.0%[\s\S]*2 more, with a total of 3.000 ms")
            self.assertNotIn("33.3%", shown)
        self.assertIn('"two"', (self.folder / "s.json").read_text())

    def test_totals_by_operator_where_the_trace_tells_it(self) -> None:
        names = ["input:0", "Conv2D:0:0", "fused-Activation:RELU6-into-Conv2D:0:1",
                 "Activation:RELU:0:2"]
        program = Program().run(names, [[1, 2, 3, 4]]).run(["a", "b:1"], [[1, 1]])
        told, untold = self.summary(program.trace())["networks"]
        self.assertEqual([tuple(each.values()) for each in told["operators"]], [
            ("Conv2D", 2, 5, 0.5), ("Activation", 1, 4, 0.4), ("(unknown)", 1, 1, 0.1)])
        self.assertEqual(untold["operators"], [])

    def test_reloads_are_one_network_and_counters_name_their_devices(self) -> None:
        summary = self.summary(recording("four-cores"))
        self.assertEqual([(each["name"], each["inferences"], each["loads"], len(each["layers"]),
                           each["operators"][0]["name"]) for each in summary["networks"]],
                         [("mobilenet", 300, 1, 4, "Conv2D"), ("kws", 100, 10, 4, "Conv2D")])
        self.assertEqual([(each["name"], each["device"]) for each in summary["counters"][:4]],
                         [(f"NPU/Cycles [{core}] on {npu}", npu)
                          for npu in ("npu0", "npu1") for core in (0, 1)])

    def test_only_loads_of_one_model_are_pooled(self) -> None:
        def loads(program: Program) -> list[tuple[str, int]]:
            return [(each["name"], each["loads"])
                    for each in self.summary(program.trace())["networks"]]

        row = [[1, 1, 1]]
        self.assertEqual(loads(Program().run("abc", row).unload().run("abc", row).run("abc", row)),
                         [("network 1", 2), ("network 2", 1)])
        for edges, backends in (([(0, 1), (0, 2)], ""), (chain(3), "XYZ")):
            program = Program().load("abc", chain(3)).infer(row).unload()
            program.load("abc", edges, backends).infer(row)
            self.assertEqual(loads(program), [("network 1", 1), ("network 2", 1)])
        named = Program().run("abc", row, name="x").run("abc", row, name="y")
        self.assertEqual(loads(named.run("abd", row, name="x").run("abc", row, name="x")),
                         [("x", 2), ("y", 1), ("x #2", 1)])

    def test_undeclared_workloads_make_one_row(self) -> None:
        network, = self.summary(recording("zero-copy.new"))["networks"]
        self.assertEqual({layer["name"]: layer["runs"] for layer in network["layers"]},
                         dict.fromkeys(["blur", "extra0", "step1", "step2", "step3",
                                        "undeclared workloads"], 100))

    def test_layers_have_their_own_names_though_the_timeline_came_on_late(self) -> None:
        summary = self.summary(recording("timeline-on-late"))
        self.assertCountEqual([layer["name"] for layer in summary["networks"][0]["layers"]],
                              ["in", "l0", "l1", "l2", "out"])
        self.assertEqual(summary["notes"], [])

    def test_an_asynchronous_inference_lasts_as_long_as_its_workloads_or_is_unknown(self) -> None:
        def times(rows: list[list[int]], info: str = "ArmNN") -> tuple[object, ...]:
            trace = Program().load("ab").infer(rows, ends_first=True).trace(info=info)
            network, = self.summary(trace)["networks"]
            return tuple(network[key] for key in ("inferences", "untimed", "median_ns", "total_ns"))

        self.assertEqual(times([[2, 5]] * 3), (3, 0, 7, 21))
        self.assertEqual(times([[2]] * 3), (3, 3, None, None))
        self.assertEqual(times([[]] * 3), (3, 3, None, None))
        self.assertEqual(times([[2, 5], [2, 5], [2]]), (3, 1, 7, None))
        self.assertEqual(times([[]] * 3, info="A driver that reports no workload"), (3, 0, 0, 0))

    def test_real_asynchronous_inferences(self) -> None:
        self.assertRegex(self.text("summary", "-", stdin=recording("async.new")),
                         r"40 inferences. The time is unknown\nNOTE .* asynchronous API")
        network, = self.summary(recording("async-with-preload"))["networks"]
        self.assertEqual((network["inferences"], network["untimed"]), (20, 0))
        self.assertEqual([layer["runs"] for layer in network["layers"]], [20] * 3)
        self.assertGreater(network["total_ns"], sum(each["total_ns"] for each in network["layers"]))

    def test_layers_that_only_queue_their_work_are_not_ranked(self) -> None:
        trace = Program().load(["gpu", "copy", "cpu"], chain(3), ["GpuAcc", "CpuAcc", "CpuAcc"]
                               ).infer([[2 * MS, 9 * MS, MS]]).trace()
        self.assertEqual([(layer["name"], layer["share"], layer["queued"])
                          for layer in self.summary(trace)["networks"][0]["layers"]],
                         [("cpu", 1, False), ("gpu", None, True), ("copy", None, True)])
        self.assertRegex(self.text("summary", "-", stdin=trace),
                         r"layers:\n  cpu .*\n  Not ranked: 2 layers .* GPU .* 11.000 ms")
