"""pipecheck lint and pipecheck rules."""

import json
import struct
from xml.etree import ElementTree

from support import GOLDEN, REAL, ROOT, CommandTest, Json, json_lines, with_status

INDEX = json.loads((GOLDEN / "index.json").read_text())["traces"]
SESSION = (GOLDEN / "valid/session.target.bin").read_bytes()
ARMNN = REAL / "armnn-20.08-gator-9.7.2.target.bin"
SHORT = "timeline.directory-whole"


class Golden(CommandTest):
    def test_each_trace_gets_its_verdict(self) -> None:
        for golden in INDEX:
            with self.subTest(golden["id"]):
                first, *host = [GOLDEN / file["bytes"] for file in golden["files"]]
                report = self.report("lint", first, *[f"--host={path}" for path in host])
                self.assertEqual(
                    (with_status(report, "fail"), with_status(report, "warn"), report["exit_code"]),
                    (golden["fails"], golden["warns"], 1 if golden["fails"] else 0))

    def test_one_directory_gets_a_warning_for_each_thing_that_gator_mangles(self) -> None:
        report = self.report("lint", ROOT / "cli/tests/data/directory-gator-mangles.jsonl")
        self.assertEqual(with_status(report, "warn"), [
            "directory.distinct-names", "directory.multiplier-digits", "directory.set-count"])

    def test_each_rule_of_lint_has_a_trace_that_breaks_it_alone(self) -> None:
        report = self.report("lint", GOLDEN / "valid/session.target.bin",
                             "--host", GOLDEN / "valid/session.host.bin")
        broken = [golden["fails"] + golden["warns"] for golden in INDEX
                  if golden["kind"] == "invalid"]
        self.assertEqual({(rule["id"],) for rule in report["rules"]}, set(map(tuple, broken)))


class Files(CommandTest):
    def test_names_the_older_forms(self) -> None:
        self.assertRegex(self.text("lint", REAL / "armnn-20.05.target.bin"), "NOTE .*20.05")
        self.assertRegex(self.text("lint", REAL / "armnn-20.02.target.bin", status=1),
                         "NOTE .*20.02")

    def test_takes_either_direction_alone(self) -> None:
        for path in [*REAL.glob("armnn-2?.08*.bin"), *GOLDEN.glob("valid/*.bin")]:
            with self.subTest(path.name):
                self.assertEqual(self.report("lint", path)["exit_code"], 0)

    def test_sessions_follow_one_another(self) -> None:
        joined = b"".join(path.read_bytes() for path in REAL.glob("armnn-2?.08*.target.bin"))
        report = self.report("lint", "-", stdin=joined)
        self.assertEqual((report["exit_code"], with_status(report, "warn")), (0, [SHORT]))

    def test_a_cut_anywhere_is_a_warning(self) -> None:
        data = ARMNN.read_bytes()
        for size in range(1501, len(data), 500):
            with self.subTest(size):
                report = self.report("lint", "-", stdin=data[:size])
                self.assertEqual(report["exit_code"], 0)
                self.assertIn("directory.offsets", with_status(report, "pass"))
        self.assertIn("framing.whole-recording", self.text("lint", "-", stdin=data[:-1]))

    def test_connections_are_judged_apart(self) -> None:
        lines: list[Json] = [{"type": "metadata", "connection": 0},
                             {"type": "counter_directory", "connection": 1}]
        report = self.report("lint", "-", stdin=json_lines(*lines))
        self.assertEqual(with_status(report, "fail"), ["handshake.metadata-first"])
        self.assertEqual(report["outcomes"][0]["findings"][0]["place"]["connection"], 1)

    def test_repeats_are_counted(self) -> None:
        report = self.report("lint", "-", stdin=SESSION + struct.pack("<II", 9 << 26, 0) * 50_000)
        outcome = report["outcomes"][0]
        self.assertEqual([finding["count"] for finding in outcome["findings"]], ["50000"])
        self.assertTrue(outcome["conversation_cut"])

    def test_what_is_no_trace_gets_no_verdict(self) -> None:
        for data, why in [(b"", "it is empty"), (b"\x7fELF" + bytes(60), "no trace"),
                          (bytes(4096), "no trace"), (b"Hello, world\n", "no trace"),
                          (SESSION[:20], "inside its first packet"), (b'{"a": 1}', "line 1")]:
            with self.subTest(why):
                self.refuses(why, "lint", self.file("trace", data))
        self.refuses("No such file", "lint", "absent.bin")
        self.refuses("Is a directory", "lint", ".")

    def test_swapped_files_are_noticed(self) -> None:
        self.refuses("--host takes a host's", "lint", GOLDEN / "valid/session.host.bin",
                     "--host", GOLDEN / "valid/session.target.bin")


class Policy(CommandTest):
    def test_known_failures_are_written_and_read(self) -> None:
        self.call("lint", ARMNN, "--strict", "--write-known-failures", "known.txt", status=1)
        report = self.report("lint", ARMNN, "--strict", "--known-failures", "known.txt")
        self.assertEqual((report["exit_code"], with_status(report, "known")), (0, [SHORT]))
        self.assertIn("now passes", self.text("lint", "-", "--known-failures", "known.txt",
                                              stdin=SESSION, status=1))
        self.refuses("line 1: there is no rule", "lint", ARMNN, "--known-failures",
                     self.file("typo.txt", b"timeline.whole\n"))

    def test_require_fails_a_skip(self) -> None:
        path = REAL / "armnn-20.08-file-only.target.bin"
        self.assertEqual(with_status(self.report("lint", path, "--require", "capture.clock"),
                                     "fail"), ["capture.clock"])
        self.refuses("matches no rule", "lint", path, "--require", "captures.*")

    def test_junit_has_the_failure(self) -> None:
        xml = self.text("lint", ARMNN, "--strict", "--junit", "-", status=1)
        self.assertEqual([case.get("name") for case in
                          ElementTree.fromstring(xml).findall(".//testcase[failure]")], [SHORT])


class Rules(CommandTest):
    def test_lists_and_explains(self) -> None:
        self.assertRegex(self.text("rules"), rf"(?m)^{SHORT} +SHOULD ")
        self.assertRegex(self.text("rules", SHORT), "Evidence: .*\nJudged by: .*pipecheck lint")
        self.assertNotIn("timeline.", self.text("rules", "decoder.*"))
        self.refuses("there is no rule", "rules", "nothing")
