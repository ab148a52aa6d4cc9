"""The kinds of a job's outputs, and their files."""

from pathlib import Path

# Folders whose files are the outputs of one job, and make sense only together.
WHOLE_FOLDERS = ("best",)


def is_kept(output: str | Path) -> bool:
    """Whether an output is for users: one in results/NAME/, but not in its work/."""
    parts = Path(output).parts
    return len(parts) > 2 and parts[0] == "results" and parts[2] != "work"


def whole(output: str | Path) -> Path:
    """The file or folder that is replaced in one step when this output is."""
    parts = Path(output).parts
    return Path(*parts[:3]) if is_kept(output) and parts[2] in WHOLE_FOLDERS else Path(output)


def files_in(output: Path) -> list[Path]:
    """An output's files, less hidden ones such as Snakemake's own."""
    if not output.is_dir():
        return [output] if output.exists() else []
    return [file for child in sorted(output.iterdir()) if not child.name.startswith(".") for file in files_in(child)]
