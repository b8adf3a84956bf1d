"""Checks that includes run one way. docs/architecture.md draws the layers."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

# A folder may include itself and the folders before it. The longest match names a file's folder.
LAYERS = """
    reference/wire reference/dice reference/timeline reference/transport reference/trace
    reference/target reference/host reference/target_c reference/adapter reference
    mocks reports/verdict process/subject reports reports/html process
    recording/profile recording/export recording/summary recording/compare
    recording/summary/formats recording
    conformance/rules conformance/monitor conformance/golden conformance/walk conformance/model
    conformance/blame conformance/ledger conformance/generator conformance/player
    conformance/scenario conformance/cases
    conformance/gtest conformance/replay conformance/directory conformance/runner conformance/proxy
    conformance/decoder conformance/verify conformance/mutants
    fuzz/kit fuzz cli
""".split()
# These are linked into other people's drivers, so they may include only one another.
IN_DRIVERS = {"reference/wire", "reference/transport", "reference/target", "reference/target_c"}
LIBRARIES = ("fmt/", "nlohmann/", "CLI/", "pugixml", "utf8", "kainjow/", "gtest/", "gmock/",
             "yaml-cpp/", "simdjson", "tsl/")

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')
TEST = re.compile(r"_test\.cc?$|/test_support\.h$|/testing/|/guests/")


def layer_of(path: str) -> str:
    return max((each for each in LAYERS if PurePosixPath(path).is_relative_to(each)),
               key=len, default="")


def complaint(path: str, name: str, header: str | None) -> str:
    """`header` is the file of ours that `name` stands for, if there is one."""
    own = layer_of(path)
    if header and "/include/" not in header:
        if "/include/" in path:
            return "an installed header may include only installed headers"
        if path.startswith("examples/"):
            return "an example may include only installed headers"
    if TEST.search(path) or path.startswith("examples/"):
        return ""
    if not own:
        return "this folder is not among the LAYERS of ci/checks/includes.py"
    if own in IN_DRIVERS and (name.startswith(LIBRARIES)
                              or header and layer_of(header) not in IN_DRIVERS):
        return f"{own} goes into drivers, and may need only the standard library"
    if header and layer_of(header) not in LAYERS[:LAYERS.index(own) + 1]:
        return f"{own} lies below {layer_of(header) or header}, so it may not include from there"
    if (header and header.startswith("recording/") and own.startswith("conformance/")
            and own != "conformance/proxy"):
        return "of conformance/, only the proxy may use the recording's files"
    return ""


def complaints(sources: dict[str, str]) -> Iterator[str]:
    ours = {path: path for path in sources}
    ours |= {path.split("/include/")[1]: path for path in sources if "/include/" in path}
    for path, text in sources.items():
        for number, line in enumerate(text.splitlines(), 1):
            found = INCLUDE.match(line)
            if found and (why := complaint(path, found[1], ours.get(found[1]))):
                yield f"{path}:{number}: includes {found[1]}, but {why}"


if __name__ == "__main__":
    sys.exit("\n".join(complaints({path: Path(path).read_text() for path in sys.argv[1:]})) or 0)
