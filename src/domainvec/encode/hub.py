"""Find a base model or a teacher: in the user's folder, or on Hugging Face. Never a pickle or code."""

import logging
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypedDict

from domainvec.errors import InputError
from domainvec.read.files.locate import DOWNLOADS, in_data_dir
from domainvec.serve.transformer import MODULES, OWN_CODE, is_sentence_encoder, needs_own_code
from domainvec.settings import AUTO
from domainvec.stored import FileFormat

log = logging.getLogger(__name__)

ORIGIN_FILE = "origin.json"
TOKENISER = "tokenizer.json"
WEIGHTS = "model.safetensors"
# The whole model, which `encoder` runs, needs only a few small files more than its table.
_WANTED = re.compile(r"(\d+_\w+/)?([\w.-]+\.json|chat_template\.jinja|model(-\d+-of-\d+)?\.safetensors)")
# The table lies in the top folder, or in that of the first stage.
_WEIGHTS_FILE = re.compile(r"(0_\w+/)?model.*\.safetensors")
_TABLE_FILES = [f"{home}{name}" for home in ("", "0_*/") for name in (TOKENISER, "model*.safetensors")]

_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)


class Origin(TypedDict):
    name: str
    revision: str | None  # the commit; a folder has none


ORIGIN = FileFormat[Origin]()


def origin(folder: Path) -> Origin:
    """The name and commit of a study's download or of a cached snapshot. Any other model has its folder's name."""
    if (folder / ORIGIN_FILE).is_file():
        return ORIGIN.read(folder / ORIGIN_FILE)
    folder = folder.resolve()
    if folder.parent.name == "snapshots":
        return {"name": folder.parents[1].name.removeprefix("models--").replace("--", "/"), "revision": folder.name}
    return {"name": folder.name, "revision": None}


class Unreachable(InputError):
    """Hugging Face gives no answer about the model, so the cache may stand in."""


@contextmanager
def _plain_faults(name: str, revision: str | None) -> Iterator[None]:
    """Turn the library's errors into sentences that name the way out."""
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
            f"Hugging Face cannot be reached for {name}, and its cache has no whole copy. "
            f"Run fetch where there is a network, {way_out}"
        ) from None


def _fetch(name: str, revision: str | None) -> Path:
    """Download the model into Hugging Face's cache."""
    from huggingface_hub import HfApi, hf_hub_download, snapshot_download

    listed = HfApi().model_info(name, revision=revision).siblings or []
    files = [file.rfilename for file in listed if _WANTED.fullmatch(file.rfilename)]
    homes = [match[1] or "" for file in files if (match := _WEIGHTS_FILE.fullmatch(file))]
    tokeniser = next((home + TOKENISER for home in homes if home + TOKENISER in files), None)
    if not tokeniser:
        raise InputError(
            f"The model {name} lacks {TOKENISER} or {WEIGHTS}, so it has no token table to read. Pickles are not read. "
            "Choose another base_model."
        )
    # A mirror's model_info may name a commit that it cannot list, so the commit is the one that a file comes from.
    snapshot = Path(str(hf_hub_download(name, tokeniser, revision=revision))).parents[tokeniser.count("/")]
    return Path(str(snapshot_download(name, revision=snapshot.name, allow_patterns=files)))


def _listed_in_cache(name: str, revision: str | None) -> list[str]:
    """The wanted files, if the cache has a list of the model's. A program that fetches file by file leaves no list."""
    from huggingface_hub import errors, get_cached_repo_tree

    try:
        return [file.path for file in get_cached_repo_tree(name, revision=revision) if _WANTED.fullmatch(file.path)]
    except (errors.CachedRepoTreeNotFoundError, errors.HFValidationError):
        return []


def at_hand(name: str, revision: str | None, table_only: bool = False) -> Path | None:
    """The model's folder in the cache, unless it is absent or may lack a file. No request is made."""
    from huggingface_hub import errors, snapshot_download, try_to_load_from_cache

    needed = _TABLE_FILES if table_only else _listed_in_cache(name, revision)
    try:
        folder = Path(snapshot_download(name, revision=revision, allow_patterns=needed, local_files_only=True))
    except (errors.LocalEntryNotFoundError, errors.HFValidationError):
        return None
    # Without this file, a sentence encoder would pass for a plain model. The library gives None if it never asked.
    if not needed and try_to_load_from_cache(name, MODULES, revision=revision) is None:
        return None
    return folder if any(folder.rglob(TOKENISER)) and any(folder.rglob("model*.safetensors")) else None


def cached(name: str, revision: str | None, table_only: bool = False) -> Path:
    """The model's folder in Hugging Face's cache. The network is used only to get or complete it.

    With `table_only`, the tokeniser and the weights are enough when there is no network.
    """
    if _listed_in_cache(name, revision) and (folder := at_hand(name, revision)):
        return folder
    try:
        with _plain_faults(name, revision):
            return _fetch(name, revision)
    except Unreachable:
        if folder := at_hand(name, revision, table_only):
            return folder
        raise


def download(name: str, revision: str | None, folder: Path) -> None:
    """Copy the model and its origin into `folder`, where a cluster's nodes find it."""
    source = cached(name, revision)
    for file in (path.relative_to(source) for path in source.rglob("*") if path.is_file()):
        if _WANTED.fullmatch(file.as_posix()):
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / file, folder / file)
    ORIGIN.write(folder / ORIGIN_FILE, {"name": name, "revision": source.name})


class Place(NamedTuple):
    name: str
    revision: str | None
    folder: Path
    own: bool  # whether the folder is the user's, and not a download

    @property
    def missing(self) -> bool:
        return not (self.own or (self.folder / ORIGIN_FILE).is_file())

    def at_hand(self) -> Path | None:
        """A folder that holds the model, if one can be had without the network."""
        return at_hand(self.name, self.revision) if self.missing else self.folder

    def cached(self, table_only: bool = False) -> Path:
        """The folder for Python, which keeps its downloads in Hugging Face's cache."""
        return self.folder if self.own else cached(self.name, self.revision, table_only)


def place(name: str, revision: str | None, data_dir: str = ".", key: str = "base_model") -> Place:
    """Find where a model lies. A folder of that name wins over Hugging Face. `key` is the setting that named it."""
    folder = Path(in_data_dir(data_dir, name))
    if folder.is_dir():
        return Place(name, revision, folder, own=True)
    if folder.exists():
        raise InputError(f"{key} names the file {folder}. Give the folder that holds it.")
    if not _HUB_NAME.fullmatch(name):
        raise InputError(f'{key} is "{name}", which is neither a folder nor a name on Hugging Face.')
    stem = name.replace("/", "--") + (f"@{revision}" if revision else "")
    return Place(name, revision, DOWNLOADS / "models" / re.sub(r"[^\w.@-]", "_", stem), own=False)


def model_folder(model: str | Path, revision: str | None) -> Path:
    return place(str(model), revision).cached()


def teacher_of(
    base_model: Place | None,
    name: str | Path | None,
    revision: str | None = None,
    data_dir: str = ".",
    fetch: bool = True,
) -> Place | None:
    """The model that is named as the teacher. With `auto` it is the base model, if that can teach.

    Without `fetch`, a model that is not at hand is taken to be a sentence encoder.
    """
    if not name:
        return None
    model = base_model if name == AUTO else place(str(name), revision, data_dir, "teacher")
    if not model:
        return None
    folder = model.cached() if fetch else model.at_hand()
    if not folder:
        return model
    pools = is_sentence_encoder(folder)
    own_code = needs_own_code(folder)
    if pools and not own_code:
        return model
    way_out = "Choose one such as sentence-transformers/all-MiniLM-L6-v2, or turn the teacher off."
    if name != AUTO:
        fault = f"cannot be used: {OWN_CODE}" if own_code else "is no sentence encoder: it does not pool its tokens"
        raise InputError(f"The teacher {name} {fault}. {way_out}")
    if pools:
        log.warning(f"The base model {model.name} cannot be the teacher: {OWN_CODE}. {way_out}")
    return None
