"""The versions that a job runs on. Only its own process knows them, since conda or a cluster's node may have others."""

import platform
import re
import sys
from contextlib import suppress
from importlib import metadata
from typing import TypedDict

MODULES = {
    "scikit-learn": "sklearn",
    "python-docx": "docx",
    "pystemmer": "Stemmer",
}  # the rest are imported by their own name


class Software(TypedDict):
    platform: str
    versions: dict[str, str]
    unused: list[str]  # installed, but not imported by the job's main process


def software() -> Software:
    """Python, domainvec, what that requires, and those of its extras that this process has imported."""
    versions, unused = {"python": platform.python_version(), "domainvec": metadata.version("domainvec")}, []
    for line in metadata.requires("domainvec") or []:
        name = re.split(r"[^\w-]", line)[0]
        imported = MODULES.get(name, name.replace("-", "_")) in sys.modules
        if imported or "extra" not in line:
            with suppress(metadata.PackageNotFoundError):
                versions[name] = metadata.version(name)
                unused += [] if imported else [name]
    return {"platform": f"{platform.system()} {platform.machine()}", "versions": versions, "unused": unused}
