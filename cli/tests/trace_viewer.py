"""Catapult, the importer and viewer behind chrome://tracing.

Debian builds Chromium without it, but ships a copy with the sources of Go.
"""

import shutil
import tempfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from selenium.webdriver.support.wait import WebDriverWait

from browser import Browser

CATAPULT = Path("/usr/share/go-1.19/src/cmd/trace/static")
PAGE = """<!doctype html>
<script src="webcomponents.min.js"></script>
<script>addEventListener("WebComponentsReady", () => { window.ready = true; })</script>
<link rel="import" href="trace_viewer_full.html">
<style>#polyfill-warning, tr-ui-b-mouse-mode-selector { display: none !important; }</style>
<body style="margin: 0; font: 12px Inter, sans-serif">
"""
SHOW = """
    const [title, text] = arguments;
    window.model = new tr.Model();
    new tr.importer.Import(model).importTraces([text]);
    tr.ui.b.constants.HEADING_WIDTH = 330;
    window.view = document.createElement("tr-ui-timeline-view");
    const tracks = Object.assign(document.createElement("track-view-container"),
                                 {id: "track_view_container"});
    Polymer.dom(view).appendChild(tracks);
    view.style.height = "100vh";
    Polymer.dom(document.body).appendChild(view);
    Object.assign(view, {globalMode: true, model, viewTitle: title});
"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def view_trace(browser: Browser, path: Path) -> None:
    """Shows the file, and leaves what was read in the page's `model`, and the viewer in `view`."""
    load_viewer(browser)
    browser.script(SHOW, path.name, path.read_text())
    WebDriverWait(browser, 60).until(lambda _: browser.script("return Boolean(view.trackView)"))


def load_viewer(browser: Browser) -> None:
    # It fetches its own parts, which a file: page may not do.
    with tempfile.TemporaryDirectory() as folder, ThreadingHTTPServer(
            ("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        shutil.copytree(CATAPULT, folder, dirs_exist_ok=True)
        Path(folder, "index.html").write_text(PAGE)
        Thread(target=server.serve_forever).start()
        try:
            browser.get(f"http://127.0.0.1:{server.server_port}/")
            WebDriverWait(browser, 60).until(lambda _: browser.script("return window.ready"))
        finally:
            server.shutdown()
