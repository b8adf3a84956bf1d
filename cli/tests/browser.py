"""Headless Chromium, and real Arm NN to show in it."""

import os
import subprocess
from pathlib import Path
from typing import Any

from selenium.webdriver import Chrome, ChromeOptions
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement

from support import PIPECHECK


def run_in(folder: Path, command: str, status: int = 0) -> None:
    """The built programs are on its PATH, so that no report names this machine's folders."""
    done = subprocess.run(
        command.split(), cwd=folder, capture_output=True, check=False,
        env={**os.environ, "PATH": f"{Path(PIPECHECK).parent}:{os.environ['PATH']}"})
    if done.returncode != status:
        raise AssertionError(f"Expected exit status {status}: {done}")


def certify_armnn(folder: Path) -> None:
    """Leaves armnn.html and armnn.json there."""
    run_in(folder, "pipecheck target --html armnn.html --json armnn.json -- armnn-example", 1)


class Browser(Chrome):
    def __init__(self) -> None:
        options = ChromeOptions()
        options.arguments.extend([
            "--headless=new", "--hide-scrollbars", "--disable-dev-shm-usage", "--disable-gpu",
            "--disable-background-networking", "--disable-component-update",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"])
        if os.geteuid() == 0:
            options.arguments.append("--no-sandbox")  # Chromium needs it as root.
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        super().__init__(options=options, service=Service("/usr/bin/chromedriver"))
        self.resize(1200, 900)

    def script(self, source: str, *arguments: Any) -> Any:
        return self.execute_script(source, *arguments)  # type: ignore[no-untyped-call]

    def console(self) -> list[Any]:
        return list(self.get_log("browser"))  # type: ignore[no-untyped-call]

    def resize(self, width: int, height: int) -> None:
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def prefer(self, scheme: str) -> None:
        self.execute_cdp_cmd("Emulation.setEmulatedMedia",
                             {"features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def settle(self) -> None:
        """Waits until the page has been drawn again."""
        self.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def shift_tab(self) -> None:
        for kind in ("keyDown", "keyUp"):
            self.execute_cdp_cmd("Input.dispatchKeyEvent", {
                "type": kind, "key": "Tab", "windowsVirtualKeyCode": 9, "modifiers": 8})

    def visible(self, selector: str) -> list[WebElement]:
        return list(self.script("return [...document.querySelectorAll(arguments[0])]"
                                ".filter(element => element.checkVisibility())", selector))

    def one(self, selector: str) -> WebElement:
        return self.find_element(By.CSS_SELECTOR, selector)
