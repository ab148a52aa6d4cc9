"""Running a study, and the commands around it. Only this package imports Snakemake."""

from pathlib import Path


def pipeline() -> Path:
    """The folder of the Snakefile: inside a wheel, or the root of a checkout."""
    shipped = Path(__file__).parents[1] / "pipeline"
    return shipped if shipped.is_dir() else Path(__file__).parents[3]
