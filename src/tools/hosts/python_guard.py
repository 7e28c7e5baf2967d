"""A guard rail for machines with no sandbox. It stops mistakes, and not code that means harm."""

from __future__ import annotations

import errno
import os
import sys
from typing import TypedDict

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
DEVICES = ["/dev", "/proc/self", "/sys/devices/system/cpu"]
LISTS = {"os.listdir", "os.scandir"}
CONNECTS = {"socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"}
# The events that change files, and how many of their first arguments are paths.
CHANGES = {
    "os.chmod": 1,
    "os.link": 2,
    "os.mkdir": 1,
    "os.remove": 1,
    "os.rename": 2,
    "os.rmdir": 1,
    "os.truncate": 1,
    "shutil.rmtree": 1,
    "sqlite3.connect": 1,
}


class Policy(TypedDict):
    net: bool
    read: list[str]
    write: list[str]
    hidden: list[str]
    fixed: list[str]


def is_inside(folder: str, path: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def install_guard(policy: Policy) -> None:
    writable = policy["write"] + [os.path.realpath(path) for path in DEVICES]
    readable = policy["read"] + writable

    def check(target: object, writes: bool) -> None:
        if not isinstance(target, (str, bytes, os.PathLike)):
            return  # A descriptor, which was checked when it was opened.
        path = os.path.realpath(os.fsdecode(target))
        allowed = writable if writes else readable
        denied = policy["hidden"] + (policy["fixed"] if writes else [])
        if any(is_inside(folder, path) for folder in allowed):
            if not any(is_inside(folder, path) for folder in denied):
                return
        code = errno.EROFS if writes else errno.EACCES
        raise OSError(code, os.strerror(code), path)

    def audit(event: str, args: tuple[object, ...]) -> None:
        if event == "open":
            check(args[0], isinstance(args[2], int) and bool(args[2] & WRITING))
        elif event in LISTS:
            check(args[0], False)
        elif event in CHANGES:
            for target in args[: CHANGES[event]]:
                check(target, True)
        elif event in CONNECTS and not policy["net"]:
            raise OSError(errno.ENETUNREACH, os.strerror(errno.ENETUNREACH))

    sys.addaudithook(audit)
