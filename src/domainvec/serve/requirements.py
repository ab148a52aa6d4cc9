"""What a server must install. The ranges are domainvec's own, as pyproject.toml gives them to pip."""

import re
from importlib import metadata

REQUIREMENTS = "requirements.txt"
FOR_MODELS = ("numpy", "regex", "tokenizers")
FOR_SPEED = "tokie"  # a model gives the same answers without it
FOR_GRAPHS = "onnxruntime"
FOR_SEARCH = {"bm25s": "bm25s", "Stemmer": "pystemmer"}  # by module
FOR_FILES = ("chardet", "pydantic")
FOR_FORMATS = {
    "python_calamine": "python-calamine",
    "pyarrow": "pyarrow",
    "backports": "backports.zstd",
    "html_text": "html-text",
}


def requirement(package: str) -> str:
    """The package with the versions that domainvec works with, such as `numpy<3,>=2.2`."""
    lines = (line.partition(";")[0] for line in metadata.requires("domainvec") or ())
    return next((line for line in lines if re.split(r"[^\w.-]", line)[0] == package), package)


def missing(module: str) -> str:
    """What to tell a user whose install lacks this module."""
    if module not in (*FOR_MODELS, FOR_GRAPHS, *FOR_SEARCH, *FOR_FILES, *FOR_FORMATS):
        return f"This needs {module}, which is not installed. Install domainvec whole, without --no-deps."
    names = FOR_FILES if module in FOR_FILES else [(FOR_FORMATS | FOR_SEARCH).get(module, module)]
    packages = " ".join(f"'{requirement(name)}'" for name in names)
    return f"This needs {module}, which is not installed. Run: pip install {packages}"


def _file(purpose: str, *lines: str) -> str:
    head = [
        f"# To {purpose}, where DOMAINVEC is a clone, a wheel or a git URL of domainvec:",
        "#   pip install -r requirements.txt",
        "#   pip install --no-deps DOMAINVEC",
    ]
    return "\n".join([*head, *map(requirement, FOR_MODELS), *lines]) + "\n"


def serving_requirements(*packages: str) -> str:
    """An export's `requirements.txt`. `packages` are what it needs beyond any other model."""
    more = map(requirement, (FOR_SPEED, *packages))
    return _file("serve this model", *more, "# Only for `domainvec predict` on a file:", *map(requirement, FOR_FILES))


def search_requirements() -> str:
    return _file("search this index", *map(requirement, FOR_SEARCH.values()))
