#!/usr/bin/env python3
"""Writes the golden traces and their index. With --check, only says which files differ."""

import argparse
import hashlib
import json
import sys
from pathlib import Path

from invalid import invalid
from packets import Json
from real import real
from valid import unusual, valid

FOLDER = Path(__file__).resolve().parent.parent
KINDS = ("valid", "unusual", "real", "invalid")


def files() -> dict[str, bytes]:
    contents = {}
    index = []
    for kind, goldens in zip(KINDS, (valid(), unusual(), real(FOLDER / "real"), invalid())):
        for golden in goldens:
            entry: Json = {
                "id": f"{kind}-{golden.name.replace('.', '-')}",
                "kind": kind,
                "summary": golden.summary,
                "origin": ("Recorded on x86-64." if kind == "real" else
                           "Generated from the specification by tools/generate.py."),
                "fails": sorted(golden.fails),
                "warns": sorted(golden.warns),
                **({"decoder_rule": f"decoder.{golden.feature}"} if golden.feature else {}),
                "files": [],
            }
            for sender, stream in (("target", golden.target), ("host", golden.host)):
                if stream is None:
                    continue
                stem = f"{kind}/{golden.name}.{sender}"
                contents[f"{stem}.bin"] = stream.data
                contents[f"{stem}.jsonl"] = "".join(
                    json.dumps(line, separators=(",", ":")) + "\n" for line in stream.lines
                ).encode()
                entry["files"].append({"sender": sender, "bytes": f"{stem}.bin",
                                       "decoding": f"{stem}.jsonl",
                                       "sha256": hashlib.sha256(stream.data).hexdigest()})
            index.append(entry)
    document = {"format_version": 1, "traces": index}
    return {**contents, "index.json": json.dumps(document, indent=1).encode() + b"\n"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    wanted = {FOLDER / name: data for name, data in files().items()}
    differing = [path for path, data in wanted.items()
                 if not path.exists() or path.read_bytes() != data]
    strays = [path for kind in KINDS for path in FOLDER.glob(f"{kind}/*") if path not in wanted]
    for path in strays:
        print(f"{path} is no golden file")
    for path in differing:
        print(f"{path} differs" if check else f"Writing {path}")
        if not check:
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(wanted[path])
    return 1 if strays or (check and differing) else 0


if __name__ == "__main__":
    sys.exit(main())
