"""Hold back what the jobs and the workflow print, so that it follows the progress display and does not tear it."""

import atexit
import os
import re
import shutil
import sys
import tempfile
import textwrap
from contextlib import suppress
from typing import IO

# What each running job prints on Ctrl-C.
INTERRUPTED = re.compile(rb"^(?:(?:Process .*:\n)?Traceback .*\n(?: .*\n)*)?KeyboardInterrupt\n", re.MULTILINE)


def hold_output() -> None:
    """Until this process exits. Then come the warnings and errors, each once, and then the results."""
    held: dict[int, tuple[int, IO[bytes]]] = {}
    for number in (2, 1):
        held[number] = os.dup(number), tempfile.TemporaryFile()  # noqa: SIM115
        os.dup2(held[number][1].fileno(), number)
    # Registered before the workflow's own last words, so it runs after them.
    atexit.register(_release, held)


def _wrapped(content: bytes) -> bytes:
    """A terminal would break a long line inside a word or a number."""
    wrapper = textwrap.TextWrapper(shutil.get_terminal_size().columns, break_long_words=False, break_on_hyphens=False)
    return os.fsencode("\n".join(map(wrapper.fill, os.fsdecode(content).split("\n"))))


def _release(held: dict[int, tuple[int, IO[bytes]]]) -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    for number, (real, file) in held.items():
        os.dup2(real, number)
        file.seek(0)
        content = INTERRUPTED.sub(b"", file.read())
        if number == 2 and b"Traceback" not in content:
            last_of_each = reversed(dict.fromkeys(reversed(content.splitlines())))
            content = b"".join(line + b"\n" for line in last_of_each if line.strip())
        elif number == 1 and os.isatty(1):
            content = _wrapped(content)
        with suppress(OSError), open(number, "wb", closefd=False) as stream:
            stream.write(content)
