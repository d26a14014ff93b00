"""What a cell holds in place of a value: a word such as NA, a spreadsheet's error, or a code like -9999."""

import re
from typing import NamedTuple

import numpy as np

from fnett.arrays import Floats

GAP_WORDS = (
    "na",
    "n/a",
    "n.a.",
    "<na>",
    "nan",
    "nat",
    "null",
    "\\n",
    "none",
    "missing",
    ".",
    "-",
    "--",
    "–",
    "—",
)
"""In lower case. They are gaps among numbers, and may be names among words."""
ALWAYS_GAP = r"\??|#N/[AD]|#NV|#[¡¿]?[A-Z/0]+[!?]"
"""Nothing, a question mark, or an error such as #DIV/0! in one of Excel's languages."""
UNSAVED = "\0formula"
"""Stands for a workbook's formula that has no saved value."""

# Runs of one digit, the codes of well logs and loggers, the ends of integer types, and the fill values
# of instruments and netCDF. They are matched at seven digits, which a float32 keeps.
_CODE = re.compile(
    r"99+(\.9+|\.25)?|7{4,}|8{4,}|[67]999|3276[78]|65535|2\.147484e\+09"
    r"|1e\+(20|30|35|38)|9\.91?e\+37|9\.96921e\+36|3\.402823e\+38"
)
_FEWEST_VALUES = 5
_FAR = {-1: 3, 1: 8}
"""How many times the size of the other values of its sign a code is. Large values are often true."""
_SAMPLE = 10_000


def is_gap(text: str) -> bool:
    return text.lower() in GAP_WORDS or bool(re.fullmatch(ALWAYS_GAP, text))


class Limits(NamedTuple):
    """Beyond these, a code is far outside its column."""

    low: float
    high: float
    has_high_code: bool
    """Whether the column has a code above `high`."""


def codes_in(values: Floats, trained: Limits | None = None) -> list[float]:
    """The codes that lie far outside the other values, or outside those that a model was `trained` on.

    Someone who asks a model about 999 may well mean it, so that takes a sign in one of the two tables.
    """
    if not (candidates := _split(values)[0]):
        return []
    own = code_limits(values)
    if (limits := trained or own) is None:
        return []
    high = limits.high if limits.has_high_code or (own and own.has_high_code) else np.inf
    return [code for code in candidates if not limits.low <= code <= high]


def code_limits(values: Floats) -> Limits | None:
    """Where codes begin to be far outside a column, or None if it has too few values to tell."""
    candidates, others = _split(values)
    others = others[np.isfinite(others)]
    if len(others) < _FEWEST_VALUES or others.min() == others.max():
        return None
    # A column that is never negative, but for one code that recurs, leaves no doubt.
    recurs = others.min() >= 0 and any(code < 0 and np.sum(values == code) > 1 for code in candidates)
    low, high = 0.0 if recurs else -_far(-others, _FAR[-1]), _far(others, _FAR[1])
    for code in sorted(candidates, key=abs):
        stray = code == 99 and np.sum(values == code) == 1 and (others % 1 != 0).any()  # no survey's answer
        if stray or low <= code <= high:  # it is data, so the next must be far from it too
            low, high = min(low, code * _FAR[-1]), max(high, code * _FAR[1])
    return Limits(low, high, max(candidates, default=high) > high)


def _split(values: Floats) -> tuple[list[float], Floats]:
    """The least and greatest values as long as they look like codes, and all the others."""
    candidates = []
    for extreme in (np.fmin, np.fmax):
        while len(values) and _CODE.fullmatch(f"{abs(end := float(extreme.reduce(values))):.7g}"):
            candidates.append(end)
            values = values[values != end]
    return candidates, values


def _far(values: Floats, times: float) -> float:
    """Where "far above" begins: past the values' own width, and further the heavier their tail is."""
    top, sample = float(values.max()), values[:: len(values) // _SAMPLE + 1]
    beyond = top + (top - float(np.quantile(sample, 0.25)))
    if not len(positive := sample[sample > 0]):
        return max(beyond, 0.0)
    return min(max(beyond, top * max(times, top / float(np.quantile(positive, 0.75)))), 1e100)
