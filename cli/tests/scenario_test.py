"""--scenario, and pipecheck scenario."""

import hashlib
import json
import re
import shlex
from xml.etree import ElementTree

from programs import HOST, TARGET, ProgramTest, finding, tiny
from support import ROOT, Json, long_test, with_status

MANUAL = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/scenarios.md").read_text(), re.DOTALL)
STUCK = MANUAL[0]
WRONG = STUCK.replace("{min: 1}", "{max: 5}")
ONLY = ("--filter", "scenario-*")


def statuses(report: Json) -> dict[str, str]:
    return {each["case"]: each["status"] for each in report["scenarios"]}


class ScenarioTest(ProgramTest):
    def save(self, name: str, text: str) -> str:
        (self.folder / name).parent.mkdir(exist_ok=True)
        self.file(name, text.encode())
        return f"--scenario={name}"


class Running(ScenarioTest):
    def test_the_manuals_scenarios_pass(self) -> None:
        report = self.report("target", self.save("stuck.yaml", STUCK), *ONLY, "--", TARGET)
        self.assertEqual((report["exit_code"], statuses(report)), (0, {"scenario-stuck": "pass"}))
        self.assertEqual(report["scenarios"][0]["sha256"],
                         hashlib.sha256(STUCK.encode()).hexdigest())
        self.call("host", "--adapter", self.save("h.yaml", MANUAL[2]), *ONLY, "--",
                  HOST, "--adapter")
        self.refuses("h.yaml:4: This step needs an adapter", "host", "--scenario=h.yaml", "--",
                     HOST)

    def test_a_failure_has_its_line_and_can_be_repeated_and_listed(self) -> None:
        words = (self.save("a b.yaml", WRONG), *ONLY)
        report = self.report("target", *words, "--junit=r.xml", "--html=r.html",
                             "--write-known-failures=known.txt", "--", TARGET)
        found = finding(report, "scenario.a-b")
        self.assertEqual((report["exit_code"], found["context"]), (1, "a b.yaml:6"))
        self.assertEqual(self.report(*shlex.split(found["repeat"])[1:])["exit_code"], 1)
        [failure] = ElementTree.parse(self.folder / "r.xml").iter("failure")
        self.assertIn("a b.yaml:6", "".join(failure.itertext()))
        saved = self.file("r.json", json.dumps(report).encode())
        self.refuses("does not hold its expectations", "scenario", saved, "--", TARGET)
        self.assertIn("Cycles keep counting", (self.folder / "r.html").read_text())
        self.call("target", *words, "--known-failures=known.txt", "--", TARGET)
        self.save("a b.yaml", STUCK)
        self.call("target", *words, "--known-failures=known.txt", "--", TARGET, status=1)

    def test_what_was_not_tested_is_no_pass_and_says_why(self) -> None:
        unknown = self.save("s/unknown.yaml", STUCK.replace("Active", "Activ"))
        self.refuses('Did you mean "NPU/Active cycles"?', "target", unknown, *ONLY, "--", TARGET)
        self.save("s/wrong.yml", WRONG)
        self.assertRegex(self.text("target", "--scenario=s", *ONLY, "--", TARGET, status=1),
                         "scenario-unknown +untested: .*Did you mean")

    def test_a_mistake_is_refused_before_the_program_starts(self) -> None:
        self.refuses('a.yaml:7: There is no step "hangup". Did you mean "hang_up"?', "target",
                     self.save("a.yaml", STUCK.replace("hang_up", "hangup")), "--",
                     "touch", "started")
        self.assertFalse((self.folder / "started").exists())

    def test_shards_share_a_folder_and_merge(self) -> None:
        for name in "abc":
            self.save(f"s/{name}.yaml", STUCK)
        for i in "12":
            self.call("target", "--scenario=s", *ONLY, f"--shard={i}/2", f"--json={i}.json", "--",
                      TARGET)
        self.assertEqual(statuses(self.report("report", "1.json", "2.json")),
                         {f"scenario-{name}": "pass" for name in "abc"})

    def test_it_runs_against_a_service(self) -> None:
        self.start(TARGET, endpoint="./socket")
        self.call("target", "--attach", "--endpoint=./socket", self.save("a.yaml", STUCK), *ONLY)

    def test_a_command_knows_the_program_and_the_folder(self) -> None:
        def runs(command: str) -> tuple[str, ...]:
            text = f"steps:\n- acknowledge\n- run: {command}\n- expect: alive\n"
            return ("target", self.save("s/a.yaml", text), *ONLY, "--", str(TARGET))

        self.call(*runs('test -f "$PIPECHECK_SCENARIO_DIR/a.yaml"'))
        self.refuses("s/a.yaml:3", *runs("exit 3"))
        mistyped = self.save("b.yaml", "steps: [acknowledge, expect: {command: gerp a}]")
        self.refuses("status 127", "target", mistyped, *ONLY, "--", TARGET)
        killed = self.report(*runs("kill -ABRT $PIPECHECK_PID"))
        self.assertIn("SIGABRT", finding(killed, "scenario.a")["actual"])

    def test_a_last_step_after_which_writes_are_refused_does_not_pass(self) -> None:
        steps = "steps: [acknowledge, activate_timeline: {wait: read}]"
        report = self.report("target", self.save("a.yaml", steps), *ONLY,
                             "--", *tiny("target", "stops-reading"))
        self.assertEqual(with_status(report, "fail"), ["session.stays-up"])

    def test_pipechecks_own_are_shown_and_can_be_run(self) -> None:
        self.assertRegex(self.text("target", "--list"), r"period-rate .*\(scenario\)")
        shown = self.save("copy.yaml", self.text("target", "--show", "period-rate"))
        self.call("target", shown, *ONLY, "--", TARGET)
        self.refuses("not written as a scenario", "target", "--show", "crossed")

    @long_test
    def test_a_certificate_lists_them(self) -> None:
        self.call("target", self.save("a.yaml", "title: Asks\nsteps: [acknowledge, expect: alive]"),
                  "--json=a.json", "--", *tiny("target"))
        self.assertRegex(self.text("verify", "a.json"), "scenario-a +passes: Asks")
        report = json.loads((self.folder / "a.json").read_text())
        report["scenarios"][0]["title"] = "Does everything"
        self.call("verify", self.file("b.json", json.dumps(report).encode()), status=1)


class Writing(ScenarioTest):
    def test_a_failed_case_becomes_a_test(self) -> None:
        broken = ("--", *tiny("target", "dies-on-split"))
        self.call("target", "--filter=split-header", "--json=r.json", *broken, status=1)
        self.call("scenario", "r.json", "--case=split-header", "-o", "a.yaml", *broken)
        self.assertLessEqual((self.folder / "a.yaml").read_text().count("\n  - "), 2)
        report = self.report("target", "--scenario=a.yaml", *ONLY, *broken)
        self.assertEqual(with_status(report, "fail"), ["framing.split-header"])
        self.call("target", "--scenario=a.yaml", *ONLY, "--", *tiny("target"))
        self.refuses("a.yaml exists", "scenario", "r.json", "-o", "a.yaml")
        self.refuses("it is a scenario", "replay", "a.yaml", "--", TARGET)

    @long_test
    def test_a_fuzzers_finding_becomes_a_test(self) -> None:
        broken = ("--", *tiny("target", "dies-on-restart"))
        self.call("fuzz", "target", "--sessions=16", "-o", "found", *broken, status=1)
        self.call("scenario", "found/session.stays-up.jsonl", "-o", "a.yaml", *broken)
        self.call("target", "--scenario=a.yaml", *ONLY, *broken, status=1)
        self.call("target", "--scenario=a.yaml", *ONLY, "--", *tiny("target"))

    def test_a_proxys_session_gets_names_for_its_uids(self) -> None:
        self.start(HOST, "-q", endpoint="./far")
        self.call("proxy", "--host=./far", "--duration=0.5", "-o", "run", "--", TARGET)
        text = self.text("scenario", "run.jsonl")
        self.assertIn("NPU/Active cycles", text)
        self.call("target", self.save("a.yaml", text), *ONLY, "--", TARGET)
