"""The files that commands write."""

import json
import os
import signal
import subprocess

from programs import TARGET, ProgramTest
from support import PIPECHECK, REAL

TRACE = REAL / "armnn-23.08.target.bin"


class Outputs(ProgramTest):
    def test_no_output_replaces_an_input(self) -> None:
        trace = self.file("t.bin", TRACE.read_bytes())
        os.link(trace, self.folder / "hard")
        (self.folder / "soft").symlink_to("t.bin")
        for name in ("t.bin", "./t.bin", "hard", "soft"):
            for words in (("lint", trace, "--json"), ("lint", trace, "--write-known-failures"),
                          ("export", trace, "-o"), ("encode", trace, "-o")):
                self.refuses("which this command reads", *words, name)
        self.refuses("which this command reads", "target", "--html", trace, "--", "sh", trace)
        self.assertEqual(trace.read_bytes(), TRACE.read_bytes())

    def test_a_list_or_a_report_may_be_updated_in_place(self) -> None:
        self.call("lint", TRACE, "--strict", "--write-known-failures=k", "--json=a.json", status=1)
        self.call("lint", TRACE, "--known-failures", "k", "--write-known-failures", "k")
        self.call("report", "a.json", "--known-failures", "k", "--json", "a.json")
        self.call("report", "a.json")
        self.refuses("which this command reads", "report", "a.json", "--html", "a.json")

    def test_two_outputs_may_not_have_one_name(self) -> None:
        self.refuses("would both write", "lint", TRACE, "--json", "x", "--html", "./x")
        self.refuses("would both write", "lint", TRACE, "--json", "-", "--junit", "/dev/stdout")
        self.refuses("would both write", "proxy", "-o", "x", "--json", "x.jsonl", "--", TARGET)
        self.assertEqual(list(self.folder.iterdir()), [])
        self.call("lint", TRACE, "--json", "/dev/null", "--html", "/dev/null")

    def test_an_interrupted_or_failed_run_leaves_no_earlier_report(self) -> None:
        self.file("a.json", b"old")
        run = self.start(PIPECHECK, "target", "--json", "a.json", "--",
                         "sh", "-c", "touch started; exec sleep 600")
        self.wait_until((self.folder / "started").exists)
        run.send_signal(signal.SIGTERM)
        run.wait()
        self.file("a.xml", b"old")
        self.refuses("matches no case", "target", "--junit=a.xml", "--filter=no", "--", TARGET)
        self.assertEqual([file.name for file in self.folder.iterdir()], ["started"])

    def test_a_link_and_the_permissions_stay(self) -> None:
        self.file("private.json", b"old").chmod(0o600)
        (self.folder / "link").symlink_to("private.json")
        self.call("lint", TRACE, "--json", "link")
        self.assertTrue((self.folder / "link").is_symlink())
        self.assertEqual((self.folder / "private.json").stat().st_mode & 0o777, 0o600)
        self.assertEqual(json.loads((self.folder / "link").read_text())["verdict"], "pass")

    def test_writes_to_a_pipe_and_to_standard_output(self) -> None:
        self.assertEqual(json.loads(self.text("lint", TRACE, "--json=/dev/stdout"))["exit_code"], 0)
        os.mkfifo(self.folder / "pipe")
        self.start(PIPECHECK, "lint", TRACE, "--json", "pipe")
        self.assertEqual(json.loads((self.folder / "pipe").read_text())["exit_code"], 0)
        with self.file("log", b"before\n").open("ab") as log:
            subprocess.run([PIPECHECK, "lint", TRACE, "--junit", "/dev/stderr"], stderr=log,
                           stdout=subprocess.DEVNULL, check=True)
        self.assertIn("before\n<?xml", (self.folder / "log").read_text())
