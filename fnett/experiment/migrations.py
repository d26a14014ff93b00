"""From the header of each earlier model format to the next. A model's own fields are `Model.upgraded`."""

from collections.abc import Callable
from typing import Any

Header = dict[str, Any]

_KIND_OF_TASK = {
    "fuzzy": "fuzzy-network",
    "classify": "sugeno-classifier",
    "regress": "sugeno-regressor",
    "cluster": "map",
    "decode": "receiver",
    "identify": "narx",
}
_KIND_OF_TRAINER = {
    "agcrisp": "polynomial-fuzzy-network",
    "fuzzy-linear": "fuzzy-linear",
    "esn": "echo-state",
}


def _from_1(header: Header) -> Header:
    """Format 1 named the trainer and not the kind, and had no encoder, as all inputs were numbers."""
    task, layout, fields = header["task"], dict(header["layout"]), header["model"]
    if task in ("classify", "regress", "cluster", "identify"):
        seen = fields["scaler" if task in ("cluster", "identify") else "input_scaler"]
        columns = zip(layout["inputs"], seen["low"], seen["high"], seen["offset"], strict=False)
        inputs = [{"name": name, "low": low, "high": high, "fill": mean} for name, low, high, mean in columns]
        layout["encoder"] = {"inputs": inputs}
    if task == "regress":
        layout["target_scaler"] = fields["target_scaler"]
    kind = _KIND_OF_TRAINER.get(header["trainer"], _KIND_OF_TASK[task])
    return header | {
        "format": 2,
        "layout": layout,
        "reading": {"columns": header["columns"]},
        "model": {"kind": kind, "version": 1, "fields": fields},
    }


MIGRATIONS: dict[int, Callable[[Header], Header]] = {1: _from_1}
