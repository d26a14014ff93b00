"""The membership functions of a network's fuzzy weights."""

import numpy as np

from fnett.families.fuzzynet.network import FuzzyNetwork
from fnett.interfaces.model import Names
from fnett.interfaces.plots import Plot, literal, new_figure

_MOST_WEIGHTS = 24


def fuzzy_weights(network: FuzzyNetwork, names: Names) -> Plot:
    cuts = network.export(names.inputs, names.targets)
    supports = cuts[cuts["alpha"] == 0]
    widest = (supports["upper"] - supports["lower"]).nlargest(_MOST_WEIGHTS).index
    figure = new_figure(height=1 + 0.2 * len(widest))
    axes = figure.subplots()
    labels = []
    for line, first in enumerate(widest[::-1]):
        weight = cuts.iloc[first : first + network.cuts]
        # Weights lie far apart for their widths, so each is drawn around the middle of its own core.
        core = weight.iloc[-1]
        middle = (core["lower"] + core["upper"]) / 2
        ends = weight["lower"] - middle, weight["upper"] - middle
        axes.fill_betweenx(line + 0.85 * weight["alpha"], *ends, color="C0", linewidth=1)
        labels.append(literal(f"{core['from']} → {core['to']}: {middle:.3g}"))
    axes.set_yticks(np.arange(len(labels)) + 0.4, labels, fontsize="small")
    axes.set_xlabel("distance from the middle of the weight's core, on variables scaled to 0..1")
    axes.margins(y=0.01)
    caption = f"Membership functions of the {len(widest)} widest of {len(supports)} weights."
    return Plot("fuzzy weights", caption, figure)
