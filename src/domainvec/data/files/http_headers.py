"""What downloads and crawls owe to a server: a name with a contact, and patience."""

import time
from email.utils import mktime_tz, parsedate_tz
from importlib.metadata import version

AGENT = "domainvec"
MAX_WAIT_SECONDS = 600  # a server that asks for more patience is left for a later run


def user_agent(purpose: str, contact: str | None) -> str:
    return f"{AGENT}/{version('domainvec')} ({purpose}{f'; {contact}' if contact else ''})"


def retry_after(header: str) -> float:
    """The seconds that a Retry-After header asks for, or 0."""
    if header.strip().isdecimal():
        return float(header)
    return max(mktime_tz(date) - time.time(), 0) if (date := parsedate_tz(header)) else 0
