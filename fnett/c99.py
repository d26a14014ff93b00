"""Pieces of C99 source: constants that keep every bit, and users' words that stay words."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

_WIDTH = 110
_LONGEST_STRING = 4095  # C99 promises no more
_LONGEST_WORD = 30  # so that names differ within the 63 characters that C99 promises to tell apart


def number(value: float) -> str:
    """A `double` that reads back as exactly this value."""
    if np.isfinite(value):
        return repr(float(value))
    return "NAN" if np.isnan(value) else "HUGE_VAL" if value > 0 else "-HUGE_VAL"


def array(name: str, values: ArrayLike) -> str:
    """A constant array of any shape: of `int` for whole-number or boolean types, else of `double`.

    C has no empty arrays, so an axis of length 0 holds one zero. A scalar becomes a plain constant.
    """
    held = np.asarray(values)
    whole = held.dtype.kind in "iub"
    if not held.size:
        held = np.zeros([max(length, 1) for length in held.shape])

    def braced(part: NDArray[Any]) -> str:
        if part.ndim == 0:
            return str(int(part)) if whole else number(float(part))
        return "{" + ", ".join(map(braced, part)) + "}"

    lengths = "".join(f"[{length}]" for length in held.shape)
    text = f"static const {'int' if whole else 'double'} {name}{lengths} = {braced(held)};"
    lines = textwrap.wrap(text, _WIDTH, subsequent_indent="    ", break_on_hyphens=False)
    return "\n".join(lines) + "\n"


def constants(**values: ArrayLike) -> str:
    """An `array` for each keyword."""
    return "".join(array(name, value) for name, value in values.items())


def sizes(**counts: int) -> str:
    """Whole numbers that can size an array, as in `sizes(RULES=8)`."""
    return f"enum {{ {', '.join(f'{name} = {int(count)}' for name, count in counts.items())} }};\n"


def comment(*lines: str) -> str:
    """A comment that no text can end, nest, or splice with the next line by a backslash or a trigraph."""

    def harmless(line: str) -> str:
        line = "".join(sign if sign.isprintable() else " " for sign in line).replace("\\", "/")
        return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", line)

    if len(lines) == 1:
        return f"/* {harmless(lines[0])} */\n"
    return "/*\n" + "".join(f" * {harmless(line)}".rstrip() + "\n" for line in lines) + " */\n"


def string(text: str) -> str:
    """A literal with the text's UTF-8 bytes. All but the plainest are octal, which rules out trigraphs."""
    signs = map(chr, text.encode("utf-8", "replace")[:_LONGEST_STRING])
    return '"' + re.sub(r"[^\w .,:;()<>=+-]", _octal, "".join(signs), flags=re.ASCII) + '"'


def _octal(found: re.Match[str]) -> str:
    return f"\\{ord(found[0]):03o}"


def identifiers(names: Iterable[str]) -> Iterator[str]:
    """A different word of capitals, digits and single underscores for each name, to follow a prefix."""
    used: set[str] = set()
    for place, name in enumerate(names):
        plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        word = re.sub(r"[^A-Z0-9]+", "_", plain.upper())[:_LONGEST_WORD].strip("_") or str(place)
        while word in used:
            word += f"_{place}"
        used.add(word)
        yield word
