"""A trained network on fuzzy numbers."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from pydantic import PositiveInt, model_validator

from fnett.arrays import Floats
from fnett.data.fuzzy_rows import end_names
from fnett.errors import InputError
from fnett.families.fuzzynet.c import network_core
from fnett.families.fuzzynet.extremes import MOST_FUZZY_INPUTS, extreme_points, fuzzy_inputs, own_ends
from fnett.families.fuzzynet.model import WeightedMap
from fnett.families.fuzzynet.propagation import Architecture, Pass, as_numbers, as_signal
from fnett.families.fuzzynet.table_rules import TableRules
from fnett.families.fuzzynet.widening import extended, too_wide
from fnett.fuzzy import FuzzyArray, alpha_levels
from fnett.interfaces.model import Names

if TYPE_CHECKING:
    from fnett.interfaces.plots import Plot, Run

Propagation: TypeAlias = Literal["interval", "exact", "direct"]
BIAS = "(bias)"

_MEANINGS = {
    "interval": "Cuts pass through the layers by interval arithmetic.",
    "exact": "Each cut of an output is the network's range over that cut of the inputs.",
    "direct": "The ends of all cuts are crisp inputs and outputs, and the outputs are sorted.",
}


def check_exact(inputs: Floats) -> None:
    if (count := fuzzy_inputs(inputs)) > MOST_FUZZY_INPUTS:
        raise InputError(
            f"`propagation: exact` searches at most {MOST_FUZZY_INPUTS} fuzzy inputs, not {count}: "
            "train with `interval` or `direct`"
        )


class FuzzyNetwork(WeightedMap):
    """Layers of sigmoid units and an output layer, on variables scaled to 0..1."""

    kind = "fuzzy-network"

    propagation: Propagation = "interval"
    hidden: tuple[PositiveInt, ...]
    sigmoid_output: bool = False
    weights: Floats
    """(1, count) if crisp and (cuts, 2, count) if fuzzy, as `Architecture` lays them out."""
    bypass: Floats | None = None
    """(outputs, inputs): the straight links of a `direct` network that has hidden layers."""
    widest: Floats | None = None
    """(inputs, cuts): the scaled widths beyond which an input passes by the extension principle."""
    worded: tuple[bool, ...] = ()
    """Beside `widest`: which inputs have labels."""
    rules: TableRules | None = None

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        architecture, direct = self.architecture, self.propagation == "direct"
        shapes = [(1, architecture.count)] + ([] if direct else [(self.cuts, 2, architecture.count)])
        bypass = (architecture.sizes[-1], architecture.sizes[0]) if direct and self.hidden else None
        if self.weights.shape not in shapes or getattr(self.bypass, "shape", None) != bypass:
            raise ValueError("the weights do not fit the layers, variables and cuts")
        return self

    @property
    def architecture(self) -> Architecture:
        ends = 2 * self.cuts if self.propagation == "direct" else 1
        sizes = (ends * len(self.input_scaler.low), *self.hidden, ends * len(self.target_scaler.low))
        return Architecture(sizes, self.sigmoid_output)

    @property
    def is_fuzzy(self) -> bool:
        return self.weights.ndim == 3

    @property
    def parameters(self) -> int:
        if self.free is not None:
            return self.free
        if self.is_fuzzy:  # a trapezoid has four free numbers, however many cuts stand for it
            count = self.architecture.count
            return int(np.linalg.matrix_rank(self.weights.reshape(-1, count), rtol=1e-9)) * count
        return self.weights.size + (0 if self.bypass is None else self.bypass.size)

    @property
    def weight_cuts(self) -> Floats:
        """The weights as (cuts, 2, count), even if they are crisp."""
        return np.broadcast_to(self.weights, (self.cuts, 2, self.weights.shape[-1]))

    @property
    def weight_values(self) -> Floats:
        """Crisp weights (1, count): the mean over the cuts of (L + R) / 2."""
        return self.weights.mean(axis=(0, 1))[None] if self.is_fuzzy else self.weights

    @property
    def weight_ambiguity(self) -> float:
        """The mean over weights and cuts of R - L."""
        return float(np.mean(self.weights[..., -1, :] - self.weights[..., 0, :]))

    def propagate(self, inputs: FuzzyArray) -> FuzzyArray:
        answers = self.respond(inputs.outline)
        if self.widest is not None and (wide := too_wide(inputs, self.widest)).size:
            answers[wide] = extended(self.respond, inputs[wide], self.widest, np.array(self.worded))
            if self.rules is not None:
                answers[wide] = self.rules.joined(inputs[wide].outline, answers[wide])
        return FuzzyArray.from_outline(answers)

    def respond(self, outlines: Floats) -> Floats:
        """The targets' outlines (rows, targets, 2 cuts) for those of the inputs, before any widening."""
        answers = self._directly(outlines) if self.propagation == "direct" else self._by_cuts(outlines)
        return answers if self.rules is None else self.rules.corrected(outlines, answers)

    def _directly(self, outlines: Floats) -> Floats:
        ends = outlines.reshape(len(outlines), -1).T
        outputs = Pass(self.architecture, self.weights, ends[None]).output[0]
        if self.bypass is not None:
            outputs += self.bypass @ ends
        return np.sort(outputs.T.reshape(len(outlines), -1, 2 * self.cuts))

    def _by_cuts(self, outlines: Floats) -> Floats:
        architecture, signal = self.architecture, as_signal(FuzzyArray.from_outline(outlines))
        if self.propagation == "exact":
            check_exact(signal)

        def through(block: Floats) -> Floats:
            if self.propagation == "interval":
                return Pass(architecture, self.weights, block).output
            points = extreme_points(architecture, self.weights, block)
            return own_ends(Pass(architecture, self.weights, points).output)

        blocks = architecture.blocks(len(outlines), 2 * self.cuts)
        return as_numbers(np.concatenate([through(signal[..., block]) for block in blocks], axis=-1)).outline

    def c_core(self, names: Names) -> str:
        return network_core(self)

    def plots(self, names: Names, run: "Run") -> Iterator["Plot"]:
        from fnett.families.fuzzynet import plots

        if self.is_fuzzy:
            yield plots.fuzzy_weights(self, names)

    def describe(self) -> list[str]:
        layout = "-".join(map(str, self.architecture.sizes))
        weights = f"fuzzy weights of mean ambiguity {self.weight_ambiguity:.3g}"
        lines = [
            f"A {layout} network with {weights if self.is_fuzzy else 'crisp weights'} and "
            f"{'sigmoid' if self.sigmoid_output else 'linear'} outputs, on variables scaled to 0..1.",
            f"{self.cuts} cuts, {self.propagation} propagation. {_MEANINGS[self.propagation]}",
        ]
        if self.propagation == "direct":
            lines.append("Below, weights are summed over an input's ends and averaged over a target's.")
        if self.widest is not None:
            lines.append("An input that is wider than any in training passes by the extension principle.")
        if self.rules is not None:
            lines.append(
                f"Near each of {len(self.rules.residuals)} rules in words, a correction that is not "
                "listed makes the answer that rule's own."
            )
        return lines

    def export(self, inputs: Sequence[str], targets: Sequence[str]) -> pd.DataFrame:
        """One row for each cut of each weight. A crisp weight has the cuts 0 and 1.

        `from_0` and `from_1` are the values of the source that scale to 0 and 1, and `to_` likewise.
        """
        ends = 2 * self.cuts if self.propagation == "direct" else 1

        def variables(names: Sequence[str], offset: Floats, scale: Floats) -> pd.DataFrame:
            shown = names if ends == 1 else end_names(names, self.cuts)
            return pd.DataFrame({"": shown, "_0": offset.repeat(ends), "_1": (offset + scale).repeat(ends)})

        def units(names: Sequence[str]) -> pd.DataFrame:
            return pd.DataFrame({"": names, "_0": 0.0, "_1": 1.0})

        nodes = [
            variables(inputs, self.input_scaler.offset, self.input_scaler.scale),
            *(units([f"h{d}.{i + 1}" for i in range(size)]) for d, size in enumerate(self.hidden, 1)),
            variables(targets, self.target_scaler.offset, self.target_scaler.scale),
        ]
        cuts = self.weights if self.is_fuzzy else self.weight_cuts[:2]
        frames = []
        for depth, layer in enumerate(self.architecture.layers(cuts), 1):
            sources, is_last = [nodes[depth - 1], units([BIAS])], depth == len(nodes) - 1
            if is_last and self.bypass is not None:
                sources.append(nodes[0])
                layer = np.concatenate([layer, np.broadcast_to(self.bypass, (2, 2, *self.bypass.shape))], -1)
            links = nodes[depth].add_prefix("to").merge(pd.concat(sources).add_prefix("from"), how="cross")
            lower, upper = layer.transpose(1, 2, 3, 0).reshape(2, -1)
            frames.append(
                links.merge(pd.DataFrame({"alpha": alpha_levels(len(cuts))}), how="cross").assign(
                    layer=depth,
                    propagation=self.propagation,
                    lower=lower,
                    upper=upper,
                    activation="linear" if is_last and not self.sigmoid_output else "sigmoid",
                )
            )
        return pd.concat(frames, ignore_index=True)[list(EXPORTED_COLUMNS)]

    def weight_table(self, inputs: Sequence[str], targets: Sequence[str]) -> pd.DataFrame:
        if self.propagation != "direct":
            return super().weight_table(inputs, targets)
        ends = 2 * self.cuts
        owners = dict(
            zip(end_names([*inputs, *targets], self.cuts), np.repeat([*inputs, *targets], ends), strict=True)
        )
        links = self.export(inputs, targets).query("alpha == 0")
        weight = links["lower"] / np.where(links["layer"] == len(self.hidden) + 1, ends, 1)
        keys = [links["layer"], *(links[side].map(owners).fillna(links[side]) for side in ("from", "to"))]
        return weight.groupby(keys, sort=False).sum().reset_index(name="weight")


EXPORTED_COLUMNS = (
    *("layer", "from", "to", "alpha", "lower", "upper"),
    *("activation", "propagation", "from_0", "from_1", "to_0", "to_1"),
)
