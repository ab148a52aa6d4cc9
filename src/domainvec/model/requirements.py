"""An export's `requirements.txt`. Its ranges are domainvec's own, as pyproject.toml gives them to pip."""

import re
from importlib import metadata

FOR_MODELS = ("numpy", "regex", "tokenizers")
FOR_FILES = ("chardet", "pydantic")


def requirement(package: str) -> str:
    """The package with the versions that domainvec works with, such as `numpy<3,>=2.0`."""
    lines = (line.partition(";")[0] for line in metadata.requires("domainvec") or ())
    return next((line for line in lines if re.split(r"[^\w.-]", line)[0] == package), package)


def serving_requirements(transformer: bool) -> str:
    """What a server needs for a model. `transformer` says whether one of its members runs a transformer."""
    lines = [
        "# To serve this model, where DOMAINVEC is a clone, a wheel or a git URL of domainvec:",
        "#   pip install -r requirements.txt",
        "#   pip install --no-deps DOMAINVEC",
        *map(requirement, FOR_MODELS),
        *([requirement("sentence-transformers")] if transformer else []),
        "# Only for `domainvec predict` on a file:",
        *map(requirement, FOR_FILES),
    ]
    return "\n".join(lines) + "\n"
