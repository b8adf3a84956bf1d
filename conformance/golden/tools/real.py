"""The recordings of real implementations. Their bytes are never generated."""

from pathlib import Path

from decoder import Decoder
from stream import Golden, Stream

SHORT = "timeline.directory-whole"
OLDER = [SHORT, "timeline.current-form", "metadata.table-lists-traffic"]


def real(folder: Path) -> list[Golden]:
    def read(name: str) -> Stream:
        data = (folder / f"{name}.bin").read_bytes()
        return Stream(data=data, lines=list(Decoder().packets(data)))

    return [
        Golden("armnn-20.08-gator-9.7.2",
               "Debian's Arm NN 20.08 running a small network, with gator 9.7.2's session code as "
               "its host: idle, capture, stop.",
               read("armnn-20.08-gator-9.7.2.target"), read("armnn-20.08-gator-9.7.2.host"),
               warns=[SHORT], feature="short-directory"),
        Golden("armnn-20.08-file-only",
               "Debian's Arm NN 20.08 writing its own capture file: 5 inferences of 5 layers, "
               "whose names hold markup characters.",
               read("armnn-20.08-file-only.target"), warns=[SHORT], feature="short-directory"),
        Golden("armnn-23.08",
               "Arm NN 23.08's stand-alone profiling client under a test program, with a scripted "
               "host.",
               read("armnn-23.08.target"), read("armnn-23.08.host"), warns=[SHORT],
               feature="short-directory"),
        Golden("ethosn-25.03-gator-9.7.2",
               "The profiling code of the Ethos-N driver stack 25.03, on Arm NN 23.08's client and "
               "a stand-in for its kernel driver, with gator 9.7.2's session code as its host.",
               read("ethosn-25.03-gator-9.7.2.target"), read("ethosn-25.03-gator-9.7.2.host"),
               fails=["capture.clock", "timeline.event-clock", "timeline.event-owner"],
               warns=[SHORT, "timeline.properties"], feature="short-directory"),
        Golden("armnn-20.05", "The encoders of Arm NN 20.05 (36eed465) under a test program.",
               read("armnn-20.05.target"), warns=OLDER, feature="older-forms"),
        Golden("armnn-20.02", "The encoders of Arm NN 20.02 (98d39da8) under a test program.",
               read("armnn-20.02.target"),
               fails=["directory.current-form", "metadata.empty-string-offset"], warns=OLDER,
               feature="older-forms"),
    ]
