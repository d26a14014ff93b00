"""Weka's ARFF files."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from fnett.data.table import Table

START = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|%[^\n]*)*+@relation\b", re.IGNORECASE)
_ATTRIBUTE = r"""(?im)^[ \t]*@attribute\s+("[^"\n]*"|'[^'\n]*'|\S+)\s+"""
_JAVA_DATES = {"yyyy": "%Y", "MM": "%m", "dd": "%d", "HH": "%H", "mm": "%M", "ss": "%S", "SSS": "%f", "'": ""}


def read_arff(text: str, name: str) -> Table:
    import arff

    # The library knows no dates, and would cut the fraction off an "integer", which Weka keeps.
    dates = {key.strip("'\""): form for key, form in re.findall(_ATTRIBUTE + r"date\b(.*)", text)}
    text = re.sub(_ATTRIBUTE + r"date\b.*", r"@attribute \1 string", text)
    text = re.sub(_ATTRIBUTE + r"(integer|real|numeric)\b.*", r"@attribute \1 numeric", text)
    lines = [line.strip() for line in text.split("\n")]
    document = arff.load(iter(lines))
    kinds = dict(document["attributes"])
    frame = pd.DataFrame(document["data"], columns=list(kinds), dtype=object)
    for key, kind in kinds.items():
        if key in dates:
            form = re.sub("|".join(_JAVA_DATES), lambda part: _JAVA_DATES[part[0]], dates[key].strip(' \r"'))
            stamps = pd.to_datetime(frame[key], format=form or "ISO8601", errors="coerce")
            frame[key] = stamps if stamps.count() == frame[key].count() else frame[key]
        elif kind != "STRING":
            frame[key] = frame[key].astype(float if kind == "NUMERIC" else "category")
    filled = [number for number, line in enumerate(lines, 1) if line and not line.startswith("%")]
    return replace(Table.from_frame(frame, name), lines=np.array(filled[len(filled) - len(frame) :]))
