"""Reports and exports of real Arm NN, as Chromium shows them. ci/browser runs these."""

import json
import tempfile
from pathlib import Path

from selenium.webdriver import ActionChains, Keys

from browser import Browser, certify_armnn
from support import HOSTILE, REAL, CommandTest, Json, json_lines
from trace_viewer import view_trace


class BrowserTest(CommandTest):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.quit)


class ReportPage(BrowserTest):
    page: Path
    saved: Json

    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        certify_armnn(Path(folder.name))
        cls.page = Path(folder.name) / "armnn.html"
        cls.saved = json.loads(cls.page.with_suffix(".json").read_text())
        super().setUpClass()

    def setUp(self) -> None:
        super().setUp()
        self.browser.resize(1200, 900)
        self.browser.prefer("light")
        self.browser.get("about:blank")
        self.browser.get(self.page.as_uri())

    def tearDown(self) -> None:
        self.assertEqual(self.browser.console(), [])

    def press(self, *keys: str) -> None:
        ActionChains(self.browser).send_keys(*keys).perform()  # type: ignore[no-untyped-call]

    def shown_rules(self) -> list[str]:
        return [rule.get_attribute("id") for rule in self.browser.visible(".rule")]

    def test_is_one_small_file(self) -> None:
        self.assertLess(self.page.stat().st_size, 2_000_000)
        self.assertEqual(self.browser.script("return performance.getEntriesByType('resource')"), [])

    def test_the_top_is_a_record_of_the_run(self) -> None:
        top = self.browser.one("header").text
        for fact in ("not conforming", self.saved["implementation"]["software_version"],
                     self.saved["suite_version"], self.saved["command"], self.saved["date"]):
            self.assertIn(fact, top)

    def test_the_record_counts_only_the_cases_that_ran(self) -> None:
        ran = [each for each in self.saved["outcomes"] if each.get("seconds")]
        self.assertLess(len(ran), len(self.saved["outcomes"]))
        self.assertIn(f"{len(ran)} cases judged", self.browser.one("header").text)

    def test_lists_every_rule_with_failures_first(self) -> None:
        status = {rule["id"]: rule["status"] for rule in self.saved["rules"]}
        shown = self.shown_rules()
        self.assertCountEqual(shown, status)
        order = [["fail", "warn", "skip", "pass"].index(status[rule]) for rule in shown]
        self.assertEqual(order, sorted(order))

    def test_the_keyboard_alone_reaches_the_marked_bytes(self) -> None:
        self.press("/", "Timeline.Directory-Whole ")
        self.assertEqual(self.shown_rules(), ["timeline.directory-whole"])
        self.assertEqual(self.browser.one("#matches").text,
                         f"1 of {len(self.saved['rules'])} rules")
        self.assertEqual(self.browser.visible("mark"), [])
        self.press(Keys.TAB, Keys.TAB, Keys.TAB, Keys.ENTER)

        finding = next(rule["findings"][0] for rule in self.saved["rules"]
                       if rule["id"] == "timeline.directory-whole")
        outcome = next(each for each in self.saved["outcomes"] if each["case"] == finding["case"])
        sent = b"".join(bytes.fromhex(chunk["hex"]) for chunk in outcome["conversation"]
                        if chunk["sender"] == "target")
        offset, length = int(finding["place"]["offset"]), int(finding["place"]["length"])
        marks = [mark.text for mark in self.browser.visible(".hex mark")]
        self.assertEqual(" ".join(marks[::2]), sent[offset:offset + length].hex(" "))
        self.assertIn("declareEvent", self.browser.visible(".at-fault .fields")[0].text)

    def test_a_crash_shows_its_cause_its_stderr_and_its_command(self) -> None:
        self.browser.one('[id="framing.split-header"] .finding > summary').click()
        finding = self.browser.one(".finding[open]").text
        self.assertRegex(finding, r"\d\.\d ms\s+target:\s+hangs up")
        self.assertEqual(self.browser.visible(".from-host .hex mark")[0].text, "00 00 03 00")
        self.assertIn("terminate called", finding)
        self.assertRegex(finding, r"pipecheck target --filter \S+ -- armnn-example")

    def test_a_link_opens_its_rule(self) -> None:
        evidence = '[id="handshake.metadata-first"] .body'
        self.assertEqual(self.browser.visible(evidence), [])
        self.browser.get(f"{self.page.as_uri()}#handshake.metadata-first")
        self.assertIn("Evidence", self.browser.visible(evidence)[0].text)

    def test_is_light_or_dark(self) -> None:
        def is_dark() -> bool:
            colour = self.browser.one("body").value_of_css_property("background-color")
            return int(colour.split("(")[1].split(",")[0]) < 128
        self.assertFalse(is_dark())
        self.browser.prefer("dark")
        self.assertTrue(is_dark())
        self.browser.one("#theme").click()
        self.assertFalse(is_dark())

    def test_fits_a_phone(self) -> None:
        self.browser.resize(390, 800)
        self.browser.script("document.querySelectorAll('details').forEach(d => d.open = true)")
        self.assertEqual(self.browser.script("return document.documentElement.scrollWidth"), 390)

    def test_a_matrix_can_be_filtered(self) -> None:
        self.call("lint", REAL / "armnn-23.08.target.bin", "--json", "new.json")
        self.call("report", self.page.with_suffix(".json"), "new.json", "--html", "matrix.html")
        self.browser.get((self.folder / "matrix.html").as_uri())
        self.press("/", "framing.split-header")
        self.assertEqual([cell.text for cell in self.browser.visible("td .badge")], ["FAIL"])
        self.assertIn("SIGABRT", self.browser.visible("td")[0].text)

    def test_a_peers_text_stays_text(self) -> None:
        image = '<img src=x onerror="console.error(1)">'
        self.call("lint", "-", "--html", "peer.html", status=1, stdin=json_lines(
            {"type": "metadata", "info": HOSTILE + image, "version": "2.0.0"}))
        self.browser.get((self.folder / "peer.html").as_uri())
        self.assertEqual(self.browser.script("return document.images.length"), 0)
        self.assertIn(image, self.browser.one("header").text)


class TraceViewer(BrowserTest):
    def load(self, trace: Path) -> None:
        self.call("export", trace, "-o", "profile.json")
        view_trace(self.browser, self.folder / "profile.json")
        self.assertEqual(self.browser.script("return model.importWarnings"), [])

    def test_workloads_nest_in_their_inferences(self) -> None:
        self.load(REAL / "armnn-20.08-file-only.target.bin")
        slices = self.browser.script("""
            return model.getAllThreads().flatMap(thread => thread.sliceGroup.topLevelSlices)
                .map(top => [top.title, top.subSlices.map(s => [s.title, s.args.backend])])""")
        layers = ["image", "block1/act", '<b>head</b> & "tail"', "=SUM(A1)", "scores"]
        inference = ["inference", [[layer, "CpuRef"] for layer in layers]]
        self.assertEqual(slices, [["network: start_of_life", []]] + [inference] * 5)

    def test_counters_are_tracks(self) -> None:
        self.load(REAL / "armnn-20.05.target.bin")
        tracks = dict(self.browser.script("""
            return model.getAllCounters().map(c => [c.name, c.series[0].samples.map(s => s.value)])
            """))
        self.assertEqual(len(tracks), 7)
        self.assertEqual(tracks["Memory_System: Bus traffic, npu0, pmu_set (bytes)"],
                         [750.5, 751, 751.5, 752, 752.5])

    def test_every_real_recording_is_read_whole(self) -> None:
        for trace in sorted(REAL.glob("*.target.bin")):
            with self.subTest(trace.name):
                self.load(trace)
                events = json.loads((self.folder / "profile.json").read_text())["traceEvents"]
                self.assertEqual(
                    self.browser.script("return [...model.getDescendantEvents()].length"),
                    sum(event["ph"] in "XbiC" for event in events))
