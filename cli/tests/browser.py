"""Headless Chromium, and real Arm NN to show in it."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from selenium.webdriver import Chrome, ChromeOptions
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait

from support import PIPECHECK


def certify_armnn(folder: Path) -> None:
    """Leaves armnn.html and armnn.json there."""
    done = subprocess.run(
        ["pipecheck", "target", "--html", "armnn.html", "--json", "armnn.json", "--",
         "armnn-example"], cwd=folder, capture_output=True, check=False,
        env={**os.environ, "PATH": f"{Path(PIPECHECK).parent}:{os.environ['PATH']}"})
    if done.returncode != 1:
        raise AssertionError(f"Arm NN should be found not to conform: {done}")


class Browser(Chrome):
    def __init__(self) -> None:
        options = ChromeOptions()
        for argument in ("--headless=new", "--hide-scrollbars", "--disable-dev-shm-usage",
                         "--host-resolver-rules=MAP * ~NOTFOUND"):
            options.add_argument(argument)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")  # Chromium does not start as root without it.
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

    def visible(self, selector: str) -> list[WebElement]:
        return list(self.script("return [...document.querySelectorAll(arguments[0])]"
                                ".filter(element => element.checkVisibility())", selector))

    def one(self, selector: str) -> WebElement:
        return self.find_element(By.CSS_SELECTOR, selector)

    def view_trace(self, path: Path) -> None:
        """Loads it into Chromium's trace viewer, and leaves what that read in `window.model`."""
        self.get("chrome://tracing")
        wait = WebDriverWait(self, 120)
        view = "document.querySelector('x-profiling-view')"
        wait.until(lambda _: self.script(f"return Boolean({view}?.setActiveTrace)"))
        self.script(f"{view}.setActiveTrace({json.dumps(path.name)}, arguments[0])",
                    path.read_text())
        wait.until(lambda _: self.script(
            "return Boolean(window.model = document.querySelector('tr-ui-timeline-view').model)"))
