"""Times rivals in turn, so that a change in the machine's load falls on all of them."""

import statistics
from collections.abc import Callable

Figures = dict[str, float]


def interleaved(rounds: int, sides: dict[str, Callable[[], Figures]]) -> dict[str, Figures]:
    """The median of each side's figures, after one round that warms it up."""
    taken: list[dict[str, Figures]] = [{name: run() for name, run in sides.items()} for _ in range(rounds + 1)][1:]
    return {
        name: {key: round(statistics.median(one[name][key] for one in taken), 2) for key in taken[0][name]}
        for name in sides
    }
