"""A trace that has lost something says so, in every command."""

import csv
import json

from puppets import BURST_DRIVER, PuppetTest
from support import REAL, json_lines
from timelines import Program

WHOLE = Program().run(["conv", "relu"], [[1000, 1000]] * 20).trace()


def with_loss(amounts: str) -> bytes:
    text = f"pipecheck.loss {amounts} from=1000002000 to=1000009000"
    return WHOLE + json_lines(
        {"type": "counter_directory", "categories": [
            {"name": "NPU", "counters": [{"name": "Jobs", "first_uid": 0, "last_uid": 0}]}]},
        {"type": "periodic_capture", "timestamp": 10**9, "values": [{"uid": 0, "value": 3}]},
        {"type": "timeline_messages", "messages": [{"type": "label", "guid": 5, "text": text}]})


RECORDS = with_loss("records=12 packets=0 captures=0")
CAPTURES = with_loss("records=0 packets=0 captures=4")


class Loss(PuppetTest):
    def test_the_library_tells_of_every_record_that_a_burst_costs(self) -> None:
        record = self.recorded("--", BURST_DRIVER)
        record.do("1")
        record.stall()
        record.do("200000")
        record.resume()
        text = self.finish(record, status=1)
        self.assertIn("The recording is incomplete", text)
        loss = self.summary()["sessions"][0]["losses"][0]
        events = json.loads(self.text("export", "run.target.bin", "-o", "-"))["traceEvents"]
        arrived = sum({"X": 2, "i": 1}.get(event["ph"], 0) for event in events)
        self.assertEqual((loss["kind"], loss["amount"] + arrived), ("records", 4 * 200001))
        self.call("lint", "--strict", "run.target.bin", "--host", "run.host.bin")

    def test_a_burst_that_fits_is_whole(self) -> None:
        self.finish(self.recorded("--", BURST_DRIVER), last="100000")
        self.assertEqual(self.runs(), {"network": 100000, "conv": 100000})

    def test_no_whole_real_recording_is_flagged(self) -> None:
        traces = list(REAL.glob("*.target.bin"))
        summary = json.loads(self.text("summary", *traces, "--json", "-"))
        self.assertEqual([session["losses"] for session in summary["sessions"]], [[]] * len(traces))

    def test_the_summary_marks_the_figures_that_a_loss_affects(self) -> None:
        for trace, timeline in ((RECORDS, True), (CAPTURES, False)):
            text = self.text("summary", "-", "--json=s.json", "--csv=s.csv", stdin=trace)
            self.assertRegex(text, r"LOST .* dropped: (12|4), between 0.000 s and 0.000 s")
            self.assertEqual("20 inferences (incomplete)" in text, timeline)
            self.assertEqual("total 3 (incomplete)" in text, not timeline)
            summary = json.loads((self.folder / "s.json").read_text())
            self.assertEqual(summary["networks"][0]["incomplete"], timeline)
            self.assertEqual(summary["counters"][0]["incomplete"], not timeline)
            rows = list(csv.DictReader((self.folder / "s.csv").read_text().splitlines()))
            self.assertEqual([row["kind"] for row in rows if row["incomplete"]],
                             ["network", "layer", "layer"] if timeline else ["counter"])
        self.assertEqual(summary["sessions"][0]["losses"], [
            {"kind": "captures", "amount": 4, "from_ns": 1000002000, "to_ns": 1000009000}])
        self.assertIn("captures that the target dropped: 4",
                      self.text("summary", "-", "--html=-", stdin=CAPTURES))

    def test_the_export_shows_a_loss_at_its_time(self) -> None:
        done = self.call("export", "-", "-o", "-", stdin=RECORDS)
        self.assertIn(b"LOST  Timeline records that the target dropped: 12", done.stderr)
        self.assertEqual([(event["ph"], event["ts"], event["args"])
                          for event in json.loads(done.stdout)["traceEvents"]
                          if event.get("cat") == "loss"],
                         [("b", 1000002, {"records": 12}), ("e", 1000009, {"records": 12})])
        table = self.text("export", "-", "-o", "-", "--format=csv", stdin=CAPTURES)
        row = list(csv.DictReader(table.splitlines()))[-1]
        self.assertEqual([row[key] for key in ("class", "name", "raw_value", "timestamp_ns")],
                         ["loss", "captures", "4", "1000002000"])

    def test_a_gate_never_passes_on_a_loss_or_a_cut(self) -> None:
        whole = self.file("whole.jsonl", WHOLE)
        packets = self.call("encode", whole, "-o", "-").stdout
        slow = self.file("slow.jsonl",
                         Program().run(["conv", "relu"], [[3000, 1000]] * 20).trace())
        gate = ("summary", "--max-slowdown=10", "--baseline")
        self.assertIn("PASS", self.text(*gate, whole, whole))
        for data in (RECORDS, CAPTURES, packets + b"\0\0\1"):
            lossy = self.file("lossy", data)
            for sides in ((whole, lossy), (lossy, whole)):
                text = self.text(*gate, *sides, status=2)
                self.assertIn("UNKNOWN  A trace has lost data or is cut off", text)
                self.assertNotIn("PASS", text)
            self.assertIn("FAIL", self.text(*gate, lossy, slow, status=1))
