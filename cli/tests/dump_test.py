"""pipecheck dump and pipecheck encode."""

import json
from collections import Counter
from pathlib import Path

from support import GOLDEN, REAL, CommandTest, Json

# Packets, counter values, labels, entities, classes, relationships and events, as the separate
# decoder of the recordings' author counted them.
COUNTS = {
    "armnn-20.08-gator-9.7.2": [65, 150, 55, 58, 4, 232, 65],
    "armnn-20.08-file-only": [20, 0, 34, 49, 2, 206, 61],
    "armnn-23.08": [88, 120, 23, 122, 2, 545, 237],
    "armnn-20.05": [14, 35, 12, 6, 2, 36, 6],
    "armnn-20.02": [71, 35, 12, 6, 2, 36, 6],
}


class Dump(CommandTest):
    def packets(self, path: Path) -> list[Json]:
        return list(map(json.loads, self.text("dump", "--format", "jsonl", path).splitlines()))

    def test_counts_of_the_real_recordings(self) -> None:
        for name, counts in COUNTS.items():
            with self.subTest(name):
                packets = self.packets(REAL / f"{name}.target.bin")
                kinds = Counter(m["type"] for each in packets for m in each.get("messages", []))
                self.assertEqual(
                    [len(packets), sum(len(each.get("values", [])) for each in packets),
                     *[kinds[kind] for kind in
                       ("label", "entity", "event_class", "relationship", "event")]], counts)
                totals = self.text("dump", REAL / f"{name}.target.bin").splitlines()[-1]
                self.assertRegex(totals, r"\D+".join(map(str, counts)))

    def test_values_of_the_older_forms(self) -> None:
        fields = ("first_uid", "last_uid", "name", "device", "set", "class", "interpolation",
                  "multiplier", "units")
        for name in ("armnn-20.05", "armnn-20.02"):
            packets = self.packets(REAL / f"{name}.target.bin")
            directory = next(each for each in packets if each["type"] == "counter_directory")
            self.assertCountEqual(directory["devices"], [
                {"uid": 1, "cores": 4, "name": "cpu_cluster"},
                {"uid": 2, "cores": 1, "name": "npu0"}])
            self.assertEqual(directory["sets"], [{"uid": 3, "count": 6, "name": "pmu_set"}])
            self.assertCountEqual(
                [(category["name"], *map(counter.get, fields))
                 for category in directory["categories"] for counter in category["counters"]],
                [("Core", 10, 13, "Cycles", 1, 3, "delta", "linear", 1, ""),
                 ("Core", 14, 14, "Inferences run", 0, 0, "delta", "step", 1, ""),
                 ("Memory_System", 15, 15, "Bus traffic", 2, 3, "absolute", "linear", .5, "bytes"),
                 ("Memory_System", 16, 16, "Live buffers", 2, 0, "absolute", "step", 1, "")])
            self.assertEqual(
                [each["values"] for each in packets if each["type"] == "periodic_capture"],
                [[{"uid": uid, "value": 100 * uid + k} for uid in range(10, 17)]
                 for k in range(1, 6)])

    def test_encode_gives_every_golden_byte_back(self) -> None:
        paths = list(GOLDEN.glob("*/*.bin"))
        self.assertGreater(len(paths), 70)
        for path in paths:
            with self.subTest(path.name):
                lines = self.call("dump", "--format", "jsonl", path).stdout
                self.assertEqual(self.call("encode", "-", "-o", "-", stdin=lines).stdout,
                                 path.read_bytes())

    def test_an_edit_changes_the_bytes(self) -> None:
        lines = self.text("dump", "--format", "jsonl", REAL / "armnn-23.08.target.bin")
        edited = "\ufeff" + lines.replace("Queue depth", "Backlog").replace("\n", "\r\n\r\n")
        self.call("encode", self.file("edited.jsonl", edited.encode()), "-o", "edited.bin")
        self.assertIn("Backlog", self.text("dump", "edited.bin"))
        self.call("lint", "edited.bin")

    def test_a_bad_line_leaves_the_output_as_it_was(self) -> None:
        earlier = bytes.fromhex("0000010000000000")
        output = self.file("out.bin", earlier)
        self.refuses("line 2: uids[0]", "encode", "-", "-o", output, stdin=(
            b'{"type":"metadata"}\n{"type":"periodic_selection","period_us":1,"uids":[65536]}'))
        self.assertEqual(output.read_bytes(), earlier)
