"""What each column of a table is: a number, a category, or nothing that a model should learn from."""

import re
from collections.abc import Mapping, Sequence
from enum import Enum

import numpy as np
import pandas as pd

from fnett.arrays import Floats
from fnett.data.table import Table
from fnett.names import fold_name


class Role(Enum):
    """The value says what a column is, in the words that users read."""

    NUMBER = "a number"
    CATEGORY = "a category"
    COUNTER = "it counts the rows"
    IDENTIFIER = "it is an identifier"
    CLOCK = "it tells the time"
    EMPTY = "it has no values"

    @property
    def is_input(self) -> bool:
        return self in (Role.NUMBER, Role.CATEGORY)


_FEW_VALUES = 20
"""Up to this many distinct values can be codes or levels that repeat by nature."""
_FEWEST_COUNTED = 8  # shorter runs of whole numbers come about by chance
_DENSE = 0.7  # the share of its range that a counter still covers after rows were taken out
_SAMPLE = 1000

_ID_NAME = re.compile(
    r"(^|\W|_)(id|uuid|index|idx|rownames?|serial)$|^(id\W|id_|unnamed|#$|no\.?$|nr\.?$|row$)"
)
_CAMEL_ID = re.compile(r"[a-z](ID|Id)$")
_CLOCK_NAME = re.compile(
    r"^(t|k|n|step|sample|secs?|seconds?|ms|millis|min|minutes?|hours?|day|elapsed|epoch|tiempo|zeit|temps)"
    r"\s*($|[(\[/_])|time|date|fecha|datum"
)
_STAMP = re.compile(
    r"(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}:\d\d)([ T:,.+\-Z\d]|[AP]M|UTC)*", re.IGNORECASE
)
_PICTURE = re.compile(r".+\.(png|jpe?g|tiff?|bmp|gif|webp)", re.IGNORECASE)
_NUMERAL = r"[+\-\u2212]?[\d.,' \u00a0\u202f]*\d[\d.,]*(?:[eE][+-]?\d+)?"
# A number with a unit or a sign of currency is still meant as one, and is refused as such when it is read.
_QUANTITY = re.compile(rf"[$€£¥<>~]?\s*{_NUMERAL}\s*[^\d\s]{{0,6}}|[+-]?inf(inity)?", re.IGNORECASE)


def roles_of(
    table: Table, names: Sequence[str], ordered: bool = False, alone: bool = True
) -> Mapping[str, Role]:
    """The roles of the columns that could be inputs. `ordered` says that the rows are steps in time.

    If these columns are `alone` and none is an input, what looks like a counter is an input: a dose, say.
    """
    roles = {name: _role(table, name, ordered) for name in names}
    if alone and not any(role.is_input for role in roles.values()):
        for name, role in roles.items():
            timed = is_clock_name(name)
            if role in (Role.COUNTER, Role.CLOCK) and table.is_numeric(name) and not (ordered and timed):
                roles[name] = Role.NUMBER
    return roles


def is_clock_name(name: str) -> bool:
    return bool(_CLOCK_NAME.search(fold_name(name)))


def holds_text(table: Table, name: str) -> bool:
    """Whether a column has words and not numbers. A few words among many numbers are typing errors."""
    if table.is_numeric(name):
        return False
    if table.is_categorical(name):
        return True
    counts = _counts(table, name)
    words = counts[np.array([not re.fullmatch(_NUMERAL, text) for text in counts.index], dtype=bool)]
    if len(counts) <= _FEW_VALUES and len(words) and words.min() >= max(3, counts.sum() / 50):
        return True  # such as 1, 2 and 3+
    if len(words) == len(counts) <= min(_FEW_VALUES, counts.sum() / 3):
        return True  # such as "1. White" and "2. Black", however rare one of them is
    quantities = counts[np.array([bool(_QUANTITY.fullmatch(text)) for text in counts.index], dtype=bool)]
    return bool(2 * quantities.sum() < counts.sum())


def holds_fuzzy_cells(table: Table, name: str) -> bool:
    """Whether a column has cells such as tri(1, 2, 3) or [1, 2]."""
    if table.is_numeric(name):
        return False
    cells = pd.Series(pd.unique(table.texts(name, gaps=True)), dtype=object)
    return bool(cells.str.contains(r"[(\[]\s*[-+\u2212]?[.,]?\d|\d\s*(?:±|\+-|\+/-|\.\.)").any())


def _counts(table: Table, name: str) -> "pd.Series[int]":
    """How often the commonest cells occur, of those that have a value."""
    known = table.take(~table.blank(name, words=False))
    return pd.Series(known.texts(name), dtype=object).value_counts().iloc[:_SAMPLE]


def _role(table: Table, name: str, ordered: bool) -> Role:
    if table.blank(name).all():
        return Role.EMPTY
    named_id = bool(_ID_NAME.search(fold_name(name)) or _CAMEL_ID.search(name))
    if table.is_numeric(name):
        return _role_of_numbers(table.parsed(name).dropna().to_numpy(dtype=float), name, named_id, ordered)
    texts = pd.Series(table.texts(name, gaps=True), dtype=object)
    texts = texts[texts != ""]
    if texts.iloc[:_SAMPLE].map(lambda text: bool(_STAMP.fullmatch(text))).mean() > 0.9:
        return Role.CLOCK
    if texts.iloc[:_SAMPLE].map(lambda text: bool(_PICTURE.fullmatch(text))).all():
        return Role.IDENTIFIER  # as `fnett measure` writes it. Several objects may share one
    distinct = texts.nunique()
    mostly_new = distinct > max(len(texts) / 2, _FEW_VALUES) or distinct == len(table) >= _FEWEST_COUNTED
    if named_id and (mostly_new or distinct > _FEW_VALUES):
        return Role.IDENTIFIER
    if not holds_text(table, name):
        return Role.CLOCK if ordered and is_clock_name(name) else Role.NUMBER
    return Role.IDENTIFIER if mostly_new else Role.CATEGORY


def _role_of_numbers(values: Floats, name: str, named_id: bool, ordered: bool) -> Role:
    whole = bool((values == np.trunc(values)).all())
    distinct = len(pd.unique(values)) if whole else 0
    if named_id and (distinct == len(values) > 2 or distinct > _FEW_VALUES):
        return Role.IDENTIFIER
    if len(values) < _FEWEST_COUNTED:
        return Role.NUMBER
    steps = np.diff(values)
    one_way = max(np.mean(steps > 0), np.mean(steps < 0))
    # The clock of a series starts again with each recording, or stands still where they are interleaved.
    steady = one_way > 0.8 or (ordered and one_way > 0.05 and (np.all(steps >= 0) or np.all(steps <= 0)))
    if is_clock_name(name) and (steady or _fills_a_grid(values) if ordered else one_way == 1):
        return Role.CLOCK
    if one_way == 1 and (values.min() > 1e9 or (ordered and np.ptp(steps) <= 0.1 * np.abs(steps).mean())):
        return Role.CLOCK  # seconds since 1970, or the even steps of a series
    dense = distinct == len(values) and len(values) >= _DENSE * (np.ptp(values) + 1)
    return Role.COUNTER if dense and (one_way == 1 or distinct > _FEW_VALUES) else Role.NUMBER


def _fills_a_grid(values: Floats) -> bool:
    """Whether the values are evenly spaced and equally common, as the times of rows in any order are."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= _FEW_VALUES:
        return False
    steps = np.diff(distinct)
    return bool(
        np.mean((np.abs(steps / np.median(steps) - 1) < 0.5) & (counts[1:] == np.median(counts))) > 0.9
    )
