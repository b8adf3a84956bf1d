"""Follows docs/tutorial.md as a reader would, so that the page can't go stale.

In a `console` block, a line that starts with `$ ` is a command. It must exit with 0, or with the
status in its comment `# exit status N`. The lines below it must be in its output, in that order,
and `...` in them stands for any text. A `diff` block is an edit of driver.c.
"""

import os
import re
import subprocess
from pathlib import Path

from support import PIPECHECK, ROOT, CommandTest

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# A backslash continues a command on the next line.
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)


class Tutorial(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "examples").symlink_to(ROOT / "examples")
        self.here = self.folder

    def edit(self, diff: str) -> None:
        lines = diff.splitlines(keepends=True)
        before = "".join(line[1:] for line in lines if not line.startswith("+"))
        after = "".join(line[1:] for line in lines if not line.startswith("-"))
        source = self.here / "driver.c"
        self.assertEqual(source.read_text().count(before), 1, f"This edit does not fit:\n{diff}")
        source.write_text(source.read_text().replace(before, after))

    def enter(self, command: str, shown: str) -> None:
        if command.startswith("cd "):
            self.here /= command.removeprefix("cd ")
            return
        path = f"{Path(PIPECHECK).resolve().parent}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(command, shell=True, cwd=self.here, env={**os.environ, "PATH": path},
                              stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
        transcript = f"\n$ {command}\n{done.stderr}{done.stdout}"
        status = re.search(r"# exit status (\d+)$", command)
        self.assertEqual(done.returncode, int(status[1]) if status else 0, transcript)

        unread = iter(done.stdout.splitlines())
        for line in shown.splitlines():
            if line.strip() not in ("", "..."):
                pattern = ".*".join(map(re.escape, line.split("...")))
                self.assertTrue(any(re.fullmatch(pattern, printed) for printed in unread),
                                f"The page shows a line that is missing:\n{line}\n{transcript}")

    def test_it_leads_from_a_broken_target_to_a_certificate(self) -> None:
        for language, block in BLOCK.findall((ROOT / "docs/tutorial.md").read_text()):
            if language == "diff":
                self.edit(block)
                continue
            self.assertEqual(language, "console", f"This block would go untested:\n{block}")
            start, *parts = COMMAND.split(block)
            self.assertEqual(start, "", "A block must start with a command.")
            for command, shown in zip(parts[::2], parts[1::2]):
                self.enter(command, shown)

        for name in ("report.json", "report.html", "badge.svg"):
            self.assertGreater((self.here / name).stat().st_size, 0, name)
