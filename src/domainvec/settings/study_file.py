"""The study file, as YAML."""

from collections.abc import Sequence
from pathlib import Path

import yaml

from domainvec.errors import InputError


def _check_keys(path: str, node: yaml.Node | None, seen: set[int]) -> None:
    """YAML keeps the last value of a repeated key, and drops the first without a word."""
    if id(node) in seen or not isinstance(node, yaml.CollectionNode):
        return
    seen.add(id(node))
    lines: dict[str, int] = {}
    for item in node.value:
        key, value = item if isinstance(node, yaml.MappingNode) else (None, item)
        if isinstance(key, yaml.ScalarNode):
            if key.value in lines:
                raise InputError(
                    f'{path}, line {key.start_mark.line + 1} repeats the key "{key.value}" of line {lines[key.value]}. '
                    "Keep one, and put all its values there."
                )
            lines[key.value] = key.start_mark.line + 1
        _check_keys(path, value, seen)


def check_study_files(paths: Sequence[str | Path]) -> None:
    """Snakemake merges its files. One without a name adjusts a study, but two studies would become a third."""
    files = {Path(path).resolve(): str(path) for path in paths}.values()
    studies = [path for path in files if "name" in read_study_file(path)]
    if len(studies) > 1:
        raise InputError(f"{' and '.join(studies)} are {len(studies)} study files. Run one at a time.")


def read_study_file(path: str) -> dict[str, object]:
    try:
        text = Path(path).read_text(encoding="utf-8")
        # JSON may be indented with tabs, which YAML forbids.
        text = text.replace("\t", " ") if path.lower().endswith(".json") else text
        _check_keys(path, yaml.compose(text, yaml.SafeLoader), set())
        content = yaml.safe_load(text)
    except OSError:
        raise InputError(f"There is no study file {path}. Write one with: domainvec init") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError(f"{path}, line {line} has the control character U+{error.character:04X}. Delete it.") from None
    except ValueError as error:  # such as the date 2024-13-01
        raise InputError(f"{path} has a value that YAML cannot read ({error}). Put it in quotes.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}, line {line} is not YAML: {error.problem}. Check the indents and quotes.") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} holds no keys. A study starts like this: name: my-study")
    return content
