"""Python runs this first in each process that has its folder on PYTHONPATH.

Every host that the process looks up or connects to is written down, and all but loopback are stopped.
"""

import os
import sys
from pathlib import Path

LOG = Path(os.environ["XDG_STATE_HOME"], "connections")


def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto"):
        host, port, *_ = arguments[1]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host, port, *_ = *arguments, None
    else:
        return
    with LOG.open("a") as log:
        print(f"{host}:{port}", file=log)
    if host != "127.0.0.1":
        raise OSError("not the fake")


LOG.touch()
sys.addaudithook(watch)
