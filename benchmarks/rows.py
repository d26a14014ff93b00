"""What a benchmark is. This file and each family's top level import only what every environment has."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Contender = Callable[[], tuple[float, float | tuple[float, ...]]]
"""A top-level function that imports and prepares what it needs, then returns (seconds, quality)."""


@dataclass(frozen=True)
class Peer:
    name: str
    run: Contender
    goal: float | None = None
    """How many times faster fnett should be."""
    environment: str | None = "peers"
    """The file in `requirements/` that installs it, or None for a paper's method that fnett implements."""


@dataclass(frozen=True)
class Row:
    job: str
    quality: str
    """What the second figure of each contender measures."""
    fnett: Contender
    peers: tuple[Peer, ...]


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The shortest wall time of `work`, and its result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result
