"""The files that commands write."""

import json
import os
import signal
import subprocess
from pathlib import Path

import programs
from programs import ProgramTest
from support import PIPECHECK, REAL

HOST, TARGET = str(programs.HOST), str(programs.TARGET)
TRACE = str(REAL / "armnn-23.08.target.bin")


class Outputs(ProgramTest):
    def test_no_output_replaces_an_input(self) -> None:
        trace = self.file("t.bin", Path(TRACE).read_bytes())
        os.link(trace, self.folder / "hard")
        (self.folder / "soft").symlink_to("t.bin")
        for name in ("t.bin", "./t.bin", "hard", "soft"):
            for words in (("lint", trace, "--json"), ("lint", trace, "--write-known-failures"),
                          ("export", trace, "-o"), ("encode", trace, "-o")):
                self.refuses("which this command reads", *words, name)
        self.refuses("which this command reads", "target", "--html", trace, "--", "sh", trace)
        self.assertEqual(trace.read_bytes(), Path(TRACE).read_bytes())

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

    def test_an_interrupted_run_leaves_no_earlier_report(self) -> None:
        self.call("lint", TRACE, "--json", "a.json")
        run = self.start(PIPECHECK, "target", "--json", "a.json", "--",
                         "sh", "-c", "touch started; exec sleep 600")
        self.wait_until((self.folder / "started").exists)
        run.send_signal(signal.SIGTERM)
        run.wait()
        self.assertEqual([file.name for file in self.folder.iterdir()], ["started"])

    def test_a_wrong_argument_leaves_the_earlier_report(self) -> None:
        self.call("lint", TRACE, "--json", "a.json")
        before = (self.folder / "a.json").read_bytes()
        for command, *words in (
                ("target", "--filter=no", "--", TARGET), ("decoder", "--filter=no", "--", TARGET),
                ("host", "--timeout-scale=0", "--", TARGET), ("target", "--", "./mistyped"),
                ("target", "--known-failures=no", "--", TARGET),
                ("target", "--html=no/a", "--", TARGET),
                ("fuzz", "target", "--seconds=-1", "--", TARGET), ("replay", "no", "--", TARGET),
                ("proxy", "--duration=-1", "--", TARGET), ("lint", "no"), ("report", "no")):
            with self.subTest(words):
                self.call(command, "--json=a.json", *words, status=2)
                self.assertEqual((self.folder / "a.json").read_bytes(), before)

    def test_an_output_replaces_only_a_file_of_its_own_kind(self) -> None:
        self.call("lint", TRACE, "--json=run")
        writers: list[tuple[str | Path, ...]] = [
            *(("lint", TRACE, f"--{name}")
              for name in ("json", "junit", "html", "badge", "write-known-failures")),
            *(("summary", TRACE, f"--{name}") for name in ("json", "csv", "html", "markdown")),
            ("report", "run", "--markdown"), ("export", TRACE, "-o"), ("encode", TRACE, "-o"),
            ("target", "--filter=handshake", "--write-directory")]
        others = {"notes": b"Do not lose me\n", "page": b"<!doctype html>\n<p>Mine",
                  "script": b"#!/bin/sh\nmake\n", "settings": b'{\n "type": "module"\n}'}
        for name, content in others.items():
            self.file(name, content)

        def write(number: int, name: str, status: int) -> bytes:
            program = ("--", TARGET) if writers[number][0] == "target" else ()
            return self.call(*writers[number], name, *program, status=status).stderr

        for number in range(len(writers)):
            self.file(str(number), b"")
            write(number, str(number), 0)
            write(number, str(number), 0)
        for number in range(len(writers)):
            for name in {*others, *map(str, range(len(writers)))} - {str(number)}:
                before = (self.folder / name).read_bytes()
                self.assertIn(b"a file of another kind", write(number, name, 2))
                self.assertEqual((self.folder / name).read_bytes(), before)

    def test_a_link_and_the_permissions_stay(self) -> None:
        self.file("private.json", b"").chmod(0o600)
        (self.folder / "link").symlink_to("private.json")
        for words in (("lint", TRACE), ("target", "--filter=handshake", "--", TARGET)):
            self.call(words[0], "--json", "link", *words[1:])
            self.assertTrue((self.folder / "link").is_symlink())
            self.assertEqual((self.folder / "private.json").stat().st_mode & 0o777, 0o600)
            self.assertEqual(json.loads((self.folder / "link").read_text())["verdict"], "pass")

    def test_files_are_written_though_nobody_reads_what_is_printed(self) -> None:
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for number, words in enumerate((("lint", TRACE), ("summary", TRACE),
                                        ("host", "--filter=host-session", "--", HOST))):
            for name, shell in ((f"pipe{number}", '"$@"'), (f"closed{number}", '"$@" >&- 2>&-')):
                subprocess.run(["sh", "-c", shell, "sh", PIPECHECK, words[0], "--json", name,
                                *words[1:]], stdout=writer, stderr=writer, cwd=self.folder,
                               check=False)
                self.assertTrue(json.loads((self.folder / name).read_text()))

    def test_writes_to_a_pipe_and_to_standard_output(self) -> None:
        self.assertEqual(json.loads(self.text("lint", TRACE, "--json=/dev/stdout"))["exit_code"], 0)
        os.mkfifo(self.folder / "pipe")
        self.start(PIPECHECK, "lint", TRACE, "--json", "pipe")
        self.assertEqual(json.loads((self.folder / "pipe").read_text())["exit_code"], 0)
        with self.file("log", b"before\n").open("ab") as log:
            subprocess.run([PIPECHECK, "lint", TRACE, "--junit", "/dev/stderr"], stderr=log,
                           stdout=subprocess.DEVNULL, check=True)
        self.assertIn("before\n<?xml", (self.folder / "log").read_text())
