"""Names that were typed in another way in a few rows, as OAK is among many of oak."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping

from fnett.names import fold_name

_RARER = 4
"""A slip is at least this many times rarer than the name that was meant."""
_FEWEST_LETTERS = 3  # with fewer different letters, case often has a meaning, as in Aa and AA


def slips(counts: Mapping[str, int]) -> dict[str, str]:
    """For each rare spelling of a name, the usual one. They differ in case, spacing or a last full stop."""
    alike: dict[str, list[str]] = defaultdict(list)
    for name in sorted(counts, key=counts.__getitem__, reverse=True):
        alike[fold_name(name).removesuffix(".")].append(name)
    return {
        name: usual
        for key, (usual, *others) in alike.items()
        for name in others
        if len(set(filter(str.isalpha, key))) >= _FEWEST_LETTERS
        and counts[usual] >= _RARER * counts[name]
        and all(map(_has_plain_case, (usual, *others)))
    }


def _has_plain_case(name: str) -> bool:
    plain = unicodedata.normalize("NFKC", name)
    return plain in (plain.lower(), plain.upper(), plain.title(), plain.capitalize())
