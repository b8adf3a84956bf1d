"""Features, claims, what was tested, and pipecheck verify."""

import copy
import hashlib
import json
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

from programs import BIN, TARGET, ProgramTest, tiny
from support import PIPECHECK, REAL, Json

FIRST_RELEASE = Path(__file__).with_name("data") / "version-1"
MUTANT = BIN / "pipecheck-mutant"
DECODER = ("--timeout-scale", "6", "--", PIPECHECK, "dump", "--format", "jsonl", "-")


def features(report: Json) -> dict[str, str]:
    return {each["name"]: each["status"] for each in report["features"]}


def sha256(path: str | Path) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def files(report: Json, role: str) -> list[Json]:
    return [each for each in report["program"]["files"] if each["role"] == role]


class Certificates(ProgramTest):
    def objections(self, report: Json, *words: str | Path) -> str:
        path = self.file("checked.json", json.dumps(report).encode())
        return self.text("verify", path, *words, status=1).split("Not verified:")[1]

    def test_a_target_that_does_nothing_is_certified_as_that(self) -> None:
        script = tiny("target")[2]
        text = self.text("target", "--claim", " Core", "--json", "a.json", "--badge", "a.svg",
                         "--", *tiny("target"))
        self.assertRegex(text, "core +conforms.*\ncounters +absent.*\ntimeline +absent.*\n"
                               "jobs +absent.*\nvalues +untested: it needs --adapter\n.*\n$")
        self.assertEqual(list(ElementTree.parse(self.folder / "a.svg").getroot().itertext())[-2],
                         "core")
        self.assertIn("absent, but it is claimed",
                      self.text("report", "a.json", "--claim", "timeline", status=1))
        self.refuses("no feature", "report", "a.json", "--claim", "speed")

        self.assertIn("is the program", self.text("verify", "a.json", "--program", script))
        report = json.loads((self.folder / "a.json").read_text())
        self.assertIn("is not the program", self.objections(report, "--program", sys.executable))
        self.assertIn("timeline conforms", self.objections(report, "--claim", "timeline"))
        edits: dict[str, Callable[[Json], object]] = {
            "the status of timeline": lambda r: r["features"][2].update(status="conforms"),
            "the status of values.thread-ids": lambda r: r["rules"][-1].update(status="pass"),
            "partial run": lambda r: r["outcomes"].pop(0),
            "lacks the outcomes": lambda r: (r["outcomes"].pop(0), r["cases"].pop(0)),
            "another level": lambda r: r["rules"][0].update(level="SHOULD")}
        for reason, edit in edits.items():
            edited = copy.deepcopy(report)
            edit(edited)
            self.assertIn(reason, self.objections(edited))

    def test_a_finding_that_was_cut_out_shows_in_its_conversation(self) -> None:
        report = self.report("target", "--filter", "handshake", "--", *tiny("target", "bad-magic"))
        self.assertNotIn("conversation", self.objections(report))
        outcome = report["outcomes"][0]
        outcome["findings"] = []
        self.assertRegex(self.objections(report), "conversation of case handshake breaks metadata")

    def test_a_known_failure_keeps_a_feature_from_conforming(self) -> None:
        known = self.file("known.txt", b"framing.split-header\n")
        words = ("target", "--filter", "split-header", "--known-failures", known)
        peer = ("--", *tiny("target", "dies-on-split"))
        self.assertRegex(self.text(*words, *peer), r"core +fails: framing.split-header \(known\)")
        self.call(*words, "--claim", "core", *peer, status=1)

    def test_a_part_of_a_run_certifies_nothing(self) -> None:
        report = self.report("target", "--filter", "timeline", "--claim", "timeline", "--", TARGET)
        self.assertEqual((report["exit_code"], set(features(report).values())), (1, {"untested"}))
        self.assertIn("filtered run", self.objections(report))
        report = self.report("lint", REAL / "armnn-23.08.target.bin")
        self.assertEqual(set(features(report).values()), {"untested"})
        self.assertIn("Only those certify", self.objections(report))

    def test_merged_shards_are_whole(self) -> None:
        for i in "12":
            self.call("decoder", "--shard", f"{i}/2", "--json", f"{i}.json", *DECODER)
        self.assertIn("only shard 1/2", self.text("verify", "1.json", status=1))
        self.call("report", "1.json", "2.json", "--json", "all.json")
        self.call("verify", "all.json", "--program", PIPECHECK, "--claim", "timeline")

    def test_the_process_that_connected_is_recorded(self) -> None:
        report = self.report("target", "--filter", "handshake", "--timeout-scale", "2", "--",
                             "sh", "-c", '"$0"; echo finished', TARGET)
        self.assertEqual([each["sha256"] for each in files(report, "executable")], [sha256(TARGET)])
        build_id = bytes.fromhex(files(report, "executable")[0]["build_id"])
        self.assertIn(build_id, TARGET.read_bytes())
        library = next(each for each in files(report, "library") if "libc." in each["path"])
        self.assertEqual(library["sha256"], sha256(library["path"]))
        self.assertIn({"name": "--timeout-scale", "value": "2"}, report["options"])
        self.assertNotIn("libraries that", self.objections(report, "--library", library["path"]))
        self.assertIn("libraries that", self.objections(report, "--library", MUTANT))

    def test_what_cannot_be_known_is_said(self) -> None:
        report = self.report("target", "--filter", "handshake", "--endpoint", "tcp:127.0.0.1:0",
                             "--", TARGET)
        self.assertIn("over TCP", report["program"]["unknown"])
        self.assertIn("can't be told", self.objections(report, "--program", TARGET))
        shutil.copy(TARGET, self.folder / "driver")
        report = self.report("target", "--filter", "handshake", "--", "sh", "-c",
                             './driver & until [ "$(cat /proc/$!/comm)" = driver ]; do :; done; '
                             "rm driver; wait")
        self.assertNotIn("sha256", files(report, "executable")[-1])

    def test_verify_refuses_a_program_that_does_not_conform(self) -> None:
        self.file("known", b"decoder.no-sanitizer-report\n")
        noisy = 'echo "array:1:1: runtime error: null" >&2; exec "$0" dump --format jsonl -'
        self.call("decoder", "--known-failures=known", "--json=a.json", "--timeout-scale=6", "--",
                  "sh", "-c", noisy, PIPECHECK)
        self.assertIn("does not show that the program conforms",
                      self.text("verify", "a.json", status=1))
        self.assertIn("not conforming, with no new failure",
                      self.text("verify", "a.json", "--allow-failures"))

    def test_a_preloaded_library_is_named(self) -> None:
        self.call("target", "--filter=handshake", "--json=a.json", "--",
                  "env", "LD_PRELOAD=libanl.so.1", *tiny("target"))
        self.assertRegex(self.text("verify", "a.json", status=1),
                         r"A preloaded library changed the program.*: /\S*libanl\S*\n")

    def test_no_secret_and_no_idle_talk_is_stored(self) -> None:
        os.environ["MY_KEY"] = "from-the-environment"
        self.addCleanup(os.environ.pop, "MY_KEY")
        talk = 'echo "said $MY_KEY $API_TOKEN" >&2; exec "$@"'
        for quirk, status in (("", 0), ("dies-on-split", 1)):
            self.call("target", "--filter=split-header", "--json=a", "--html=b", "--junit=c",
                      "--write-known-failures=d", "--", "env", "API_TOKEN=from-the-command",
                      "sh", "-c", talk, "sh", *tiny("target", quirk), status=status)
            for name in "abcd":
                self.assertNotIn("from-the-", (self.folder / name).read_text())
            outcome = json.loads((self.folder / "a").read_text())["outcomes"][0]
            self.assertEqual(outcome.get("stderr"), "said *** ***\n" if quirk else None)

    def test_reports_with_sentences_for_codes_still_open(self) -> None:
        saved = FIRST_RELEASE / "sentences.json"
        before = json.loads(saved.read_text())
        now = self.report("report", saved)
        self.assertEqual(now["features"][-1].pop("covers"),
                         "only for pipecheck's own test counters")
        for field in ("exit_code", "counts", "features"):
            self.assertEqual(now[field], before[field])
        self.assertEqual([each.get("skipped") for each in now["outcomes"]],
                         [each.get("skipped") for each in before["outcomes"]])
        self.call("report", saved, "--write-known-failures=known", status=1)
        self.assertIn("\nframing.split-header symptom=crash\n", (self.folder / "known").read_text())

    def test_files_of_the_first_release_still_open(self) -> None:
        saved = FIRST_RELEASE / "target.json"
        before = json.loads(saved.read_text())
        now = self.report("report", saved, "--html=a.html", "--junit=a.xml", "--badge=a.svg")
        self.assertEqual(now["counts"], before["counts"])
        self.assertEqual(features(now), {"core": "conforms", "counters": "absent",
                                         "timeline": "absent", "jobs": "absent",
                                         "values": "untested"})
        self.assertRegex(self.objections(before), "^\n  An earlier pipecheck made it.*SHA-256.*\n$")
        failed = FIRST_RELEASE / "failed.json"
        self.call("report", failed, "--html", "a.html", status=1)
        self.call("report", failed, "--known-failures", FIRST_RELEASE / "known-failures.txt")
        self.call("lint", FIRST_RELEASE / "session.jsonl", "--strict")
        self.call("target", "--filter", "handshake", "--expect-directory",
                  FIRST_RELEASE / "counters.json", "--", TARGET)
