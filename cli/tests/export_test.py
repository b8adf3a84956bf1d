"""pipecheck export. ci/checks/browser and ci/checks/perfetto give its output to trace viewers."""

import csv
import io
import itertools
import json
import struct
import subprocess
from collections import Counter

from support import (GOLDEN, HOSTILE, PIPECHECK, REAL, CommandTest, Json, capped, json_lines,
                     long_test)
from timelines import (END, INFERENCE, OPENING, START, TYPE, Program, jobs, life, link, recording,
                       timeline)


def tracks_of(events: list[Json]) -> list[tuple[str, str]]:
    """The name of each slice, and that of its track."""
    names = {each["tid"]: each["args"]["name"] for each in events if each["name"] == "thread_name"}
    return [(each["name"], names.get(each["tid"], str(each["tid"])))
            for each in events if each["ph"] in "Xi"]


class Export(CommandTest):
    def events(self, trace: bytes, phases: str = "XbeiCM") -> list[Json]:
        document = json.loads(self.text("export", "-", "-o", "-", stdin=trace))
        return [event for event in document["traceEvents"] if event["ph"] in phases]

    def test_workloads_are_named_after_their_layers_and_lie_in_inferences(self) -> None:
        slices = self.events((REAL / "armnn-20.08-file-only.target.bin").read_bytes(), "X")
        self.assertEqual(Counter(each["name"] for each in slices), dict.fromkeys(
            ["inference", "image", "block1/act", '<b>head</b> & "tail"', "=SUM(A1)", "scores"], 5))
        self.assertEqual((slices[0]["ts"], slices[0]["dur"], slices[0]["tid"]),
                         (535659937.6, 15.149, 10072))
        for first in range(0, 30, 6):
            *workloads, inference = slices[first:first + 6]
            for each in workloads:
                self.assertEqual(each["args"]["backend"], "CpuRef")
                self.assertLess(inference["ts"], each["ts"])
                self.assertLess(each["ts"] + each["dur"], inference["ts"] + inference["dur"])

    def test_marks_the_doubt_when_layers_share_a_workload(self) -> None:
        # The inner workloads are also claimed by the layer with GUID 3, the last of them.
        lines = self.text("dump", "--format", "jsonl", REAL / "armnn-20.08-file-only.target.bin")
        claims = [link("retention", 3, workload, 0) for workload in (0x16, 0x1e, 0x26)]
        trace = lines.encode() + json_lines({"type": "timeline_messages", "messages": claims})
        self.assertEqual({e["name"] for e in self.events(trace, "X") if "doubt" in e["args"]},
                         {"block1/act", '<b>head</b> & "tail"'})
        self.assertIn(b"several layers", self.call("export", "-", "-o", "-", stdin=trace).stderr)

    def test_reads_the_older_forms(self) -> None:
        for name in ("armnn-20.05", "armnn-20.02"):
            slices = self.events((REAL / f"{name}.target.bin").read_bytes(), "X")
            self.assertEqual([each["name"] for each in slices], ["inference"] * 3)
            self.assertLess(slices[0]["tid"], 2**31)

    def test_counters_have_their_multiplier_units_and_cores(self) -> None:
        trace = REAL / "armnn-20.05.target.bin"
        tracks: dict[str, list[float]] = {}
        for event in self.events(trace.read_bytes(), "C"):
            tracks.setdefault(event["name"], []).append(event["args"]["value"])
        self.assertEqual(len(tracks), 7)
        self.assertEqual(tracks["Memory_System: Bus traffic, npu0, pmu_set (bytes)"],
                         [750.5, 751, 751.5, 752, 752.5])
        self.assertEqual(tracks["Core: Cycles, cpu_cluster, pmu_set, core 3"][0], 1301)

        self.call("export", trace, "-o", "counters.CSV")
        rows = list(csv.DictReader(io.StringIO((self.folder / "counters.CSV").read_text())))
        self.assertEqual(len(rows), 35)
        self.assertEqual(list(rows[5].values())[1:], [
            "779157352635", "Memory_System", "Bus traffic", "npu0", "pmu_set", "0", "15",
            "absolute", "750.5", "bytes", "1501", "", ""])

    def test_the_order_of_messages_makes_no_difference(self) -> None:
        messages = life(10, "inner", 2000, 3000) + life(20, "outer", 1000, 4000)
        messages.append(link("retention", 20, 10, 0))
        forwards = self.events(timeline(messages))
        self.assertEqual([(each["name"], each["dur"]) for each in forwards],
                         [("inner", 1), ("outer", 3)])
        self.assertCountEqual(self.events(timeline(messages[::-1])), forwards)

    def test_what_does_not_nest_gets_a_track_of_its_own(self) -> None:
        events = self.events(timeline(life(10, "a", 10, 30) + life(20, "overlaps", 20, 40) +
                                      life(30, "moves", 50, 60, end_thread=2) +
                                      life(40, "open", 70, None)))
        self.assertEqual(tracks_of(events), [
            ("a", "1"), ("overlaps", "thread 1 (2)"), ("moves", "thread 1 (2)"),
            ("open: start_of_life", "1")])

    def drawn(self, trace: bytes, *options: str) -> list[str]:
        """The slices' names, in brackets if they have a track of their own."""
        events = json.loads(self.text("export", "-", "-o", "-", *options, stdin=trace))
        return [name if track == "1" else f"({name})"
                for name, track in tracks_of(events["traceEvents"])]

    def test_a_crossing_is_found_in_any_order(self) -> None:
        for lives in itertools.permutations([("a", 0, 100), ("c", 200, 300), ("b", 50, 150)]):
            self.assertCountEqual(self.drawn(jobs(*lives)), ["a", "(b)", "c"])

    def test_a_crossing_is_found_long_after_its_neighbour_was_written(self) -> None:
        many = [(f"job {i}", 10 * i, 10 * i + 8) for i in range(8300)]
        late = [("crosses", 15, 25), ("inside", 82_001, 82_002), ("encloses", 0, 10**6)]
        parents = {name: "encloses" for name, _, _ in many} | {"inside": "job 8200"}
        drawn = self.drawn(jobs(*many, *late, ("stranger", 0, 10**7), parents=parents))
        self.assertEqual([name for name in drawn if "(" in name], ["(crosses)", "(stranger)"])
        self.assertEqual(len(drawn), 8304)
        self.assertLess(drawn.index("encloses"), drawn.index("job 0"))

    def test_a_length_survives_a_viewer_that_rounds_down(self) -> None:
        lengths = range(4000, 4100)
        events = self.events(jobs(*[(str(ns), 10_000 * ns, 10_001 * ns) for ns in lengths]), "X")
        self.assertEqual([int(each["dur"] * 1000) for each in events], list(lengths))

    def test_of_slices_that_share_a_start_the_parent_comes_first(self) -> None:
        for lives in itertools.permutations([("a", 0, 9), ("b", 0, 9), ("c", 0, 5)]):
            self.assertEqual(self.drawn(jobs(*lives, parents={"b": "a", "c": "b"})), list("abc"))

    def test_no_slice_seems_to_have_another_parent(self) -> None:
        self.assertCountEqual(self.drawn(jobs(("a", 0, 5), ("b", 0, 9), parents={"b": "a"})),
                              ["a", "(b)"])
        self.assertCountEqual(
            self.drawn(jobs(("a", 0, 5), ("c", 3, 4), ("b", 2, 9), parents={"c": "b"})),
            ["(a)", "b", "c"])
        self.assertCountEqual(self.drawn(jobs(("a", 0, 9), ("b", 2, 3))), ["a", "(b)"])

    def test_from_and_to_count_from_the_earliest_time(self) -> None:
        trace = jobs(*[(name, start * 10**8, end * 10**8) for name, start, end in [
            ("b", 60, 70), ("a", 50, 55), ("c", 80, 90), ("all", 50, 90)]],
            parents=dict.fromkeys("abc", "all"))
        self.assertCountEqual(self.drawn(trace, "--from", "1.5", "--to", "2.5"), ["b", "all"])
        self.assertCountEqual(self.drawn(trace, "--from", "2.5"), ["c", "all"])
        self.assertCountEqual(self.drawn(trace, "--to", "0.9"), ["a", "all"])
        self.refuses("They span 4 s", "export", "-", "-o", "-", "--from", "5", stdin=trace)
        for options in (["--from", "2", "--to", "1"], ["--from", "-1"], ["--to", "nan"]):
            self.refuses("--from must be", "export", "-", "-o", "-", *options, stdin=trace)

    def test_work_of_four_cores_on_one_thread_nests_in_no_other_job(self) -> None:
        events = self.events(recording("four-cores"), "Xsf")
        slices = sorted((each for each in events if each["ph"] == "X"),
                        key=lambda each: (each["tid"], each["ts"]))
        self.assertEqual(len(slices), 2000)
        for one, following in zip(slices, slices[1:]):
            if one["tid"] == following["tid"]:
                self.assertLess(one["ts"] + one["dur"], following["ts"] + 0.0005)
        work = [each["args"] for each in slices if each["cat"] == "workload_execution"]
        self.assertEqual({(each["op"], each["core"]) for each in work},
                         {("Conv2D", f"npu{npu}.core{core}") for npu in (0, 1) for core in (0, 1)})
        self.assertEqual(Counter(each["inference"] for each in work if each["network"] == "kws"),
                         dict.fromkeys(range(1, 101), 4))

        starts = {(each["tid"], each["ts"]): each for each in slices}
        ends = [starts[each["tid"], each["ts"]] for each in events if each["ph"] != "X"]
        self.assertEqual(len({each["args"]["guid"] for each in ends[::2]}), 400)
        for source, target in zip(ends[::2], ends[1::2]):
            self.assertEqual((source["cat"], target["cat"]), ("inference", "workload_execution"))
            for key in ("network", "inference"):
                self.assertEqual(source["args"][key], target["args"][key])

    def test_a_track_property_names_the_track_and_an_arrow_leads_there(self) -> None:
        program = Program().load("abcd")
        inference = program.entity("inference", execution_of=program.network)
        for workload, track, start in zip(program.workloads, ("core 0", "core 0", "core 0", ""),
                                          (2000, 3000, 3500, 5000)):
            execution = program.entity("workload_execution", inference, workload, track=track,
                                       guid="mine")
            program.span(execution, start, start + 1000)
        program.span(inference, 1000, 9000)
        events = self.events(program.trace(), "XMsf")
        self.assertCountEqual(tracks_of(events), [
            ("inference", "1"), ("a", "core 0"), ("b", "core 0"), ("c", "core 0 (2)"), ("d", "1")])
        self.assertEqual([(each["ph"], each["ts"]) for each in events if each["ph"] in "sf"],
                         [("s", 1), ("f", 2), ("s", 1), ("f", 3.5)])
        first = next(each["args"] for each in events if each["name"] == "a")
        self.assertEqual((first["guid"][:2], first["property.guid"]), ("0x", "mine"))

    def test_an_inference_of_unknown_time_is_no_slice(self) -> None:
        events = self.events(recording("async.new"), "Xi")
        self.assertEqual(Counter(each["name"] for each in events),
                         {"inference: time unknown": 40, "network: start_of_life": 1})

    def executions(self, *words: str, stdin: bytes = b"") -> list[dict[str, str]]:
        return list(csv.DictReader(io.StringIO(
            self.text("export", *words, "-o", "-", "--table=executions", stdin=stdin))))

    def test_the_table_of_executions_agrees_with_the_summary(self) -> None:
        self.file("cores.bin", recording("four-cores"))
        rows = self.executions("cores.bin")
        self.assertEqual(list(rows[0].items()), [
            ("network", "kws"), ("inference", "1"), ("layer", "conv1"), ("backend", "Npu"),
            ("thread", "28250"), ("start_ns", "793369215339"), ("duration_ns", "183255"),
            ("pid", "28227"), ("op", "Conv2D"), ("core", "npu0.core1")])
        totals: Counter[tuple[str, str]] = Counter()
        for row in rows:
            totals[row["network"], row["layer"]] += int(row["duration_ns"])
        networks = json.loads(self.text("summary", "cores.bin", "--json=-"))["networks"]
        self.assertEqual(totals, {(network["name"], layer["name"]): layer["total_ns"]
                                  for network in networks for layer in network["layers"]})

    def test_each_property_gets_a_column_however_late_it_comes(self) -> None:
        program = Program().load([HOSTILE], (), ["GpuAcc"]).infer([[5]])
        for properties in ({"layer": "=x", "bias": "-3"}, {HOSTILE: "y"}):
            program.span(program.entity("workload_execution", 0, program.workloads[0],
                                        **properties), 1, 2)
        program.label("pipecheck.loss records=1 packets=0 captures=0 from=1 to=2")
        shown = '\'=1+1,"</script>]]>|\\x1b[2J\\n\\xff'
        rows = self.executions("-", stdin=program.trace())
        self.assertEqual(list(rows[0])[8:],
                         ["queued", "property.layer", "bias", shown, "incomplete"])
        self.assertEqual([[row["layer"], *list(row.values())[8:]] for row in rows], [
            [shown, "yes", "", "", "", "yes"], [shown, "yes", "'=x", "-3", "", "yes"],
            [shown, "yes", "", "", "y", "yes"]])

    def test_several_traces_stay_apart_even_with_one_pid(self) -> None:
        self.file("a", jobs(("a", 0, 9)))
        self.file("b", jobs(("b", 5, 6)))
        self.call("export", "a", REAL / "armnn-23.08.host.bin", "b", "-o", "both.json")
        events = json.loads((self.folder / "both.json").read_text())["traceEvents"]
        self.assertEqual([(each["name"], each["pid"] == 7, each["tid"])
                          for each in events if each["ph"] == "X"],
                         [("a", True, 1), ("b", False, 1)])
        self.refuses("only once", "export", "-", "-", "-o", "-")

    def test_an_unknown_extension_is_refused(self) -> None:
        trace = REAL / "armnn-23.08.target.bin"
        self.refuses("does not write .pftrace files", "export", trace, "-o", "a.pftrace")
        self.refuses("--table writes CSV", "export", trace, "-o", "a.json", "--table=executions")
        self.assertEqual(list(self.folder.iterdir()), [])
        self.call("export", trace, "-o", "a.txt", "--format=csv", "--table=executions")
        self.call("export", trace, "-o", "a.txt", "--format=json")

    def captures(self, count: int, name: str) -> bytes:
        """One each millisecond."""
        counter = {"first_uid": 1, "name": name, "units": name}
        return self.call("encode", "-", "-o", "-", stdin=json_lines(OPENING[0], {
            "type": "counter_directory", "categories": [{"name": name, "counters": [counter]}]
        })).stdout + b"".join(struct.pack("<IIQHI", 0x0c000000, 14, 10**6 * (k + 7), 1, k)
                              for k in range(count))

    def test_a_part_may_lie_beyond_what_is_read_to_find_the_start(self) -> None:
        rows = csv.DictReader(io.StringIO(self.text(
            "export", "-", "-o", "-", "--format", "csv", "--from", "399", "--to", "399.002",
            stdin=self.captures(400_000, "x"))))
        self.assertEqual([row["value"] for row in rows], ["399000", "399001", "399002"])

    @long_test
    def test_says_when_the_output_is_too_big_for_a_viewer(self) -> None:
        trace = self.captures(160_001, "x" * 512)
        self.assertRegex(self.call("export", "-", "-o", "/dev/null", stdin=trace).stderr.decode(),
                         r"has 25[6-9] MB.* too big .* --from and --to.* spans 160 s")
        self.assertNotIn(b"too big", self.call("export", "-", "-o", "/dev/null", "--to", "1",
                                               stdin=trace).stderr)

    def test_sessions_keep_their_own_guids(self) -> None:
        events = self.events((GOLDEN / "valid/two-sessions.target.bin").read_bytes(), "X")
        self.assertEqual([each["pid"] for each in events], [4660, 4661])

    def test_names_stay_text(self) -> None:
        name = self.events(timeline(life(10, HOSTILE, 1, 2)))[0]["name"]
        self.assertEqual(name, '=1+1,"</script>]]>|\\x1b[2J\\n\\xff')
        counter = {"first_uid": 1, "name": HOSTILE, "units": " @x"}
        rows = list(csv.DictReader(io.StringIO(self.text(
            "export", "-", "-o", "-", "--format", "csv", stdin=json_lines(
                {"type": "counter_directory", "categories": [{"name": "C", "counters": [counter]}]},
                {"type": "periodic_capture", "timestamp": 1, "values": [{"uid": 1, "value": 2}]}
            )))))
        self.assertEqual([(row["name"], row["units"]) for row in rows], [("'" + name, "' @x")])

    def test_any_golden_trace_gives_valid_json(self) -> None:
        for path in GOLDEN.glob("*/*.target.bin"):
            with self.subTest(path.name):
                json.loads(self.text("export", path, "-o", "-"))

    def test_a_cut_trace_is_exported_up_to_the_cut(self) -> None:
        data = (REAL / "armnn-20.08-file-only.target.bin").read_bytes()[:-200]
        self.assertIn(b"breaks off", self.call("export", "-", "-o", "-", stdin=data).stderr)
        self.assertEqual(len(self.events(data, "X")), 24)

    def test_nothing_is_overwritten_in_vain(self) -> None:
        earlier = self.call("export", REAL / "armnn-23.08.target.bin", "-o", "-").stdout
        output = self.file("out.json", earlier)
        self.refuses("no whole packet from a target", "export", REAL / "armnn-23.08.host.bin",
                     "-o", output)
        self.refuses("which this command reads", "export", output, "-o", "out.json")
        self.assertEqual(output.read_bytes(), earlier)
        self.refuses("No space left", "export", REAL / "armnn-23.08.target.bin", "-o", "/dev/full")

    @long_test
    def test_memory_does_not_grow_with_inferences(self) -> None:
        count = 500_000
        layout = struct.Struct("<II" + "IIQQQQ" + "IQIQIIQQQQ" * 2)
        trace = self.call("encode", "-", "-o", "-", stdin=json_lines(*OPENING)).stdout + b"".join(
            layout.pack(0x04010000, layout.size - 8, 3, 3, guid + 1, guid, INFERENCE, TYPE,
                        4, 2 * k, 1, guid + 2, 3, 1, guid + 3, guid, guid + 2, START,
                        4, 2 * k + 1, 1, guid + 4, 3, 1, guid + 5, guid, guid + 4, END)
            for k in range(count) for guid in [(k + 1) << 32])
        done = subprocess.run(
            [*capped(48), PIPECHECK, "export", "-", "-o", "/dev/null"],
            input=trace, capture_output=True, check=False)
        self.assertIn(f"Exported {count} slices, 0 single events", done.stderr.decode())
