"""What Hugging Face's cache holds of a model. Other programs fill it too, each with only the files that it reads."""

import json
from pathlib import Path

from domainvec.model.transformer import CONFIG, MODULES, modules

WEIGHTS, SHARDS, TOKENISER = "model.safetensors", "model.safetensors.index.json", "tokenizer.json"


def _has_table(folder: Path) -> bool:
    index = folder / SHARDS
    shards = json.loads(index.read_bytes())["weight_map"].values() if index.is_file() else [WEIGHTS]
    return all((folder / file).is_file() for file in {TOKENISER, *shards})


def snapshot(name: str, revision: str | None) -> Path | None:
    """The model's folder in the cache, if that has its tokeniser and all of its weights."""
    from huggingface_hub import constants

    home, revision = Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}"), revision or "main"
    branch = home / "refs" / revision
    folder = home / "snapshots" / (branch.read_text().strip() if branch.is_file() else revision)
    return folder if any(map(_has_table, [folder, *folder.glob("0_*")])) else None


def _listing(name: str, folder: Path) -> set[str] | None:
    """The files of the repository, which recent versions of the library note when they download several."""
    try:
        from huggingface_hub import get_cached_repo_tree
        from huggingface_hub.errors import CachedRepoTreeNotFoundError
    except ImportError:
        return None
    try:
        return {file.path for file in get_cached_repo_tree(name, revision=folder.name)}
    except CachedRepoTreeNotFoundError:
        return None


def lacking(name: str, folder: Path) -> dict[str, bool]:
    """The files that decide how the model reads a text, and are neither in the snapshot nor known not to exist.

    Each comes with whether it is needed for sure. The others are ones that many models do without.
    """
    from huggingface_hub import try_to_load_from_cache

    files = {MODULES: True}
    for path, kind in (modules(folder) or {"": ".Transformer"}).items():
        if kind.endswith(".Transformer"):
            own = {CONFIG: True, "tokenizer_config.json": False, "special_tokens_map.json": False}
            own |= {"sentence_bert_config.json": False, "config_sentence_transformers.json": False}
        elif kind.endswith((".Normalize", ".StaticEmbedding")):
            own = {}
        else:
            own = {CONFIG: True} | ({} if kind.endswith(".Pooling") else {WEIGHTS: kind.endswith(".Dense")})
        files |= {Path(path, file).as_posix(): needed for file, needed in own.items()}
    listing = _listing(name, folder)
    # The library gives None only for a file that it has neither got nor been told is absent.
    unseen = [file for file in files if try_to_load_from_cache(name, file, revision=folder.name) is None]
    return {file: files[file] or listing is not None for file in unseen if listing is None or file in listing}
