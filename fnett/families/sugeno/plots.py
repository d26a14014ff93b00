"""The membership functions of a rule base, and the curves that its consequents use."""

import numpy as np

from fnett.families.sugeno.conditions import Conditions
from fnett.families.sugeno.curves import along
from fnett.families.sugeno.model import RuleClassifier, RuleModel
from fnett.interfaces.model import Names
from fnett.interfaces.plots import Plot, literal, new_panels

_MOST_PANELS = 6
_MOST_RULES = 5
_POINTS = 200


def memberships(model: RuleModel, names: Names) -> Plot | None:
    """None where no number has more than one set."""
    conditions = Conditions(model, names.features)
    numbers = np.array([not feature.is_indicator for feature in names.features])
    telling = model.shares[0] @ conditions.selectivity[0] * numbers
    columns = np.sort(np.argsort(-telling, kind="stable")[: min(_MOST_PANELS, np.count_nonzero(telling))])
    if not len(columns):
        return None
    values = np.linspace(model.input_scaler.low, model.input_scaler.high, _POINTS)
    warped = model.encoding.apply(values)
    busiest = np.sort(np.argsort(-model.shares[0], kind="stable")[:_MOST_RULES])
    figure, panels = new_panels(len(columns))
    figure.set_figheight(figure.get_figheight() * 1.15)  # for the words above each panel
    for axes, column in zip(panels, columns, strict=True):
        centres, precisions = model.centres[0, :, column], model.precisions[0, :, column]
        rules = busiest if model.sets is None else np.unique(centres, return_index=True)[1]
        for rule in rules:
            word = conditions.word(0, rule, column)
            degrees = np.exp(-0.5 * precisions[rule] * (warped[:, column] - centres[rule]) ** 2)
            axes.plot(values[:, column], degrees, label=word if model.sets else f"{rule + 1}: {word}")
        axes.set(xlabel=literal(names.inputs[column]), ylim=(0, 1.05))
        if len(rules) <= _MOST_RULES:
            compact = {"fontsize": 7, "columnspacing": 0.8, "handlelength": 1, "frameon": False}
            axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3 if model.sets else 2, **compact)
    figure.supylabel("membership", fontsize="medium")
    caption = "The fuzzy sets after training"
    if model.sets is None and len(busiest) < model.rules:
        caption += f", of the {len(busiest)} busiest of {model.rules} rules"
    if isinstance(model, RuleClassifier) and model.network_per_class:
        caption += f", in the network for {model.classes[0]}"
    if len(columns) < numbers.sum():
        caption += f", on the {len(columns)} inputs that tell the rules apart most"
    if model.sets is None:
        caption += ". Each has its rule's number, and a word for the rows on which that rule fires"
    return Plot("membership functions", f"{caption}.", figure)


def curves(model: RuleModel, names: Names) -> Plot:
    slopes = np.einsum("r,rkj->j", model.shares[0], np.abs(model.consequents[0]))
    shown = sorted(model.curves, key=lambda curve: -slopes[curve.column] * curve.off_line.std())[
        :_MOST_PANELS
    ]
    values = np.linspace(model.input_scaler.low, model.input_scaler.high, 2 * _POINTS)
    heights = model.encoding.scaler.undo(along(model.curves, model.encoding.apply(values)))
    figure, panels = new_panels(len(shown))
    for axes, curve in zip(panels, shown, strict=True):
        axes.plot(values[:, curve.column], heights[:, curve.column])
        axes.set(xlabel=literal(names.inputs[curve.column]))
    figure.supylabel("curve", fontsize="medium")
    caption = "The learned curves that the rules' equations use in place of these inputs"
    if len(shown) < len(model.curves):
        caption += f": the {len(shown)} of {len(model.curves)} that matter most"
    return Plot("curves", f"{caption}.", figure)
