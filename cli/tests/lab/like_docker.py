"""Runs a command with unshare() refused, as Docker's default seccomp profile has it."""

import errno
import os
import sys

import seccomp  # type: ignore

if __name__ == "__main__":
    calls = seccomp.SyscallFilter(seccomp.ALLOW)
    calls.add_rule(seccomp.ERRNO(errno.EPERM), "unshare")
    calls.load()
    os.execvp(sys.argv[1], sys.argv[1:])
