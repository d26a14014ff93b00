"""A picture of the rules' conditions."""

from collections.abc import Iterator, Sequence

import numpy as np

from fnett.arrays import Floats
from fnett.data.features import Feature
from fnett.families.rules.table import RuleTable
from fnett.interfaces.plots import Plot, literal, new_panels

_MOST_PANELS = 9


def conditions(rules: RuleTable, ranges: Floats, features: Sequence[Feature]) -> Iterator[Plot]:
    """A panel for each numeric input, in the order in which the rules first name them."""
    shown = [own for own in dict.fromkeys(rules.feature.tolist()) if not features[own].is_indicator]
    if not shown:
        return
    figure, panels = new_panels(min(len(shown), _MOST_PANELS))
    grid = np.linspace(ranges[:, 0], ranges[:, 1], 400)
    for feature, panel in zip(shown, panels, strict=False):
        for condition in np.flatnonzero(rules.feature == feature).tolist():
            panel.plot(grid[:, feature], rules.degree(condition, grid), label=str(rules.rule[condition] + 1))
        panel.set(xlabel=literal(features[feature].input), yticks=[0, 0.5, 1])
        panel.legend(
            title="rule", fontsize="x-small", title_fontsize="x-small", ncols=1 + len(panel.lines) // 6
        )
    yield Plot("conditions", "How far each rule's condition holds, over the range of its input.", figure)
