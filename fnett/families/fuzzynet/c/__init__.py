"""A network as C99: its constants, and the pieces of C text that its form needs.

Each number is an outline of ENDS ends. `respond` takes and gives them in scaled units.
"""

from typing import TYPE_CHECKING

import numpy as np

from fnett import c99
from fnett.arrays import Floats
from fnett.families.fuzzynet import extremes
from fnett.families.fuzzynet.c.propagation import CORE, DIRECT, EXACT, INTERVAL, LAYERS, NEST, SORT
from fnett.families.fuzzynet.c.widening import NO_RULES, RULES, WIDENING
from fnett.families.fuzzynet.model import WeightedMap
from fnett.families.fuzzynet.table_rules import WIDTH_WEIGHT
from fnett.families.fuzzynet.widening import CORNERED_INPUTS, HALVINGS, PLACES, ROUNDING, SWEEPS

if TYPE_CHECKING:
    from fnett.families.fuzzynet.network import FuzzyNetwork


def network_core(network: "FuzzyNetwork") -> str:
    architecture, rules, way = network.architecture, network.rules, network.propagation
    weights = network.weights if network.is_fuzzy else network.weights[None]
    parts = [_head(network, architecture.sizes, weights, len(network.hidden) + network.sigmoid_output)]
    parts += [SORT] * (way == "direct" or rules is not None)
    parts += [NEST] * (way != "direct" or network.widest is not None)
    if way == "direct":
        parts += [_bypass(network.bypass), DIRECT]
    elif way == "exact":
        parts += [c99.sizes(GRID_POINTS=extremes.MOST_GRID_POINTS)]
        parts += [c99.constants(grid_spacing=extremes.GRID_SPACING), LAYERS, EXACT]
    else:
        parts += [LAYERS, INTERVAL]
    if network.widest is None:
        assert rules is None, "a table's rules come with its widths"
        return "".join([*parts, CORE.format(steps="network(x, y);")])
    parts += ["\n", c99.sizes(CORNERED=CORNERED_INPUTS, PLACES=PLACES, HALVINGS=HALVINGS, SWEEPS=SWEEPS)]
    parts += [c99.constants(rounding=ROUNDING, widest=network.widest, worded=np.array(network.worded))]
    if rules is None:
        return "".join([*parts, NO_RULES, WIDENING, CORE.format(steps="if (!widen(x, y)) respond(x, y);")])
    count = len(rules.residuals)
    outlines = {
        name: getattr(rules, name).reshape(count, -1) for name in ("conditions", "conclusions", "residuals")
    }
    parts += [c99.sizes(RULES=count), c99.constants(width_weight=WIDTH_WEIGHT, reach=rules.reach, **outlines)]
    steps = "if (widen(x, y)) join_rules(x, y);\n    else respond(x, y);"
    return "".join([*parts, RULES, WIDENING, CORE.format(steps=steps)])


def linear_core(model: WeightedMap, layer: Floats) -> str:
    """For one `layer` (target ends, input ends + 1), with the biases last."""
    head = _head(model, (layer.shape[1] - 1, len(layer)), layer.reshape(1, 1, -1), sigmoid_layers=0)
    return "".join([head, SORT, _bypass(None), DIRECT, CORE.format(steps="network(x, y);")])


def _head(model: WeightedMap, units: tuple[int, ...], weights: Floats, sigmoid_layers: int) -> str:
    inputs, targets = model.input_scaler, model.target_scaler
    return "".join(
        [
            c99.sizes(INPUTS=len(inputs.low), TARGETS=len(targets.low), CUTS=model.cuts, ENDS=2 * model.cuts),
            c99.sizes(LAYERS=len(units) - 1, SIGMOID_LAYERS=sigmoid_layers, MOST_UNITS=max(units)),
            c99.sizes(WEIGHT_CUTS=weights.shape[0], WEIGHT_ENDS=weights.shape[1]),
            c99.comment(
                "Each variable's offset and scale. An input whose range is one number has no effect."
            ),
            c99.constants(
                input_scaling=np.column_stack([inputs.offset, inputs.scale, inputs.low, inputs.high]),
                target_scaling=np.column_stack([targets.offset, targets.scale]),
            ),
            c99.comment(
                "For each cut and end: layer by layer and unit by unit, the slopes and then the bias."
            ),
            c99.constants(units=np.array(units), weights=weights),
        ]
    )


def _bypass(links: Floats | None) -> str:
    links = np.empty((0, 0)) if links is None else links
    return "\n" + c99.sizes(BYPASSED=links.shape[1]) + c99.constants(bypass=links.ravel())
