"""Runs a command on a pseudo-terminal, and prints the milliseconds until its input box is drawn.

It fails unless the box then takes keys.
"""

import fcntl
import os
import pty
import signal
import struct
import subprocess
import sys
import termios
import time

signal.alarm(60)
ours, theirs = pty.openpty()
fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))


def wait_for(text: str) -> None:
    seen = b""
    while text.encode() not in seen:
        seen += os.read(ours, 65536)


start = time.perf_counter()
chat = subprocess.Popen(sys.argv[1:], stdin=theirs, stdout=theirs, stderr=theirs)
os.close(theirs)
wait_for("❯")
elapsed = time.perf_counter() - start

if termios.tcgetattr(ours)[3] & termios.ECHO:
    sys.exit("The box is drawn, but the chat has not taken the keyboard.")
os.write(ours, b"xyzzy")
wait_for("xyzzy")
os.write(ours, b"\x15/exit\r")
try:
    while os.read(ours, 65536):
        pass
except OSError:
    pass  # Linux reports a closed terminal as an error.
print(elapsed * 1000)
sys.exit(chat.wait())
