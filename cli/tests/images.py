"""Makes docs/images from runs of real Arm NN. `ci/checks/browser --images` runs it."""

import base64
import tempfile
from pathlib import Path

from browser import Browser, certify_armnn, run_in
from support import ROOT
from trace_viewer import view_trace

IMAGES = ROOT / "docs/images"
ZOOM = """
    const [start, duration, selected] = range;
    const viewport = view.trackView.viewport;
    const transform = viewport.currentDisplayTransform.clone();
    transform.xSetWorldBounds(start - duration / 30, start + duration * 1.04,
                              viewport.modelTrackContainer.canvas.width);
    viewport.setDisplayTransformImmediately(transform);
    view.brushingStateController.changeSelectionFromTimeline(new tr.model.EventSet(selected));
"""
INFERENCES = """
    const all = model.getAllThreads().flatMap(thread => thread.sliceGroup.topLevelSlices)
        .filter(slice => slice.title === "inference");
"""
WHOLE_RUN = "const range = [0, all.at(-1).end + 40, []];"
ONE_INFERENCE = """
    const median = all.sort((a, b) => a.duration - b.duration)[all.length >> 1];
    const range = [median.start, median.duration, [median.subSlices[3]]];
"""


def picture(browser: Browser) -> str:
    browser.settle()
    return browser.get_screenshot_as_base64()


def save(browser: Browser, name: str) -> None:
    (IMAGES / name).write_bytes(base64.b64decode(picture(browser)))


def report(browser: Browser, folder: Path) -> None:
    certify_armnn(folder)
    page = folder / "armnn.html"
    page.write_text(page.read_text().replace(f"{ROOT}/", ""))  # The checkout's place is private.
    browser.get(page.as_uri())
    browser.one("#filter").send_keys("late-structure")
    browser.visible(".finding > summary")[0].click()
    browser.resize(1100, 900)
    browser.resize(1100, browser.script(
        "scrollTo(0, 0); return Math.ceil(arguments[0].getBoundingClientRect().bottom) + 16",
        browser.visible(".rule")[0]))
    save(browser, "report.png")


def timeline(browser: Browser, folder: Path) -> None:
    run_in(folder, "pipecheck record -o run -- armnn-example 25")
    run_in(folder, "pipecheck export run.target.bin -o profile.json")
    browser.resize(1100, 620)
    view_trace(browser, folder / "profile.json")
    page = '<body style="margin: 0; font: 600 14px/34px Inter; background: #1b222c; color: white">'
    for caption, choice, height in (("25 inferences, and the counters", WHOLE_RUN, 285),
                                    ("One of them, layer by layer", ONE_INFERENCE, 540)):
        browser.script(INFERENCES + choice + ZOOM)
        page += (f'<div style="padding-left: 10px">{caption}</div><div style="height: {height}px; '
                 f'background: url(data:image/png;base64,{picture(browser)})"></div>')
    (folder / "both.html").write_text(page)
    browser.get((folder / "both.html").as_uri())
    browser.resize(1100, browser.script(
        "return document.body.lastElementChild.getBoundingClientRect().bottom"))
    save(browser, "timeline.png")


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name, Browser() as chromium:
        report(chromium, Path(name))
        timeline(chromium, Path(name))
