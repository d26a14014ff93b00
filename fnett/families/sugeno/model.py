"""Trained rule bases, for classes and for measured targets."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import model_validator

from fnett.arrays import Floats, Ints
from fnett.data.scaling import Scaler
from fnett.families.sugeno.curves import Curve
from fnett.families.sugeno.network import Networks, expand
from fnett.families.sugeno.warp import Warp
from fnett.interfaces.model import Exhibit, Names
from fnett.interfaces.predictors import Classifier, Decisions, Predictor, Regressor
from fnett.numerics.softmax import softmax

if TYPE_CHECKING:
    from fnett.interfaces.plots import Plot, Run


class RuleModel(Predictor):
    """The fields of `Networks`, in the coordinates of `encoding`, and what the training rows made of them."""

    input_scaler: Scaler
    encoding: Warp
    centres: Floats
    precisions: Floats
    log_weights: Floats
    consequents: Floats
    sets: tuple[int, ...] | None
    """For a grid of rules, each input's count of fuzzy sets. The last input's set changes fastest."""
    shares: Floats
    """(networks, rules): each rule's mean strength on the training rows."""
    spans: Floats
    """(2, networks, rules, inputs): the low and high values that illustrate each set, in original units."""
    middles: Floats | None = None
    """Like `centres`: the mean of the rows where a rule is strongest. Without them, words follow centres."""
    curves: tuple[Curve, ...] = ()

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        networks, rules, inputs = self.centres.shape
        if not (
            self.precisions.shape == self.centres.shape
            and self.spans.shape == (2, *self.centres.shape)
            and self.log_weights.shape == self.shares.shape == (networks, rules)
            and self.consequents.shape == (networks, rules, self._outputs // max(networks, 1), inputs + 1)
            and self.input_scaler.offset.shape == self.encoding.knees.shape == (inputs,)
            and (self.middles is None or self.middles.shape == self.centres.shape)
            and all(0 <= curve.column < inputs for curve in self.curves)
            and (self.sets is None or (len(self.sets), np.prod(self.sets)) == (inputs, rules))
        ):
            raise ValueError("the arrays of the rules do not agree in shape")
        return self

    @property
    @abstractmethod
    def _outputs(self) -> int: ...

    @property
    def networks(self) -> Networks:
        return Networks(self.centres, self.precisions, self.log_weights, self.consequents)

    @property
    def rules(self) -> int:
        """In each network."""
        return int(self.centres.shape[1])

    @property
    def parameters(self) -> int:
        linear = self.consequents.size + sum(curve.heights.size for curve in self.curves)
        if self.sets is not None:
            return linear + 2 * sum(self.sets) * len(self.centres)
        return linear + (2 * self.centres.size + self.rules) * (self.rules > 1)

    def strongest_rules(self, inputs: Floats, count: int, network: Ints | int = 0) -> tuple[Ints, Floats]:
        """Each row's `count` strongest rules in its `network`, and their strengths."""
        count, network = min(count, self.rules), np.broadcast_to(network, len(inputs))
        rules, strengths = np.empty((len(inputs), count), dtype=np.int64), np.empty((len(inputs), count))
        for block in self.networks.blocks(len(inputs)):
            every = self.networks.strengths(expand(self.encoding.apply(inputs[block])))
            own = every[network[block], :, np.arange(every.shape[2])]
            rules[block] = np.argsort(-own, axis=1, kind="stable")[:, :count]
            strengths[block] = np.take_along_axis(own, rules[block], axis=1)
        return rules, strengths

    def show(self, names: Names) -> Exhibit:
        from fnett.families.sugeno.words import Wording

        wording = Wording(self, names)
        return Exhibit(wording.lines(), wording.table())

    def explain(self, inputs: Floats, names: Names) -> dict[str, Any]:
        from fnett.families.sugeno.because import explanation

        return explanation(self, inputs, names)

    def exported(self, form: str, names: Names) -> str:
        from fnett.families.sugeno.export import fis

        return fis(self, names) if form == "fis" else super().exported(form, names)

    def c_core(self, names: Names) -> str:
        from fnett.families.sugeno.export import c_core

        return c_core(self)

    def plots(self, names: Names, run: "Run") -> Iterator["Plot"]:
        from fnett.families.sugeno import plots

        if memberships := plots.memberships(self, names):
            yield memberships
        if self.curves:
            yield plots.curves(self, names)

    def scores(self, inputs: Floats) -> Floats:
        """(outputs, rows), the networks' outputs one after another."""
        return self.networks.outputs(self.encoding.apply(inputs), self.curves).reshape(
            self._outputs, len(inputs)
        )


class RuleRegressor(RuleModel, Regressor):
    kind = "sugeno-regressor"

    target_scaler: Scaler

    @property
    def _outputs(self) -> int:
        return len(self.target_scaler.offset)

    def predict(self, inputs: Floats) -> Floats:
        """(rows, inputs) to (rows, targets), both in original units."""
        return self.target_scaler.undo(self.scores(inputs).T)


class RuleClassifier(RuleModel, Classifier):
    """One network, whose outputs a softmax turns into probabilities, or else one network for each class."""

    kind = "sugeno-classifier"

    class_shares: Floats
    """(networks, rules, classes): the model's answers on the training rows where a rule is the strongest."""
    shares_are_answers: bool = False
    """In files of format 1, `class_shares` are the rows' known classes, weighted by the rule's strength."""

    @model_validator(mode="after")
    def _class_shares_agree(self) -> Self:
        if self.class_shares.shape != (*self.shares.shape, len(self.classes)):
            raise ValueError("class_shares should have one entry for each rule and class")
        return self

    @property
    def _outputs(self) -> int:
        return len(self.classes)

    @property
    def network_per_class(self) -> bool:
        return len(self.centres) > 1

    def probabilities(self, inputs: Floats) -> Floats:
        """(rows, classes), each row summing to 1."""
        outputs = self.scores(inputs)
        if not self.network_per_class:
            return softmax(outputs).T
        # A network's output may fall below zero. If all do, the highest takes the whole membership.
        highest = outputs.max(axis=0)
        memberships = np.where(highest > 0, np.maximum(outputs, 0), outputs == highest)
        return np.asarray(memberships / memberships.sum(axis=0)).T

    def classify(self, inputs: Floats) -> Decisions:
        probabilities = self.probabilities(inputs)
        return Decisions(probabilities.argmax(axis=1), probabilities)
