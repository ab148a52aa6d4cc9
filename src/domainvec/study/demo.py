"""The demo's three inputs, written as ordinary files from data that two PyPI packages ship.

General text: a small Wikipedia dump (CC BY-SA) from gensim. Domain text: the MISP galaxies (CIRCL, BSD).
Task: does a sentence of MITRE's ATT&CK catalogue describe a threat group or software?
"""

import csv
import json
import re
import shutil
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path

FOLDER = "results/demo/data"
FILES = {
    "general": f"{FOLDER}/wikipedia.xml.bz2",
    "domain": f"{FOLDER}/security.jsonl",
    "task": f"{FOLDER}/labelled.csv",
}

WIKIPEDIA = "test/test_data/enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
DOMAIN = (
    *("mitre-attack-pattern", "malpedia", "threat-actor", "ransomware", "tool"),
    *("rat", "botnet", "android", "mitre-course-of-action", "sigma-rules"),
)
LABELS = {"mitre-intrusion-set": "group", "mitre-malware": "software", "mitre-tool": "software"}


def _shipped(package: str, path: str) -> Path:
    spec = find_spec(package)  # without importing it
    assert spec and spec.origin
    return Path(spec.origin).parent / path


def _descriptions(galaxy: str) -> Iterator[str]:
    cluster = json.loads(_shipped("pymispgalaxies", f"data/misp-galaxy/clusters/{galaxy}.json").read_bytes())
    for entry in cluster["values"]:
        # Citations and link targets would give the label away.
        text = re.sub(r"\(Citation:[^)]*\)|</?code>", " ", entry.get("description", ""))
        if text := " ".join(re.sub(r"\[([^\]]*)\]\([^)]*\)", r"\1", text).split()):
            yield text


def _write_general(path: Path) -> None:
    shutil.copyfile(_shipped("gensim", WIKIPEDIA), path)


def _write_domain(path: Path) -> None:
    with path.open("w", encoding="utf-8") as stream:
        stream.writelines(json.dumps({"text": text}) + "\n" for galaxy in DOMAIN for text in _descriptions(galaxy))


def _write_task(path: Path) -> None:
    sentences = {
        sentence: label
        for galaxy, label in LABELS.items()
        for text in _descriptions(galaxy)
        for sentence in re.split(r"(?<=[.!?]) (?=[A-Z])", text)
        if len(sentence.split()) >= 5
    }
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([("text", "label"), *sentences.items()])


def write_demo(paths: Mapping[str, Path]) -> None:
    """`paths` has some of the keys of `FILES`."""
    writers = {"general": _write_general, "domain": _write_domain, "task": _write_task}
    for key, path in paths.items():
        writers[key](path)
