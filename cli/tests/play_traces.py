"""A target that sends a saved trace: play_traces.py TRACE...

Each start sends the next one, round and round, and adds the first one's name to the file `starts`.
It adds the name of its parent process to the file `parents`.
"""

import os
import socket
import sys
from pathlib import Path

with open("starts", "a+") as starts:
    starts.seek(0)
    earlier = starts.read().split().count(sys.argv[1])
    print(sys.argv[1], file=starts)
with open("parents", "a") as parents:
    parents.write(Path(f"/proc/{os.getppid()}/comm").read_text())
with socket.socket(socket.AF_UNIX) as host:
    host.connect(os.environ["PIPECHECK_ENDPOINT"])
    host.sendall(Path(sys.argv[1 + earlier % (len(sys.argv) - 1)]).read_bytes())
print("the program's own output")
