"""Where a study's sources lie on disk, their digests, and what has to be fetched first."""

import glob
import hashlib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict
from urllib.parse import urlsplit

from domainvec.errors import InputError, without_login
from domainvec.settings import ROLES, Source, Study
from domainvec.stored import sha256

DOWNLOADS = Path("downloads")
KEYS = (*ROLES, "general_vectors", "domain_vectors", "task", "queries", "judgements")


def is_glob(path: str) -> bool:
    return glob.has_magic(path) and not Path(path).exists()


def is_list(url: str | None) -> bool:
    """Whether a URL names a list of checksums, which stands for a folder of the files that it lists."""
    return urlsplit(url or "").path.endswith("/SHA256SUMS")


def paths(path: str) -> Iterator[Path]:
    """The files that a file, folder or glob stands for, in a fixed order."""
    matches = sorted(map(Path, glob.glob(path, recursive=True))) if is_glob(path) else [Path(path)]  # noqa: PTH207
    seen: set[Path] = set()
    for match in matches:
        yield from _below(match, seen)


def has_files(path: str | Path) -> bool:
    try:
        return bool(path) and any(paths(str(Path(path).expanduser())))
    except (OSError, RuntimeError, ValueError):  # a text, which cannot be a file's name
        return False


def source_at(path: str | Path) -> Source:
    """Make a source of a path that a caller gives in place of texts."""
    if not has_files(path):
        raise InputError(f"There are no files at {str(path)!r:.80}. Give a file, a folder or a list of texts.")
    return Source(path=str(Path(path).expanduser()))


def _below(path: Path, seen: set[Path]) -> Iterator[Path]:
    # `**` names a file and its folder alike, and a link may lead back to its own folder.
    folder = path.is_dir()
    identity = path.resolve() if folder else path
    if identity not in seen:
        seen.add(identity)
        if folder:
            for child in sorted(path.iterdir()):
                yield from _below(child, seen)
        elif path.is_file():
            yield path


def is_hidden(name: str) -> bool:
    parts = [part for part in Path(name).parts if part != ".."]
    return any(part.startswith((".", "~$")) or part in ("__MACOSX", "Thumbs.db") for part in parts)


def hidden_in(source: Path, path: Path) -> bool:
    """Whether one of a source's `paths` is a hidden stray. What the source itself names never is."""
    return path != source and is_hidden(str(path.relative_to(source)) if source.is_dir() else path.name)


def visible_files(source: str) -> list[Path]:
    return [path for path in paths(source) if not hidden_in(Path(source), path)]


@dataclass(frozen=True)
class Inputs:
    """A study's sources by key, each with the path to read it from."""

    sources: dict[str, list[Source]]
    downloads: dict[str, Source]  # the sources that are not at hand yet, by path
    crawls: dict[str, str]  # the list of sites, by the path of the crawl's result
    to_supply: list[str]  # the lists of sites that the user has yet to write
    imported: bool = False  # whether another workflow imports ours; its rules may then make the sources

    def files(self, key: str) -> list[str]:
        """A key's single files, and its folders that a rule may make, for a rule to declare as its input."""
        return [
            path
            for source in self.sources[key]
            if not is_glob(path := str(source.path)) and "{" not in path  # Snakemake takes { for a wildcard
            if self.imported or is_list(source.url) or not Path(path).is_dir()
        ]

    def watched(self, key: str) -> list[str]:
        """List a key's paths, except crawls. They get a digest, which sees into folders and notices an older copy."""
        own = [str(source.path) for source in self.sources[key] if source.path not in self.crawls]
        own += [source.labels for source in self.sources[key] if source.labels]
        return own + [array for source in self.sources[key] for array in _arrays(source)]

    def request(self) -> str:
        """What the user must supply before the study can run."""
        return f"You must supply {' and '.join(self.to_supply)}: the sites to crawl, with one address on each line."

    def dump(self, key: str) -> list[dict[str, str]]:
        """Give the sources as the reader needs them. The url is left out, so that changing it reruns nothing."""
        return [source.model_dump(exclude_defaults=True, exclude={"url"}) for source in self.sources[key]]


def locate(study: Study, crawl_folder: Path, generated: Collection[str] = (), imported: bool = False) -> Inputs:
    """Find every source, or refuse the study. `generated` lists the paths that a rule of ours writes."""
    found = Inputs({key: [] for key in KEYS}, {}, {}, [], imported)

    def refuse_unless_made(path: str, refusal: str) -> None:
        # The plan needs the width of pretrained vectors, and no rule's output is a glob or has braces.
        if not imported or key.endswith("_vectors") or is_glob(path) or "{" in path:
            raise InputError(refusal)

    for key in KEYS:
        given = getattr(study, key) or []
        for source in given if isinstance(given, list) else [given]:
            if source.sites:
                sites = in_data_dir(study.data_dir, source.sites)
                if Path(sites).is_dir():
                    raise InputError(f"In the study, {key}.sites names {sites}, which is not a file.")
                if not (imported or Path(sites).exists() or sites in found.to_supply):
                    found.to_supply.append(sites)
                if "{" in sites:
                    raise InputError(
                        f"In the study, {key}.sites names {sites}, whose braces Snakemake misreads. Rename it."
                    )
                path = str(crawl_folder / f"{short_hash(source.sites)}.jsonl")
                found.crawls[path] = sites
                found.sources[key].append(Source(path=path))
                continue
            path = in_data_dir(study.data_dir, source.path) if source.path else _in_cache(str(source.url))
            if path not in generated and not any(paths(path)):
                if not source.url:
                    fault = "holds no files" if Path(path).is_dir() or is_glob(path) else "does not exist"
                    refuse_unless_made(path, f"In the study, {key} names {path}, which {fault}.")
                elif is_glob(path) or Path(path).is_dir() or "{" in path:  # no rule's output can be any of these
                    path = _in_cache(source.url)
                if source.url and not any(paths(path)):
                    found.downloads[path] = source
            labels = source.labels and in_data_dir(study.data_dir, source.labels)
            if not (labels and any(paths(labels))):  # then it is a pattern for members of the path
                labels = source.labels
            found.sources[key].append(source.model_copy(update={"path": path, "labels": labels}))
    return found


def _arrays(source: Source) -> list[str]:
    """gensim keeps the numbers of a large .kv file beside it, in NAME.kv.vectors.npy."""
    path = Path(str(source.path))
    if source.format != "kv" and path.suffix.lower() != ".kv":
        return []
    path = path.resolve() if path.is_symlink() else path
    return sorted(map(str, path.parent.glob(f"{glob.escape(path.name)}.*.npy")))


def in_data_dir(data_dir: str, path: str) -> str:
    return str(Path(data_dir).expanduser() / Path(path).expanduser())


def _in_cache(url: str) -> str:
    name = re.sub(r"[^\w.-]", "_", Path(urlsplit(url).path).name) or "index.html"
    # The name reaches the results, where a hash of the password would confirm a guess at it.
    return str(DOWNLOADS / f"{short_hash(without_login(url))}-{name}")


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


class SourceCard(TypedDict):
    name: str
    files: int
    bytes: int
    sha256: str


def describe(source: Source) -> SourceCard:
    """A source's name, size and digest, checked against its `sha256`.

    The digest of several files is the digest of their digests, one per line.
    """
    try:
        files = list(paths(str(source.path)))
        digests = [sha256(path) for path in files]
    except PermissionError as error:
        raise InputError(f"{error.filename} may not be read. Check its permissions.") from None
    digest = digests[0] if len(digests) == 1 else hashlib.sha256("\n".join(digests).encode()).hexdigest()
    if source.sha256 and digest != source.sha256.lower():
        raise InputError(
            f"{source.path} has the sha256 {digest}, not {source.sha256}. Replace the file, or correct the study."
        )
    size = sum(path.stat().st_size for path in files)
    return {"name": Path(str(source.path)).name, "files": len(files), "bytes": size, "sha256": digest}
