"""The figures that Seyler & Zhai (2020) report for MalwareTextDB."""

from typing import NamedTuple


class Result(NamedTuple):
    dev: float
    test: float
    choice: float | None = None  # λ or N


TABLE1 = {
    300: {
        "domain": Result(0.5693, 0.5209),
        "general": Result(0.5411, 0.4773),
        "concat": Result(0.5952, 0.5331),
        "fusion": Result(0.6087, 0.5429, 15),
        "interpol": Result(0.6498, 0.5778, 0.5),
    },
    200: {
        "domain": Result(0.6340, 0.6013),
        "general": Result(0.5411, 0.5168),
        "concat": Result(0.5912, 0.5164),
        "fusion": Result(0.6131, 0.6069, 50),
        "interpol": Result(0.6655, 0.6053, 0.2),
    },
    100: {
        "domain": Result(0.5934, 0.5685),
        "general": Result(0.5271, 0.5090),
        "concat": Result(0.5688, 0.5220),
        "fusion": Result(0.6156, 0.5607, 100),
        "interpol": Result(0.6446, 0.6239, 0.4),
    },
}

REPEATS = (0, 1, 3, 5, 10, 15, 20, 25, 50, 100)
TABLE2 = {
    300: (0.5411, 0.5685, 0.5455, 0.5843, 0.5777, 0.6087, 0.5859, 0.5483, 0.5909, 0.5886),
    200: (0.5411, 0.5554, 0.5685, 0.5657, 0.5411, 0.5954, 0.5664, 0.5473, 0.6131, 0.5973),
    100: (0.5271, 0.5779, 0.5972, 0.5936, 0.5419, 0.5674, 0.5546, 0.5734, 0.5990, 0.6156),
}

TABLE3 = {
    "domain": "flaw glitch vulnerability issue bugs defect loophole problem weakness flaws",
    "general": "bugs worm stagefright mouse flappy beetle blob gizmo stink critter",
    "interpol": "flaw vulnerability issue bugs glitch problem defect flaws stagefright loophole",
}


def method_gap(dim: int, first: str, second: str) -> float | None:
    results = TABLE1.get(dim, {})
    return results[first].test - results[second].test if {first, second} <= results.keys() else None


def dim_gap(first: int, second: int) -> float | None:
    """The gap in test F1 between the models that are best on dev at two dims."""
    if not {first, second} <= TABLE1.keys():
        return None
    return max(TABLE1[first].values()).test - max(TABLE1[second].values()).test
