"""Reports and exports of real Arm NN, as Chromium shows them. ci/checks/browser runs these."""

import base64
import json
import subprocess
import tempfile
from itertools import product
from pathlib import Path

from selenium.webdriver import ActionChains, Keys

from browser import Browser, certify_armnn
from support import HOSTILE, REAL, ROOT, CommandTest, Json, json_lines, with_status
from timelines import Program, recording, steady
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
        return [rule.get_attribute("id") for rule in self.browser.visible("[data-rule]")]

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
        self.press(Keys.TAB, Keys.TAB, Keys.TAB, Keys.TAB, Keys.ENTER)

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

    def comparisons(self) -> list[Path]:
        """The matrix, and the baseline page."""
        saved = self.page.with_suffix(".json")
        self.call("lint", REAL / "armnn-20.02.target.bin", "--json", "old.json", status=1)
        self.call("report", saved, "old.json", saved, "--html", "matrix.html")
        self.call("report", saved, "--baseline", "old.json", "--html", "baseline.html", status=1)
        return [self.folder / "matrix.html", self.folder / "baseline.html"]

    def in_view(self, selector: str) -> bool:
        return bool(self.browser.script("""
            const box = document.querySelector(arguments[0]).getBoundingClientRect();
            const toolbar = document.querySelector(".toolbar").getBoundingClientRect();
            return box.height > 0 && box.top >= toolbar.bottom && box.top < innerHeight""",
                                        selector))

    def printed(self) -> str:
        """The text of its PDF, without white space."""
        pdf = base64.b64decode(self.browser.execute_cdp_cmd("Page.printToPDF", {})["data"])
        text = subprocess.check_output(["pdftotext", "-raw", "-", "-"], input=pdf).decode()
        return "".join(text.split())

    def test_every_page_fits_a_phone(self) -> None:
        self.browser.resize(390, 800)
        for page in (self.page, *self.comparisons()):
            self.browser.get(page.as_uri())
            self.browser.script("document.querySelectorAll('details').forEach(d => d.open = true)")
            width = self.browser.script("return document.documentElement.scrollWidth")
            self.assertEqual(width, 390)
            self.assertEqual(self.browser.script("""
                return [...document.querySelectorAll("mark")].filter(mark =>
                    mark.getBoundingClientRect().right >
                    mark.closest("pre").getBoundingClientRect().right).length"""), 0)
            self.assertGreater(self.browser.script("""
                return Math.min(...[...document.querySelectorAll("[data-rule] > :first-child")]
                    .map(rule => rule.clientWidth))"""), 300)

    def test_prints_the_whole_record_in_black(self) -> None:
        self.browser.one("#theme").click()
        self.press("/", "metadata.magic")
        text = self.printed()
        for rule in self.saved["rules"]:
            wanted = [rule["id"], rule.get("skip_reason", "")]
            for finding in rule["findings"][:1]:
                wanted += [finding["actual"], finding["repeat"]]
            for part in wanted:
                self.assertIn("".join(part.split()), text)
        self.assertEqual(self.shown_rules(), ["metadata.magic"])
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
        self.assertEqual(self.browser.script("""
            return [...new Set([...document.querySelectorAll("body *")]
                .map(each => getComputedStyle(each).color))]"""), ["rgb(0, 0, 0)"])

    def found(self, words: str) -> list[str]:
        self.browser.one("#filter").clear()
        self.browser.one("#filter").send_keys(words)
        return sorted(self.shown_rules())

    def test_the_filter_finds_what_a_rule_shows_and_its_status(self) -> None:
        self.assertIn("framing.split-body", self.found("SIGABRT"))
        self.assertIn("framing.split-header", self.found("hang-up-in-header"))
        self.assertEqual(self.found("failed"), with_status(self.saved, "fail"))
        self.assertEqual(self.found("known"), [])

    def test_the_filter_finds_the_words_of_the_features(self) -> None:
        features = self.saved["features"]
        failures = sorted(rule for each in features for rule in each.get("failures", []))
        self.assertIn("job.selection-echoed", failures)
        self.assertEqual(self.found("fails"), failures)
        self.assertEqual(self.found("jobs fails"), ["job.selection-echoed"])
        self.assertEqual(self.found("untested"), with_status(self.saved, "skip"))
        conforming = [each["name"] for each in features if each["status"] == "conforms"]
        self.assertEqual(self.found("conforms"), sorted(
            rule["id"] for rule in self.saved["rules"] if rule.get("feature") in conforming))

    def test_the_filter_finds_no_hidden_words(self) -> None:
        for word in ("core", "evidence", "specification", "gator", "host", "pipecheck"):
            self.assertEqual([rule for rule in self.found(word) if word not in self.browser.script(
                """const rule = document.getElementById(arguments[0]);
                   return (rule.parentNode.firstElementChild.innerText + rule.innerText)
                       .toLowerCase()""", rule)], [], word)
        self.assertEqual(self.found("terminate called"), [])
        self.found("framing.split-header")
        self.browser.one('[id="framing.split-header"] .finding > summary').click()
        self.assertEqual(self.found("terminate called"), ["framing.split-header"])

    def test_says_why_a_warning_fails_jobs(self) -> None:
        why = "A warning is enough to fail jobs"
        self.assertRegex(self.browser.one(".features").text, rf"jobs\s+fails.*\n{why}")
        self.assertEqual(self.found("enough because"), ["job.selection-echoed"])
        self.browser.get(self.comparisons()[0].as_uri())
        self.assertIn(why, self.browser.one(".by-feature").text)

    def test_every_link_stays_in_the_page(self) -> None:
        for page in (self.page, *self.comparisons()):
            self.browser.get(page.as_uri())
            links = self.browser.script(
                "return [...document.links].map(link => link.getAttribute('href'))")
            ids = self.browser.script(
                "return [...document.querySelectorAll('[id]')].map(each => '#' + each.id)")
            self.assertGreaterEqual(len(links), len(self.saved["rules"]))
            self.assertEqual(set(links) - set(ids), set())
            self.assertEqual(len(ids), len(set(ids)))

    def test_a_rule_leads_to_its_part_of_the_specification_and_back(self) -> None:
        rule = '[id="job.selection-echoed"]'
        self.assertEqual(self.browser.visible(".chapter p"), [])
        self.press("/", "job.selection-echoed")
        self.browser.one(f"{rule} .body > p > a").click()
        self.assertTrue(self.in_view("#spec-per-job-selection"))
        source = (ROOT / "docs/specification.md").read_text().split("### Per-job selection")[1]
        example = source.split("```hex\n")[1].split("```")[0]
        self.assertIn(example.strip(), self.browser.one(".chapter[open]").text)
        self.browser.back()
        self.browser.settle()
        self.assertTrue(self.in_view(rule))

    def test_a_link_survives_a_reload_after_filtering(self) -> None:
        rule = '[id="text.padding"]'
        for page in (self.page, *self.comparisons()):
            self.browser.get(page.as_uri())
            self.press("/", "text.padding")
            self.browser.one(f"{rule} .link").click()
            self.browser.refresh()
            self.browser.settle()
            self.assertTrue(self.in_view(rule), page)

    def test_focus_never_hides_under_the_filter(self) -> None:
        for page, width in product((self.page, self.comparisons()[0]), (1200, 390)):
            self.browser.resize(width, 500)
            self.browser.get(page.as_uri())
            for top in (1, 20, 40, 60, 80):  # Where the element is before the key reaches it.
                self.browser.script("""
                    const before = document.querySelectorAll(".link")[60];
                    scrollBy(0, before.getBoundingClientRect().top - arguments[0]);
                    const links = [...document.querySelectorAll("a, summary")]
                        .filter(each => each.checkVisibility());
                    links[links.indexOf(before) + 1].focus({preventScroll: true})""", top)
                self.browser.shift_tab()
                self.assertTrue(self.browser.script("""
                    const box = document.activeElement.getClientRects()[0];
                    return document.activeElement.contains(
                        document.elementFromPoint(box.left + box.width / 2, box.top + 2))"""),
                                (page, width, top))

    def test_a_button_copies_the_command(self) -> None:
        rule = next(each for each in self.saved["rules"] if each["id"] == "framing.split-header")
        self.browser.one('[id="framing.split-header"] .finding > summary').click()
        button = self.browser.visible(".repeat button")[0]
        button.send_keys(Keys.ENTER)
        self.assertEqual(button.text, "Copied")
        self.browser.one("#filter").send_keys(Keys.CONTROL, "v")
        self.assertEqual(self.browser.one("#filter").get_property("value"),
                         rule["findings"][0]["repeat"])

    def test_a_matrix_can_show_only_the_differences(self) -> None:
        saved = self.page.with_suffix(".json")
        self.call("report", saved, "--strict", "--json", "strict.json", status=1)
        self.call("report", saved, "strict.json", "--html", "matrix.html")
        self.browser.get((self.folder / "matrix.html").as_uri())
        self.browser.one("#differences").click()
        warnings = with_status(self.saved, "warn")
        self.assertEqual(sorted(self.shown_rules()), warnings)
        self.assertEqual(self.browser.one("#matches").text,
                         f"{len(warnings)} of {len(self.saved['rules'])} rules")
        self.assertEqual(self.found("job."), ["job.selection-echoed"])
        self.browser.get(f"{self.browser.current_url}#text.padding")
        self.browser.settle()
        self.assertTrue(self.in_view('[id="text.padding"]'))
        self.assertEqual(len(self.shown_rules()), len(self.saved["rules"]))

    def test_a_link_gets_past_the_filter(self) -> None:
        self.press("/", "metadata.magic")
        self.browser.one('.tally [href="#group-skip"]').click()
        self.browser.settle()
        self.assertTrue(self.in_view("#group-skip"))
        self.assertIn("it needs --adapter", self.browser.one('[id="values.delta"]').text)
        for page in (self.page, *self.comparisons()):
            self.browser.get(page.as_uri())
            link = self.browser.one('[id="text.padding"] .link').get_attribute("href")
            self.press("/", "metadata.magic")
            self.browser.get(link)
            self.assertTrue(self.in_view('[id="text.padding"]'), page)

    def test_the_filter_and_the_list_agree_and_the_first_match_is_in_view(self) -> None:
        self.browser.script("scrollTo(0, 5000)")
        self.press("/")
        self.assertEqual(self.browser.script("return scrollY"), 5000)
        self.press("timeline")
        self.assertTrue(self.in_view(f'[id="{self.shown_rules()[0]}"]'))
        filtered = self.shown_rules()
        self.browser.get("about:blank")
        self.browser.back()
        self.assertEqual(self.shown_rules() == filtered,
                         self.browser.one("#filter").get_property("value") == "timeline")

    def test_the_top_says_what_works_and_a_baseline_what_changed(self) -> None:
        self.assertRegex(self.browser.one(".features").text, r"core\s+fails.*\scounters\s+conforms")
        self.browser.get(self.comparisons()[1].as_uri())
        self.assertRegex(self.browser.one("header").text,
                         r"Since the baseline.*\nBroke:.*framing.split-header.*\nMended: ")

    def test_a_matrix_can_be_filtered(self) -> None:
        self.call("lint", REAL / "armnn-23.08.target.bin", "--json", "new.json")
        self.call("report", self.page.with_suffix(".json"), "new.json", "--html", "matrix.html")
        self.browser.get((self.folder / "matrix.html").as_uri())
        self.press("/", "framing.split-header")
        self.assertEqual([cell.text for cell in self.browser.visible("td .badge")], ["FAIL"])
        self.assertIn("SIGABRT", self.browser.visible("[data-rule] td")[0].text)

    def test_a_peers_text_stays_text(self) -> None:
        image = '<img src=x onerror="console.error(1)">'
        self.call("lint", "-", "--html", "peer.html", status=1, stdin=json_lines(
            {"type": "metadata", "info": HOSTILE + image, "version": "2.0.0"}))
        self.browser.get((self.folder / "peer.html").as_uri())
        self.assertEqual(self.browser.script("return document.images.length"), 0)
        self.assertIn(image, self.browser.one("header").text)


class SummaryPage(BrowserTest):
    def test_a_phone_shows_each_name_together_with_its_result(self) -> None:
        layers = ["MobilenetV2/expanded_conv_12/depthwise/BatchNorm/FusedBatchNormV3", "Add:0:1"]
        old = self.file("old", Program().run(layers, steady(1, 1)).trace())
        new = self.file("new", Program().run(layers, steady(300, 1)).trace())
        self.call("summary", self.file("cores", recording("four-cores")), "--html=one.html")
        self.call("summary", *[new] * 10, *[f"--baseline={old}"] * 10, "--max-slowdown=5",
                  "--html=both.html", status=1)
        self.browser.resize(390, 800)
        for page, results in (("one.html", 20), ("both.html", 3)):
            self.browser.get((self.folder / page).as_uri())
            self.assertEqual(self.browser.script("return document.documentElement.scrollWidth"),
                             390)
            rows = self.browser.script("""
                return [...document.querySelectorAll("tbody tr")].map(row => [...row.cells]
                    .filter(cell => cell.textContent)
                    .map(cell => cell.getBoundingClientRect().toJSON()))""")
            self.assertGreaterEqual(len(rows), results)
            for cells in rows:
                self.assertTrue(all(0 <= cell["left"] < cell["right"] <= 390 for cell in cells))
                self.assertLess(cells[-1]["bottom"] - cells[0]["top"], 150)
        self.assertRegex(self.browser.one("tr.part").text, r"FusedBatchNormV3[\s\S]*slower")
        self.assertEqual(len(self.browser.visible("circle.before")), 10)
        self.assertEqual(self.browser.console(), [])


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

    def test_arrows_lead_from_inferences_to_their_own_work(self) -> None:
        self.load(self.file("cores", recording("four-cores")))
        arrows = self.browser.script("""
            return model.flowEvents.map(flow => [flow.startSlice, flow.endSlice]
                .map(end => [end.category, end.args.network, end.args.inference]))""")
        self.assertGreaterEqual(len(arrows), 400)
        for source, target in arrows:
            self.assertEqual([source[0], target],
                             ["inference", ["workload_execution", *source[1:]]])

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
