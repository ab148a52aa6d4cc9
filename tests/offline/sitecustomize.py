"""On the path of every process that a test starts, so that none of them connects beyond loopback."""

import sys


def only_loopback(event, arguments):
    if event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
        if not (host.startswith("127.") or host in ("::1", "localhost")):
            raise RuntimeError(f"A test tried to reach {host}")


sys.addaudithook(only_loopback)
