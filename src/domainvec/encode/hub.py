"""Fetch a base model from Hugging Face: weights as safetensors, and settings as text. Never a pickle or code."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import TypedDict

from domainvec.errors import InputError
from domainvec.serve.transformer import MODULES
from domainvec.stored import FileFormat

ORIGIN_FILE = "origin.json"
TOKENISER = "tokenizer.json"
WEIGHTS = "model.safetensors"
SHARDS = "model.safetensors.index.json"
_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
# The whole model, which `encoder` runs, needs only a few small files more than its table.
_WANTED = re.compile(r"(\d+_\w+/)?([\w.-]+\.json|chat_template\.jinja|model(-\d+-of-\d+)?\.safetensors)")
_TABLE_FILES = [f"{home}{name}" for home in ("", "0_*/") for name in (TOKENISER, "model*.safetensors")]


class Origin(TypedDict):
    name: str
    revision: str | None  # the commit; a folder has none


ORIGIN = FileFormat[Origin]()


def origin(folder: Path) -> Origin:
    """Of a study's download, of a snapshot in Hugging Face's cache, or else the folder's name."""
    if (folder / ORIGIN_FILE).is_file():
        return ORIGIN.read(folder / ORIGIN_FILE)
    folder = folder.resolve()
    if folder.parent.name == "snapshots":
        return {"name": folder.parents[1].name.removeprefix("models--").replace("--", "/"), "revision": folder.name}
    return {"name": folder.name, "revision": None}


class Unreachable(InputError):
    """Hugging Face gives no answer about the model, so the cache may stand in."""


def is_hub_name(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


@contextmanager
def _plain_faults(name: str, revision: str | None) -> Iterator[None]:
    from huggingface_hub import errors

    way_out = "or give base_model a folder that holds the model."
    try:
        yield
    except errors.GatedRepoError:
        raise InputError(
            f"The model {name} is gated. Accept its terms at https://huggingface.co/{name} and set HF_TOKEN, {way_out}"
        ) from None
    except (errors.HfHubHTTPError, errors.HFValidationError) as error:
        status = getattr(getattr(error, "response", None), "status_code", 404)
        if status >= 500 or status == 429:
            raise Unreachable(f"Hugging Face answers HTTP {status} for {name}. Try again later, {way_out}") from None
        at = f' at the revision "{revision}"' if revision else ""
        raise InputError(
            f'There is no folder "{name}", and Hugging Face has no such model{at} that you may read. Correct the name, '
            f"set HF_TOKEN for a private model, {way_out}"
        ) from None
    except Exception as error:
        offline = errors.OfflineModeIsEnabled, errors.LocalEntryNotFoundError, ConnectionError
        if not (isinstance(error, offline) or type(error).__module__.startswith(("httpx", "requests"))):
            raise
        raise Unreachable(
            f"Hugging Face cannot be reached for {name}. Run fetch where there is a network, {way_out}"
        ) from None


def _files(name: str, revision: str | None) -> tuple[list[str], PurePosixPath]:
    """The files worth having, and the folder of the table: the top one, or the first stage's."""
    from huggingface_hub import HfApi

    listed = HfApi().model_info(name, revision=revision).siblings or []
    files = [file.rfilename for file in listed if _WANTED.fullmatch(file.rfilename)]
    for home in map(PurePosixPath, ["", *(file.partition("/")[0] for file in files if file.startswith("0_"))]):
        if str(home / TOKENISER) in files and {str(home / WEIGHTS), str(home / SHARDS)} & set(files):
            return files, home
    raise InputError(
        f"The model {name} lacks {TOKENISER} or {WEIGHTS}, so it has no token table to read. Pickles are not read. "
        "Choose another base_model."
    )


def _in_cache(name: str, revision: str | None, files: list[str]) -> Path:
    """Raises if the cache has no copy, or knows that its copy lacks one of these files."""
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(name, revision=revision, allow_patterns=files, local_files_only=True))


def _listed_in_cache(name: str, revision: str | None) -> list[str]:
    """The files worth having, if the cache has a list of the model's. Programs that fetch file by file leave none."""
    from huggingface_hub import errors, get_cached_repo_tree

    with suppress(errors.CachedRepoTreeNotFoundError, errors.HFValidationError):
        return [file.path for file in get_cached_repo_tree(name, revision=revision) if _WANTED.fullmatch(file.path)]
    return []


def whole_copy(name: str, revision: str | None) -> Path | None:
    """The model's folder in the cache, if that is known to lack nothing."""
    from huggingface_hub import errors

    if files := _listed_in_cache(name, revision):
        with suppress(errors.LocalEntryNotFoundError):
            return _in_cache(name, revision, files)
    return None


def stand_in(name: str, revision: str | None, error: Unreachable, table_only: bool = False) -> Path:
    """The cached copy, for when there is no network to check or complete it."""
    from huggingface_hub import errors, try_to_load_from_cache

    listed = _listed_in_cache(name, revision)
    try:
        folder = _in_cache(name, revision, _TABLE_FILES if table_only else listed)
    except errors.LocalEntryNotFoundError:
        raise error from None
    # Without this file, a sentence encoder would pass for a plain model. The library gives None if it never asked.
    if not (table_only or listed) and try_to_load_from_cache(name, MODULES, revision=revision) is None:
        raise InputError(f"{error} The copy in {folder} may be only a part: it has no {MODULES}.") from None
    return folder


def _fetch(name: str, revision: str | None) -> Path:
    """Download the model into Hugging Face's cache."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, snapshot_download

    with _plain_faults(name, revision):
        files, home = _files(name, revision)
        tokeniser = str(home / TOKENISER)
        # The commit that a file comes from. A mirror's model_info may name another, which it cannot list.
        commit = get_hf_file_metadata(hf_hub_url(name, tokeniser, revision=revision)).commit_hash
        path = Path(str(snapshot_download(name, revision=commit, allow_patterns=files)))
        hf_hub_download(name, tokeniser, revision=revision)  # the cache learns what a branch stands for only by asking
    return path


def download(name: str, revision: str | None, folder: Path) -> None:
    """Copy the model and its origin into `folder`, where a cluster's nodes find it."""
    source = cached(name, revision)
    for file in (path.relative_to(source) for path in source.rglob("*") if path.is_file()):
        if _WANTED.fullmatch(file.as_posix()):
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / file, folder / file)
    ORIGIN.write(folder / ORIGIN_FILE, {"name": name, "revision": source.name})


def at_hand(name: str, revision: str | None) -> Path | None:
    """The copy that `cached` would give without a network, if there is one."""
    try:
        folder = whole_copy(name, revision) or stand_in(name, revision, Unreachable())
    except (InputError, ValueError):  # ValueError: Hugging Face allows no such name
        return None
    return folder if any(folder.rglob(TOKENISER)) and any(folder.rglob("model*.safetensors")) else None


def cached(name: str, revision: str | None, table_only: bool = False) -> Path:
    """The model in Hugging Face's cache. The network is used only to get or complete it.

    With `table_only`, the tokeniser and the weights are enough when there is no network.
    """
    try:
        return whole_copy(name, revision) or _fetch(name, revision)
    except Unreachable as error:
        return stand_in(name, revision, error, table_only)
