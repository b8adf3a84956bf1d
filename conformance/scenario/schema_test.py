"""The schema takes the scenarios that pipecheck takes, and refuses a wrong word."""

import json
import re
import unittest
from pathlib import Path

import jsonschema  # type: ignore[import]
import yaml  # type: ignore[import]

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
SCHEMA = json.loads((HERE / "scenario.schema.json").read_text())


class Schema(unittest.TestCase):
    def test_it_takes_our_scenarios(self) -> None:
        texts = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/scenarios.md").read_text(), re.S)
        for folder in (HERE / "built_in", ROOT / "examples/c", ROOT / "fuzz/inputs/scenario"):
            texts += [path.read_text() for path in folder.glob("*.yaml")]
        self.assertGreater(len(texts), 10)
        for text in texts:
            with self.subTest(text):
                jsonschema.validate(yaml.safe_load(text), SCHEMA)

    def test_it_refuses_a_wrong_word(self) -> None:
        for step in ("selct: all", "select: {counters: all, peroid: 1ms}", "serve", "pause: 10"):
            with self.subTest(step), self.assertRaises(jsonschema.ValidationError):
                jsonschema.validate(yaml.safe_load(f"steps:\n- {step}"), SCHEMA)


if __name__ == "__main__":
    unittest.main()
