"""Networks become a model by one pass over the training rows, which records where each rule fires."""

from typing import Any, NamedTuple

import numpy as np

from fnett.arrays import Floats
from fnett.data.scaling import Scaler
from fnett.families.sugeno.curves import Curve
from fnett.families.sugeno.model import RuleClassifier, RuleRegressor
from fnett.families.sugeno.network import Networks, expand
from fnett.families.sugeno.warp import Warp


class Trained(NamedTuple):
    networks: Networks
    warp: Warp
    sets: tuple[int, ...] | None
    curves: tuple[Curve, ...] = ()

    def regressor(self, inputs: Floats, target_scaler: Scaler) -> RuleRegressor:
        return RuleRegressor(**self._survey(inputs)[0], target_scaler=target_scaler)

    def classifier(self, inputs: Floats, classes: tuple[str, ...]) -> RuleClassifier:
        fields, wins = self._survey(inputs)
        shares = wins / np.maximum(wins.sum(axis=2, keepdims=True), 1)
        return RuleClassifier(**fields, classes=classes, class_shares=shares, shares_are_answers=True)

    def _survey(self, inputs: Floats) -> tuple[dict[str, Any], Floats]:
        """The fields of a `RuleModel`, and how often each output is highest where each rule is strongest."""
        networks = Networks(*(np.array(array, dtype=float) for array in self.networks))
        (count, rules, outputs, _), width = networks.consequents.shape, inputs.shape[1]
        moments, wins = np.zeros((count, rules, 2 * width + 1)), np.zeros((count, rules, count * outputs))
        shares = np.zeros((count, rules))
        for block in networks.blocks(len(inputs)):
            terms = expand(self.warp.apply(inputs[block]))
            strengths = networks.strengths(terms)
            strongest = strengths.argmax(axis=1)
            shares += strengths.sum(axis=2) / len(inputs)
            # A rule that never leads is described by the rows on which it fires at all.
            moments += ((strongest[:, None] == np.arange(rules)[:, None]) + 1e-9 * strengths) @ terms.T
            highest = networks.forward(terms, self.curves)[0].reshape(count * outputs, -1).argmax(axis=0)
            np.add.at(wins, (np.arange(count)[:, None], strongest, highest), 1)
        squares, sums, totals = np.split(moments, [width, 2 * width], axis=2)

        if self.sets is None:
            middles = sums / totals
            reach = np.sqrt(np.maximum(squares / totals - middles**2, 0))
        else:  # a grid's set serves many rules, so it is shown by its cut at one half
            middles, reach = networks.centres, np.sqrt(2 * np.log(2) / networks.precisions)
        scaler = Scaler.standard(inputs)
        fields = {
            "input_scaler": scaler,
            "encoding": self.warp,
            "curves": self.curves,
            "sets": self.sets,
            "shares": shares,
            "spans": self.warp.undo(np.array([middles - reach, middles + reach])).clip(
                scaler.low, scaler.high
            ),
            "middles": None if self.sets else middles,
        }
        return networks._asdict() | fields, wins
