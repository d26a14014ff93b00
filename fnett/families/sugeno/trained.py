"""Networks become a model by one pass over the training rows, which records where each rule fires."""

from typing import Any, NamedTuple

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.data.scaling import Scaler
from fnett.families.sugeno.encoding import Encoding
from fnett.families.sugeno.model import RuleClassifier, RuleRegressor
from fnett.families.sugeno.network import Networks, expand


class Trained(NamedTuple):
    networks: Networks
    encoding: Encoding
    sets: tuple[int, ...] | None

    def regressor(self, inputs: Floats, target_scaler: Scaler) -> RuleRegressor:
        fields, _ = self._survey(inputs, np.zeros(len(inputs), dtype=np.int64), 1)
        return RuleRegressor(**fields, target_scaler=target_scaler)

    def classifier(self, inputs: Floats, labels: Ints, classes: tuple[str, ...]) -> RuleClassifier:
        fields, class_shares = self._survey(inputs, labels, len(classes))
        return RuleClassifier(**fields, classes=classes, class_shares=class_shares)

    def _survey(self, inputs: Floats, labels: Ints, classes: int) -> tuple[dict[str, Any], Floats]:
        """The fields of a `RuleModel`, and each rule's share of each class."""
        networks = Networks(*(np.array(array, dtype=float) for array in self.networks))
        width = inputs.shape[1]
        moments = np.zeros((*networks.log_weights.shape, 2 * width + 1))
        by_class = np.zeros((*networks.log_weights.shape, classes))
        for block in networks.blocks(len(inputs)):
            terms = expand(self.encoding.apply(inputs[block]))
            strengths = networks.strengths(terms)
            moments += strengths @ terms.T
            by_class += strengths @ (labels[block, None] == np.arange(classes)).astype(float)
        squares, means, totals = np.split(moments, [width, 2 * width], axis=2)

        if self.sets is None:
            middle = means / totals
            reach = np.sqrt(np.maximum(squares / totals - middle**2, 0))
        else:  # a grid's set serves many rules, so it is shown by its cut at one half
            middle, reach = networks.centres, np.sqrt(2 * np.log(2) / networks.precisions)
        scaler = Scaler.standard(inputs)
        spans = self.encoding.undo(np.array([middle - reach, middle + reach])).clip(scaler.low, scaler.high)
        fields = {"input_scaler": scaler, "encoding": self.encoding, "sets": self.sets, "spans": spans}
        return networks._asdict() | fields | {"shares": totals[..., 0] / len(inputs)}, by_class / totals
