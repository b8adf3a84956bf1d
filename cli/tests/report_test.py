"""pipecheck report, and --html as far as that shows without a browser."""

import json
from html.parser import HTMLParser
from pathlib import Path

from support import GOLDEN, HOSTILE, PIPECHECK, REAL, CommandTest, json_lines

DECODER = ("--filter", "valid-*", "--timeout-scale", "6", "--", PIPECHECK, "dump", "--format",
           "jsonl", "-")


class Page(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.tags: list[str] = []
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append(tag)

    def handle_data(self, data: str) -> None:
        self.text += data


class Report(CommandTest):
    def linted(self, trace: Path) -> Path:
        self.call("lint", trace, "--json", f"{trace.stem}.json", status=None)
        return self.folder / f"{trace.stem}.json"

    def test_a_saved_report_renders_as_it_first_did(self) -> None:
        def formats(stem: str) -> list[str]:
            return [f"--{kind}={stem}.{kind}" for kind in ("json", "junit", "html")]
        first = self.text("lint", REAL / "armnn-20.02.target.bin", *formats("a"), status=1)
        self.assertEqual(self.text("report", "a.json", *formats("b"), status=1), first)
        for kind in ("json", "junit", "html"):
            self.assertEqual((self.folder / f"a.{kind}").read_text(),
                             (self.folder / f"b.{kind}").read_text())

    def test_a_saved_report_can_be_judged_more_strictly(self) -> None:
        saved = self.linted(REAL / "armnn-23.08.target.bin")
        self.call("report", self.file("edited.json", b"\xef\xbb\xbf" + saved.read_bytes()))
        self.call("report", saved, "--strict", status=1)

    def test_shards_add_up_to_the_whole_run(self) -> None:
        for i in "123":
            self.call("decoder", "--shard", f"{i}/3", "--json", f"{i}.json", *DECODER)
        merged = self.report("report", "3.json", "1.json", "2.json")
        whole = self.report("decoder", *DECODER)
        self.assertEqual(merged["rules"], whole["rules"])
        self.assertEqual(*[[each["case"] for each in run["outcomes"]] for run in (merged, whole)])
        self.assertNotIn("shard", merged)

        self.refuses("is missing shard 2/3", "report", "1.json", "3.json")
        self.refuses("given twice", "report", "1.json", "1.json", "2.json", "3.json")
        self.call("decoder", "--shard", "2/3", "--strict", "--json", "2.json", *DECODER)
        self.refuses("differ in --strict", "report", "1.json", "2.json", "3.json")

    def test_sets_runs_side_by_side(self) -> None:
        runs = [self.linted(REAL / f"armnn-{name}.bin")
                for name in ("20.02.target", "20.05.target", "23.08.host")]
        table = self.text("report", *runs, "--name", "Old")
        self.assertIn('| Rule | Level | Old | ArmNN "Armnn .0..0" |', table)
        self.assertIn("| directory.current-form | MUST | **fail** | pass | |", table)
        self.assertIn("| host.known-commands | SHOULD | | | pass |", table)
        self.refuses("hold one run", "report", *runs, "--junit", "all.xml")

    def test_says_what_broke_and_what_was_mended(self) -> None:
        old, new = [self.linted(REAL / f"armnn-{v}.target.bin") for v in ("20.02", "20.05")]
        self.assertRegex(self.text("report", new, "--baseline", old),
                         r"^Mended:\n(  .*\n)*  directory.current-form \(MUST\): fail -> pass")
        self.assertRegex(self.text("report", old, "--baseline", new, status=1), "^Broke:\n")
        self.assertIn("No rule broke", self.text("report", old, "--baseline", old))
        bare = self.linted(GOLDEN / "valid/any-order.target.bin")
        text = self.text("report", bare, "--baseline", new, "--markdown", "-")
        self.assertRegex(text, r"No longer tested\*\* \|\n(\| [a-z].*\n)*\| timeline.current-form")
        self.assertNotIn("Mended", text.split("timeline.current-form")[1])

    def test_what_is_no_report_is_named(self) -> None:
        self.refuses("a.json: not JSON", "report", self.file("a.json", b"<html>"))
        self.refuses("no pipecheck report", "report", self.file("a.json", b"{}"))

    def test_a_peers_text_stays_text(self) -> None:
        trace = self.file("t.jsonl", json_lines(
            {"type": "metadata", "info": HOSTILE + "{{date}} www.a.b @me", "magic": 1}))
        saved = json.loads(self.linted(trace).read_text())
        saved["outcomes"][0].update(stderr=HOSTILE, repeat=HOSTILE, notes=[HOSTILE])
        saved["outcomes"][0].update(implementation={
            key: HOSTILE + "{{date}} www.a.b @me"
            for key in ("info", "hardware_version", "software_version", "process_name")})
        saved["rules"][0].update(id=HOSTILE, text=HOSTILE, evidence=HOSTILE)
        path = self.file("hostile.json", json.dumps(saved).encode())
        for paths, status in (([path], 1), ([path, path], 0)):
            html = self.text("report", *paths, "--html", "-", status=status)
            self.assertEqual(Page(html).tags.count("script"), 1)
            self.assertEqual(html.count("</script>"), 1)
            self.assertIn('=1+1,"</script>]]>|\\x1b[2J\\n\\xff{{date}}', Page(html).text)
            self.assertNotIn("\x1b", html)
        self.assertIn(r'"\</script>]]>\|\\x1b\[2J\\n\\xff{{date}} www&#8288;.a.b @&#8288;me',
                      self.text("report", path, path))

    def test_every_invalid_trace_has_its_bytes_marked(self) -> None:
        for golden in json.loads((GOLDEN / "index.json").read_text())["traces"]:
            if golden["kind"] == "invalid":
                with self.subTest(golden["id"]):
                    first, *host = [GOLDEN / file["bytes"] for file in golden["files"]]
                    done = self.call("lint", first, *[f"--host={path}" for path in host],
                                     "--html", "-", status=None)
                    self.assertIn("mark", Page(done.stdout.decode()).tags)
