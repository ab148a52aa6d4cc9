"""The benchmark's archives that no study file names. To fetch one: python -m benchmarks.archives NAME PATH"""

import sys
from pathlib import Path
from typing import NamedTuple


class Archive(NamedTuple):
    file: str
    repository: str
    commit: str

    @property
    def url(self) -> str:
        return f"https://github.com/{self.repository}/archive/{self.commit}.tar.gz"


ARCHIVES = {
    "intents": Archive("intents", "jianguoz/Few-Shot-Intent-Detection", "fa9553312b1dba54b1be0aae2d30b13171f898e5"),
    "chinese": Archive("chinese-reviews", "SophonPlus/ChineseNlpCorpus", "a0b781d72158bde242c0626c9e354d2b328865ff"),
    "thai": Archive("wisesight", "PyThaiNLP/wisesight-sentiment", "c1d063649abc3a6870b5fd1aae26cd1c64bdde7b"),
    "german": Archive("germeval-2018", "uds-lsv/GermEval-2018-Data", "9877472d39523effd54cd079b4c61157ed141508"),
    "scifact": Archive("scifact", "sumithra-p-v/claimverifier", "b42f1c3444b28884ddcfadffafbfe223646c6c37"),
    "cranfield_med": Archive(
        "cranfield-med", "lailaglez/belief-network-irs", "9094e4cde738bd93ed1747dc958b5acb0e0fa684"
    ),
}


def archive_path(data_dir: str, name: str) -> Path:
    return Path(data_dir, f"benchmark/{ARCHIVES[name].file}.tar.xz")


if __name__ == "__main__":
    from domainvec.read.files.download import download

    download(ARCHIVES[sys.argv[1]].url, None, Path(sys.argv[2]), sys.argv[2])
