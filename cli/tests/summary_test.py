"""pipecheck summary, and its gate."""

import csv
import io
import json
import math
import random
import statistics
import struct
import subprocess
from collections.abc import Sequence
from html.parser import HTMLParser

from support import GOLDEN, HOSTILE, PIPECHECK, REAL, CommandTest, Json, capped, json_lines
from timelines import END, INFERENCE, OPENING, START, TYPE, Program, link, timeline

MS = 10**6
FILE_ONLY = REAL / "armnn-20.08-file-only.target.bin"
SHOWN = '=1+1,"</script>]]>|\\x1b[2J\\n\\xff'


def steady(*milliseconds: float, runs: int = 20) -> list[list[int]]:
    return [[int(each * MS) + 100 * run for each in milliseconds] for run in range(runs)]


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


class SummaryTest(CommandTest):
    def summary(self, trace: bytes, *options: str, status: int = 0) -> Json:
        result: Json = json.loads(
            self.text("summary", "-", "--json", "-", *options, stdin=trace, status=status))
        return result


class Summary(SummaryTest):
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
        self.assertRegex(text, r"Core/Cycles \[3\] +total 6515 \(5 samples\)")
        self.assertRegex(text, r"Bus traffic +mean 751.5 bytes, from 750.5 to 752.5 \(5 samples\)")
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
                      "percentile 95.000 ms, worst 100.000 ms",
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
                         "--csv", "out.csv", "--html", "out.html")
        self.assertIn(SHOWN, text)
        self.assertNotIn("\x1b", text)
        rows = csv.DictReader(io.StringIO((self.folder / "out.csv").read_text()))
        self.assertEqual([(row["kind"], row["network"], row["name"]) for row in rows], [
            (kind, "'" + SHOWN, "'" + SHOWN)
            for kind in ("network", "layer", "network_change", "layer_change")])
        page = (self.folder / "out.html").read_text()
        self.assertIn(SHOWN, Page(page).texts)
        self.assertNotIn("</script>", page)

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


class Gate(SummaryTest):
    def gate(self, old: Program, new: Program, status: int, limit: str = "10") -> str:
        return self.text("summary", "-", "--baseline", self.file("old", old.trace()),
                         "--max-slowdown", limit, stdin=new.trace(), status=status)

    def test_names_the_layer_that_got_slower(self) -> None:
        layers = ["conv", "relu", "pool"]
        old, new = Program().run(layers, steady(8, 1, 1)), Program().run(layers, steady(8, 3, 1))
        text = self.gate(old, new, 1)
        self.assertRegex(text, r"FAIL  network 1: .* \+20.0% .* grew most is relu, by 2.000 ms")
        self.assertRegex(text, r"relu +1.001 ms +3.001 ms +\+199.8% ± 0.\d +slower")
        self.assertIn("PASS", self.gate(old, new, 0, "21"))
        self.assertIn("faster", self.gate(new, old, 0, "0"))

    def test_blames_no_layer_if_all_got_slower(self) -> None:
        old, new = (Program().run("abcde", steady(*[time] * 5)) for time in (1, 2))
        self.assertIn("No single layer", self.gate(old, new, 1))

    def test_without_a_limit_it_only_shows(self) -> None:
        self.file("old", one_layer([1] * 9).trace())
        comparison = self.summary(one_layer([2] * 9).trace(), "--baseline", "old")["comparison"]
        self.assertEqual((comparison["gate"], comparison["networks"][0]["percent"]), (None, 100))

    def test_a_slow_first_run_or_an_outlier_fails_nothing(self) -> None:
        self.assertIn("PASS", self.gate(one_layer([1] * 20), one_layer([90, 70] + [1] * 18), 0))

    def test_too_few_or_too_noisy_runs_are_no_pass(self) -> None:
        for runs in (1, 5):
            self.assertRegex(self.gate(one_layer([1] * 9), one_layer([1] * runs), 2),
                             rf"UNKNOWN .* too few to tell: 8 before and {runs - 1} now")
        noisy = one_layer([1, 2, 3] * 4)
        self.assertRegex(self.gate(noisy, noisy, 2), "UNKNOWN .* too noisy to tell")
        self.assertRegex(self.gate(noisy, one_layer([1, 3, 4] * 4), 1), "FAIL .* too noisy to tell")

    def test_nothing_to_compare_is_no_pass(self) -> None:
        both = one_layer([1] * 9).run(["other"], steady(1))
        self.assertIn("has no match", self.gate(both, one_layer([1] * 9), 2))
        self.assertIn("has no match", self.gate(both, Program(), 2))
        self.assertIn("nothing was compared", self.gate(Program(), both, 2))
        self.assertRegex(self.gate(one_layer([1] * 9), both, 0), "network 2 .* new")

    def test_networks_are_matched_by_their_layers(self) -> None:
        old = Program().run(["a", "b"], steady(1, 1)).run(["a", "c"], steady(5, 5))
        self.gate(old, Program().run(["a", "c"], steady(5, 5)).run(["a", "b"], steady(1, 1)), 0)
        longer = Program().run(["a", "b"], steady(1, 1)).run(["a", "c", "d"], steady(5, 5, 4))
        self.assertRegex(self.gate(old, longer, 1), "FAIL  network 2: .* new layer d takes 4.001")

    def test_the_runs_of_several_traces_are_pooled(self) -> None:
        trace = self.file("few", one_layer([1] * 4).trace())
        self.assertIn("PASS", self.text("summary", "--baseline", trace, "--baseline", trace,
                                        trace, trace, "--max-slowdown", "1"))

    def test_refuses_bad_options(self) -> None:
        self.refuses("--baseline", "summary", FILE_ONLY, "--max-slowdown", "5")
        for limit in ("-1", "nan", "5%", ""):
            self.refuses("--max-slowdown", "summary", FILE_ONLY, "--baseline", FILE_ONLY,
                         "--max-slowdown", limit)
        self.refuses("only once", "summary", "-", "--baseline", "-")
        old = self.file("old", FILE_ONLY.read_bytes())
        self.refuses("which this command reads", "summary", FILE_ONLY, "--baseline", old,
                     "--json", old)
