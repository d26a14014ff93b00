"""The errors that users are meant to see, and the logger that carries notes to them."""

import difflib
import logging
from collections.abc import Iterable

log = logging.getLogger("fnett")


class InputError(ValueError):
    """A bad spec, table, model file or usage. Commands print the message and exit 2."""


class OptionError(InputError):
    """A fault inside a trainer's options. The keys and list positions of `place` find its line."""

    def __init__(self, place: tuple[str | int, ...], cause: str) -> None:
        super().__init__(place, cause)
        self.place, self.cause = place, cause

    def __str__(self) -> str:
        return self.cause


class CellError(InputError):
    """A fault in one place of a table."""

    def __init__(self, source: str, line: int, column: str, cause: str) -> None:
        super().__init__(source, line, column, cause)
        self.source, self.line, self.column, self.cause = source, line, column, cause

    def __str__(self) -> str:
        return f"{self.source}, line {self.line}, column {self.column!r}: {self.cause}"


def suggest(name: str, known: Iterable[str]) -> str:
    """The end of an "unknown name" message: the nearest known name, or else the first few."""
    by_folded = {option.casefold(): option for option in known}
    nearest = difflib.get_close_matches(name[:200].casefold(), by_folded, n=1, cutoff=0.7)
    if nearest:
        return f"did you mean {by_folded[nearest[0]]!r}?"
    shown = list(by_folded.values())
    return f"choose from {', '.join(shown[:15])}{', ...' if len(shown) > 15 else ''}"
