"""The membership functions of a rule base."""

from collections.abc import Sequence

import numpy as np

from fnett.families.sugeno.model import RuleClassifier, RuleModel
from fnett.families.sugeno.words import Wording
from fnett.interfaces.plots import Plot, literal, new_panels

_MOST_PANELS = 6
_MOST_CURVES = 6


def memberships(model: RuleModel, inputs: Sequence[str], targets: Sequence[str]) -> Plot:
    wording = Wording(model, inputs, targets)
    columns = np.sort(np.argsort(-(model.shares[0] @ wording.selectivity[0]), kind="stable")[:_MOST_PANELS])
    values = np.linspace(model.input_scaler.low, model.input_scaler.high, 120)
    encoded = model.encoding.apply(values)
    busiest = np.sort(np.argsort(-model.shares[0], kind="stable")[:_MOST_CURVES])
    figure, panels = new_panels(len(columns))
    for axes, column in zip(panels, columns, strict=True):
        centres, precisions = model.centres[0, :, column], model.precisions[0, :, column]
        rules = busiest if model.sets is None else np.unique(centres, return_index=True)[1]
        for rule in rules:
            label = f"rule {rule + 1}" if model.sets is None else wording.set_word(0, rule, column)
            curve = np.exp(-0.5 * precisions[rule] * (encoded[:, column] - centres[rule]) ** 2)
            axes.plot(values[:, column], curve, label=label)
        axes.set(xlabel=literal(inputs[column]), ylim=(0, 1.05))
        if model.sets is not None and len(rules) <= 5:
            axes.legend(
                loc="lower center",
                bbox_to_anchor=(0.5, 1),
                ncols=3,
                fontsize=7,
                columnspacing=0.8,
                handlelength=1,
            )
    figure.supylabel("membership", fontsize="medium")
    caption = "The fuzzy sets after training"
    if model.sets is None:
        figure.legend(handles=panels[0].lines, loc="outside upper center", ncols=3)
        caption += f", of the {len(busiest)} busiest of {model.rules} rules" * (len(busiest) < model.rules)
    if isinstance(model, RuleClassifier) and model.network_per_class:
        caption += f", in the network for {model.classes[0]}"
    if len(columns) < len(inputs):
        caption += f", on the {len(columns)} inputs that tell the rules apart most"
    return Plot("membership functions", f"{caption}.", figure)
