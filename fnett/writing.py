"""CSV and JSON text in which users' words stay words and no NaN appears."""

import functools
import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"(?![+-][\d.,]+(?:[eE][+-]?\d+)?$)[=+\-@\t\r].", re.DOTALL)
_SPECIAL, _QUOTES = re.compile(r'[,"\r\n]'), '""'
_BLOCK_ROWS = 50_000


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def _csv_lines(rows: Iterable[Sequence[str]]) -> str:
    """From written cells. A lone empty cell gets quotes, as an empty line would not count as a row."""
    return "".join((",".join(row) or _QUOTES * len(row)) + "\n" for row in rows)


def _csv_cell(value: Any) -> str:
    if value is None:
        return ""
    text = guard(value) if isinstance(value, str) else str(value)
    return '"' + text.replace('"', _QUOTES) + '"' if _SPECIAL.search(text) else text


def rows_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    """Rows as CSV under every key that any has. None is an empty cell."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    return _csv_lines([*map(_csv_cell, line)] for line in (names, *(map(row.get, names) for row in rows)))


def frame_csv(frame: "pd.DataFrame") -> str:
    """A frame as CSV, without its index. A missing value is an empty cell."""
    blocks = [_csv_lines([[_csv_cell(str(name)) for name in frame.columns]])]
    for start in range(0, len(frame), _BLOCK_ROWS):
        columns = [_csv_cells(column) for _, column in frame.iloc[start : start + _BLOCK_ROWS].items()]
        blocks.append(_csv_lines(zip(*columns, strict=True)))
    return "".join(blocks)


def _csv_cells(column: "pd.Series[Any]") -> list[str]:
    """pydantic writes the shortest exact digits of a number ten times as fast as Python does."""
    from pydantic_core import to_json

    cells = (column.astype(object).where(column.notna(), None) if column.hasnans else column).tolist()
    if column.dtype.kind in "iuf":
        return to_json(cells).decode()[1:-1].replace("null", "").replace("Infinity", "inf").split(",")
    written = functools.cache(_csv_cell)
    return [written(cell) if isinstance(cell, str) else _csv_cell(cell) for cell in cells]


def plain(value: Any) -> Any:
    """The value in JSON's own types, with None for what is not finite."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [plain(part) for part in value]
    return plain(value.tolist()) if hasattr(value, "tolist") else value


def json_text(value: Any) -> str:
    """Indented JSON. A list has one item on each line, which is quick to write and easy to search."""
    value = plain(value)
    if isinstance(value, list):
        return "[\n" + ",\n".join(json.dumps(item, ensure_ascii=False) for item in value) + "\n]\n"
    return json.dumps(value, ensure_ascii=False, indent=1) + "\n"


def setting_text(value: Any) -> str:
    """An option's value as a spec would have it."""
    if isinstance(value, list | tuple):
        return f"[{','.join(map(setting_text, value))}]"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {setting_text(part)}" for key, part in value.items()) + "}"
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")
