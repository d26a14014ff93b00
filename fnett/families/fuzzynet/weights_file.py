"""Reading a network back from the CSV that `FuzzyNetwork.export` gives, edited or not."""

from collections import defaultdict
from collections.abc import Sequence
from typing import cast, get_args

import numpy as np

from fnett.arrays import Floats
from fnett.data.fuzzy_rows import FuzzyData, end_names
from fnett.data.reading.reader import parse_table
from fnett.data.scaling import Scaler
from fnett.errors import InputError, suggest
from fnett.families.fuzzynet.network import BIAS, EXPORTED_COLUMNS, FuzzyNetwork, Propagation
from fnett.fuzzy import alpha_levels
from fnett.names import fold_name
from fnett.options import Attachment


class _WeightRows:
    """The file's rows, by layer, unit and source."""

    def __init__(self, file: Attachment, cuts: int) -> None:
        self.table = parse_table(file.content, file.name, wanted=EXPORTED_COLUMNS)
        self._levels = alpha_levels(cuts)
        self._cuts = self.table.numbers(["alpha", "lower", "upper"])
        self._ranges = {side: self.table.numbers([f"{side}_0", f"{side}_1"]) for side in ("from", "to")}
        self._names = {side: self.table.texts(side) for side in ("from", "to")}
        self.activations = [fold_name(text) for text in self.table.texts("activation")]
        layers: dict[float, dict[tuple[str, str], list[int]]] = defaultdict(lambda: defaultdict(list))
        keys = zip(self.table.column("layer"), self._names["to"], self._names["from"], strict=True)
        for row, (layer, unit, source) in enumerate(keys):
            layers[layer][fold_name(unit), fold_name(source)].append(row)
        self.layers = [layers[number] for number in sorted(layers)]

    def units(self, depth: int) -> list[str]:
        return list(dict.fromkeys(unit for unit, _ in self.layers[depth]))

    def matrix(self, depth: int, units: Sequence[str], sources: Sequence[str]) -> Floats:
        """(cuts, 2, units, sources). The layer must hold these weights and no others."""
        layer = self.layers[depth]
        known = {"to": dict.fromkeys(map(fold_name, units)), "from": dict.fromkeys(map(fold_name, sources))}
        for key, rows in layer.items():
            for side, name, names in zip(known, key, (units, sources), strict=True):
                if name not in known[side]:
                    typed = self._names[side][rows[0]]
                    raise self.table.error(rows[0], side, f"unknown {typed!r}: {suggest(typed, names)}")
        weights = []
        for unit, folded_unit in zip(units, known["to"], strict=True):
            for source, folded_source in zip(sources, known["from"], strict=True):
                if (folded_unit, folded_source) not in layer:
                    raise InputError(f"{self.table.source} has no weight from {source!r} to {unit!r}")
                weights.append(self._weight(layer[folded_unit, folded_source]))
        return np.stack(weights, axis=-1).reshape(-1, 2, len(units), len(sources))

    def _weight(self, rows: list[int]) -> Floats:
        """(cuts, 2). Between the levels that the file gives, the ends follow straight lines."""
        rows = sorted(rows, key=lambda row: self._cuts[row, 0])
        below = (-1.0, -np.inf, np.inf)
        for row in rows:
            alpha, lower, upper = self._cuts[row].tolist()
            if not 0 <= alpha <= 1 or alpha == below[0]:
                raise self.table.error(row, "alpha", "a weight's levels should be distinct and from 0 to 1")
            if lower > upper:
                raise self.table.error(row, "lower", f"{lower:g} is above the upper end, {upper:g}")
            if lower < below[1] or upper > below[2]:
                column = "lower" if lower < below[1] else "upper"
                raise self.table.error(
                    row, column, f"the cut should lie inside the one at alpha {below[0]:g}"
                )
            below = (alpha, lower, upper)
        alphas, *ends = self._cuts[rows].T
        return np.array([np.interp(self._levels, alphas, end) for end in ends]).T

    def scaler(self, side: str, depth: int, names: Sequence[str], seen: Scaler) -> Scaler:
        """The scaling that the weights were made for, with the range that the present rows span."""
        first_rows = {key[side == "from"]: rows[0] for key, rows in reversed(self.layers[depth].items())}
        rows = [first_rows[fold_name(name)] for name in names]
        zero, one = self._ranges[side][rows].T
        if (one <= zero).any():
            raise self.table.error(
                rows[int(np.argmax(one <= zero))], f"{side}_1", f"should be above {side}_0"
            )
        return Scaler(offset=zero, scale=one - zero, low=seen.low, high=seen.high)

    def propagation(self) -> Propagation:
        ways = [fold_name(text) for text in self.table.texts("propagation")]
        for row, way in enumerate(ways):
            if way != ways[0] or way not in get_args(Propagation):
                raise self.table.error(
                    row, "propagation", "should be one of interval, exact and direct throughout"
                )
        return cast(Propagation, ways[0])

    def has_sigmoid_output(self) -> bool:
        last = self.activations[next(iter(self.layers[-1].values()))[0]]
        for layer in self.layers:
            expected = last if layer is self.layers[-1] and last == "linear" else "sigmoid"
            for row in (row for rows in layer.values() for row in rows if self.activations[row] != expected):
                raise self.table.error(
                    row, "activation", "hidden units are sigmoid; outputs all sigmoid or all linear"
                )
        return last == "sigmoid"


def read_network(file: Attachment, data: FuzzyData, cuts: int) -> FuzzyNetwork:
    """The network in a file, for this data's variables."""
    rows = _WeightRows(file, cuts)
    if not rows.layers:
        raise InputError(f"{file.name} holds no weights")
    propagation = rows.propagation()
    direct = propagation == "direct"
    own_cuts = len(rows.units(-1)) / (2 * len(data.target_names))
    if direct and own_cuts != cuts and own_cuts.is_integer():
        raise InputError(f"{file.name} is a `direct` network for `cuts: {own_cuts:g}`")
    inputs, targets = (
        end_names(names, cuts) if direct else list(names) for names in (data.input_names, data.target_names)
    )
    hidden = [rows.units(depth) for depth in range(len(rows.layers) - 1)]
    bypassed = inputs if direct and hidden else []
    nodes = [inputs, *hidden]
    layers = [rows.matrix(depth, units, [*nodes[depth], BIAS]) for depth, units in enumerate(hidden)]
    last = rows.matrix(-1, targets, [*nodes[-1], BIAS, *bypassed])
    own, bypass = np.split(last, [len(nodes[-1]) + 1], axis=-1)
    weights = np.concatenate([layer.reshape(cuts, 2, -1) for layer in [*layers, own]], axis=-1)
    is_crisp = all((part == part[0, 0]).all() for part in (weights, bypass))
    sigmoid_output = rows.has_sigmoid_output()
    if direct and (sigmoid_output or not is_crisp):
        raise InputError(f"{file.name} is a `direct` network, which has crisp weights and linear outputs")
    step = 2 * cuts if direct else 1
    input_scaler, target_scaler = data.scalers()
    return FuzzyNetwork(
        cuts=cuts,
        input_scaler=rows.scaler("from", 0, inputs[::step], input_scaler),
        target_scaler=rows.scaler("to", -1, targets[::step], target_scaler),
        propagation=propagation,
        hidden=tuple(map(len, hidden)),
        sigmoid_output=sigmoid_output,
        weights=weights[0, :1] if is_crisp else weights,
        bypass=bypass[0, 0] if bypassed else None,
    )
