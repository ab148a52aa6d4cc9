"""Fetch a base model from Hugging Face: weights as safetensors, and settings as text. Never a pickle or code."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import TypedDict

from domainvec.data.files.hub_cache import SHARDS, TOKENISER, WEIGHTS, lacking, snapshot
from domainvec.errors import InputError
from domainvec.model import encoder
from domainvec.stored import FileFormat

ORIGIN_FILE = "origin.json"
_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
# The whole model, which `encoder` runs, needs only a few small files more than its table.
_WANTED = re.compile(r"(\d+_\w+/)?([\w.-]+\.json|model(-\d+-of-\d+)?\.safetensors)")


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


def shapes(name: str, revision: str | None) -> dict[str, list[int]]:
    """The shape of each tensor, from the start of the file alone."""
    from huggingface_hub import parse_safetensors_file_metadata

    with _plain_faults(name, revision):
        files, home = _files(name, revision)
        weights = [file for file in files if file.endswith(".safetensors") and PurePosixPath(file).parent == home]
        found = [parse_safetensors_file_metadata(name, file, revision=revision) for file in weights]
    return {key: list(tensor.shape) for file in found for key, tensor in file.tensors.items()}


def is_sentence_encoder(name: str, revision: str | None) -> bool:
    """Of a model that is not downloaded yet: from the cache, or else from two small files."""
    from huggingface_hub import hf_hub_download

    if (folder := snapshot(name, revision)) and not lacking(name, folder):
        return encoder.is_sentence_encoder(folder)
    try:
        with _plain_faults(name, revision), tempfile.TemporaryDirectory() as scratch:
            for file in {encoder.MODULES, encoder.CONFIG} & set(_files(name, revision)[0]):
                hf_hub_download(name, file, revision=revision, local_dir=scratch)
            return encoder.is_sentence_encoder(Path(scratch))
    except Unreachable as error:
        return encoder.is_sentence_encoder(_stand_in(name, revision, error))


def _fetch(name: str, revision: str | None, folder: Path | None = None) -> tuple[Path, str | None]:
    """Into `folder`, or else into Hugging Face's cache. Gives the place and the commit."""
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_download, hf_hub_url, snapshot_download

    with _plain_faults(name, revision):
        files, home = _files(name, revision)
        tokeniser = str(home / TOKENISER)
        # The commit that a file comes from. A mirror's model_info may name another, which it cannot list.
        commit = get_hf_file_metadata(hf_hub_url(name, tokeniser, revision=revision)).commit_hash
        path = Path(str(snapshot_download(name, revision=commit, allow_patterns=files, local_dir=folder)))
        if not folder:  # the cache learns what a branch stands for, and that a file is absent, only by asking
            hf_hub_download(name, tokeniser, revision=revision)
            for file in lacking(name, path):
                with suppress(errors.EntryNotFoundError):
                    hf_hub_download(name, file, revision=commit)
    return path, commit


def _stand_in(name: str, revision: str | None, error: Unreachable) -> Path:
    """The cached copy, for when there is no network to check or complete it."""
    if not (folder := snapshot(name, revision)):
        raise error
    if needed := [file for file, sure in lacking(name, folder).items() if sure]:
        raise InputError(f"{error} The copy in {folder} may be only a part: it has no {needed[0]}.") from None
    return folder


def download(name: str, revision: str | None, folder: Path) -> None:
    """Put the model and its origin into `folder`. Without a network, a whole copy in the cache will do."""
    try:
        _, commit = _fetch(name, revision, folder)
        shutil.rmtree(folder / ".cache", ignore_errors=True)
    except Unreachable as error:
        source = _stand_in(name, revision, error)
        shutil.rmtree(folder, ignore_errors=True)  # it may hold files of a newer commit
        for file in (path.relative_to(source) for path in source.rglob("*") if path.is_file()):
            if _WANTED.fullmatch(file.as_posix()):
                (folder / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source / file, folder / file)
        commit = source.name
    ORIGIN.write(folder / ORIGIN_FILE, {"name": name, "revision": commit})


def cached(name: str, revision: str | None, table_only: bool = False) -> Path:
    """The model in Hugging Face's cache. The network is used only to get or complete it.

    With `table_only`, the tokeniser and the weights are enough.
    """
    folder = snapshot(name, revision)
    if folder and (table_only or not lacking(name, folder)):
        return folder
    try:
        return _fetch(name, revision)[0]
    except Unreachable as error:
        return _stand_in(name, revision, error)
