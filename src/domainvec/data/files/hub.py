"""Fetch a base model from Hugging Face: weights as safetensors, and settings as text. Never a pickle or code."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypedDict

from domainvec.errors import InputError
from domainvec.stored import FileFormat

WEIGHTS, SHARDS, TOKENISER = "model.safetensors", "model.safetensors.index.json", "tokenizer.json"
ORIGIN_FILE = "origin.json"
_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
# The whole model, which `encoder` runs, needs only a few small files more than its table.
_WANTED = re.compile(r"(\d+_\w+/)?([\w.-]+\.json|model(-\d+-of-\d+)?\.safetensors)")


class Origin(TypedDict):
    name: str
    revision: str | None  # the commit; a folder has none


ORIGIN = FileFormat[Origin]()


def is_hub_name(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


@contextmanager
def _plain_faults(name: str, revision: str | None) -> Iterator[None]:
    from huggingface_hub import errors

    way_out = "or give base_model a folder that holds the model."
    try:
        yield
    except errors.NotASafetensorsRepoError:
        raise InputError(
            f"The model {name} has no {WEIGHTS}, and pickles are not read. Choose another base_model."
        ) from None
    except (errors.HfHubHTTPError, errors.HFValidationError) as error:
        status = getattr(getattr(error, "response", None), "status_code", 404)
        if status >= 500 or status == 429:
            raise InputError(f"Hugging Face answers HTTP {status} for {name}. Try again later, {way_out}") from None
        at = f' at the revision "{revision}"' if revision else ""
        raise InputError(
            f'There is no folder "{name}", and Hugging Face has no such model{at} that you may read. Correct the name, '
            f"set HF_TOKEN for a private model, {way_out}"
        ) from None
    except Exception as error:
        offline = errors.OfflineModeIsEnabled, errors.LocalEntryNotFoundError, ConnectionError
        if not (isinstance(error, offline) or type(error).__module__.startswith(("httpx", "requests"))):
            raise
        raise InputError(
            f"Hugging Face cannot be reached for {name}. Run fetch where there is a network, {way_out}"
        ) from None


def shapes(name: str, revision: str | None) -> dict[str, list[int]]:
    """The shape of each tensor, from the start of the file alone."""
    from huggingface_hub import HfApi, get_safetensors_metadata

    with _plain_faults(name, revision):
        HfApi().model_info(name, revision=revision)  # this call tells a wrong name from a missing file
        files = get_safetensors_metadata(name, revision=revision).files_metadata.values()
    return {key: list(tensor.shape) for file in files for key, tensor in file.tensors.items()}


def download(name: str, revision: str | None, folder: Path | None = None) -> tuple[Path, Origin]:
    """Into `folder`, or else into Hugging Face's cache."""
    from huggingface_hub import HfApi, get_hf_file_metadata, hf_hub_url, snapshot_download

    with _plain_faults(name, revision):
        model = HfApi().model_info(name, revision=revision)
        files = [file.rfilename for file in model.siblings or [] if _WANTED.fullmatch(file.rfilename)]
        if TOKENISER not in files or not {WEIGHTS, SHARDS} & set(files):
            raise InputError(
                f"The model {name} lacks {TOKENISER} or {WEIGHTS}, so it has no token table to read. "
                "Choose a text model as base_model."
            )
        # The commit that a file comes from. A mirror's model_info may name another, which it cannot list.
        commit = get_hf_file_metadata(hf_hub_url(name, TOKENISER, revision=revision)).commit_hash
        path = snapshot_download(name, revision=commit, allow_patterns=files, local_dir=folder)
    return Path(str(path)), {"name": name, "revision": commit}


def _is_whole(folder: Path) -> bool:
    index = folder / SHARDS
    shards = json.loads(index.read_bytes())["weight_map"].values() if index.is_file() else [WEIGHTS]
    return all((folder / shard).is_file() for shard in set(shards))


def cached(name: str, revision: str | None) -> Path:
    """The model in Hugging Face's cache. The network is used only if it is not there yet."""
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(name, TOKENISER, revision=revision)
    if isinstance(found, str) and _is_whole(Path(found).parent):
        return Path(found).parent
    folder, origin = download(name, revision)
    if origin["revision"] != revision:  # the cache learns what a branch stands for only when asked by that name
        from huggingface_hub import hf_hub_download

        hf_hub_download(name, TOKENISER, revision=revision)
    return folder
