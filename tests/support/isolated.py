"""Run a command where no packet can leave, and note each host that it looks up.

An audit hook sees only Python's own sockets. This sees those of compiled libraries and of Node too.
"""

import json
import os
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest

UNSHARE = ["unshare", "--map-root-user", "--net", "--mount"]
SETTINGS = {"resolv.conf": "nameserver 127.0.0.1\n", "nsswitch.conf": "hosts: dns\n"}
# A name service of the machine would answer over its socket in /run, which a network namespace does not hide.
SET_UP = """
ip link set lo up
mount --bind resolv.conf /etc/resolv.conf
mount --bind nsswitch.conf /etc/nsswitch.conf
[ ! -d /run/nscd ] || mount -t tmpfs none /run/nscd
exec "$@"
"""
HEADER = 12  # bytes of a DNS message
NO_SUCH_HOST = b"\x81\x83"


def looked_up(command, home):
    """The hosts that a command looks up. It runs in `home`, and gets none of our variables, such as CI or a proxy."""
    home.mkdir(exist_ok=True)
    for name, content in SETTINGS.items():
        (home / name).write_text(content)
    environment = {"PATH": f"{os.environ['PATH']}:/usr/sbin:/sbin", "HOME": str(home), "OMP_NUM_THREADS": "1"}

    def inside(*arguments):
        whole = [*UNSHARE, "sh", "-ec", SET_UP, "sh", *arguments]
        return subprocess.run(whole, cwd=home, env=environment, capture_output=True, text=True)

    if sys.platform != "linux":
        pytest.skip("Only Linux has network namespaces")
    if (trial := inside("true")).returncode:
        pytest.skip(f"A network namespace cannot be set up here: {trial.stderr.strip()}")
    done = inside(sys.executable, "-P", __file__, *command)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def _host(query):
    parts, at = [], HEADER
    while length := query[at]:
        parts.append(query[at + 1 : at + 1 + length].decode())
        at += 1 + length
    return ".".join(parts)


def _resolve(server, hosts):
    while True:
        query, client = server.recvfrom(512)
        hosts.add(_host(query))
        server.sendto(query[:2] + NO_SUCH_HOST + query[4:], client)


if __name__ == "__main__":
    assert Path("/etc/resolv.conf").read_text() == SETTINGS["resolv.conf"]
    server, hosts = socket.socket(type=socket.SOCK_DGRAM), set()
    server.bind(("127.0.0.1", 53))
    threading.Thread(target=_resolve, args=(server, hosts), daemon=True).start()
    subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
    print(json.dumps(sorted(hosts)))
