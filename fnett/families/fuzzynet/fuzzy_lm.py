"""`fuzzy-lm`: Levenberg-Marquardt on the network that suits the rows."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field, JsonValue

from fnett.data.fuzzy_rows import FuzzyData
from fnett.errors import InputError
from fnett.families.fuzzynet.blend import Blend
from fnett.families.fuzzynet.choice import best_fit
from fnett.families.fuzzynet.fitting import Fitter
from fnett.families.fuzzynet.forms import Form, candidate_forms
from fnett.families.fuzzynet.model import free_ends, linear_parameters
from fnett.families.fuzzynet.network import FuzzyNetwork, check_exact
from fnett.families.fuzzynet.propagation import Architecture, as_signal
from fnett.families.fuzzynet.selection import FOLDS, selection_splits
from fnett.families.fuzzynet.table_rules import TableRules
from fnett.families.fuzzynet.trainer import MOST_EPOCHS, Hidden, NetworkTrainer
from fnett.families.fuzzynet.widening import widest_cuts, worded_inputs
from fnett.interfaces.trainer import Fit, OnStep


class FuzzyLM(NetworkTrainer):
    """Levenberg-Marquardt, with the kind of network and its ridge chosen from the training rows."""

    name = "fuzzy-lm"

    propagation: Literal["auto", "interval", "exact", "direct"] = "auto"
    """`interval` is the paper's way, `exact` the extension principle, `direct` a network on cuts' ends."""
    weights: Literal["auto", "crisp", "fuzzy"] = "auto"
    """The kind of number that a weight is. `direct` propagation has crisp weights."""
    hidden: Literal["auto"] | Hidden = "auto"
    """How many sigmoid units each hidden layer has. `auto` tries no layer, and one sized to the data."""
    output: Literal["auto", "linear", "sigmoid"] = "auto"
    """The output units. Sigmoid ones suit targets that saturate or crowd at one end of their range."""
    ridge: Literal["auto"] | Annotated[float, Field(ge=0, le=1e6)] = "auto"
    """Penalty on squared weights, for each row. `auto` estimates it from the noise and the weights' size."""
    epochs: int = Field(300, ge=0, le=MOST_EPOCHS)
    """The most steps of the final fit."""

    def check(self, data: FuzzyData) -> None:
        if self.propagation == "direct" and (self.weights == "fuzzy" or self.output == "sigmoid"):
            raise InputError("`propagation: direct` has crisp weights and linear outputs: use `interval`")
        for form in self._forms(data, self._read_start(data, self.hidden, self.output)):
            if form.propagation == "exact":
                check_exact(as_signal(data.inputs(2)))
            self._check_size(data, form.hidden, 2 * self.cuts if form.propagation == "direct" else 1)

    def prepare(self) -> None:
        import scipy.linalg.lapack
        import scipy.optimize  # noqa: F401

        super().prepare()

    def _forms(self, data: FuzzyData, start: FuzzyNetwork | None) -> list[Form]:
        if start is None:
            hidden = None if self.hidden == "auto" else self.hidden
            return candidate_forms(data, self.propagation, self.weights, hidden, self.output)
        form = Form.of(start)
        form = form if self.propagation == "auto" else form._replace(propagation=self.propagation)
        form = form if self.weights == "auto" else form._replace(weights=self.weights)
        if "direct" in (form.propagation, start.propagation) and form != Form.of(start):
            raise InputError(
                f"the network in `start` has `propagation: {start.propagation}`, and a `direct` one, "
                "with its crisp weights, cannot turn into another kind or be made from one"
            )
        return [form]

    def fit(self, data: FuzzyData, rng: np.random.Generator, on_step: OnStep) -> Fit[FuzzyNetwork]:
        start = self._read_start(data, self.hidden, self.output)
        forms = self._forms(data, start)
        ridge = None if self.ridge == "auto" else self.ridge
        blends = ridge is None and start is None and not all(form.encloses for form in forms)
        chooses = len(data) >= FOLDS and (blends or len(forms) > 1)
        splits = selection_splits(len(data), rng, data.groups) if chooses else []
        blend = Blend.weighed(data, self.cuts, splits) if blends else Blend(ridge)
        fitter = Fitter(data, self.cuts, ridge, blend, self.epochs, self.goal, rng, on_step)
        fitted = (
            best_fit(fitter, forms, splits, may_average=self.hidden == "auto")
            if start is None
            else fitter.continued(forms[0].given(start))
        )
        settings: dict[str, JsonValue] = Form.of(fitted.network)._asdict()
        settings |= {"hidden": list(fitted.network.hidden), "ridge": float(f"{fitted.ridge:.2g}")}
        chosen = {option: value for option, value in settings.items() if getattr(self, option) == "auto"}
        figures = {"weight_ambiguity": fitted.network.weight_ambiguity, "work": fitter.work}
        model = self._finished(fitted.network, data)
        return Fit(model, fitted.reason, chosen | {"solver": fitted.solver}, figures)

    def _finished(self, network: FuzzyNetwork, data: FuzzyData) -> FuzzyNetwork:
        """With the rules of a table of words, the widths that it knows, and its count of free parameters."""
        rules, free = None, network.parameters
        if network.propagation == "direct":
            body = Architecture((free_ends(data.input_columns, self.cuts), *network.hidden))
            free = body.count + linear_parameters(data, self.cuts, sum(network.hidden[-1:]))
        if (self.hidden, self.ridge, self.start) == ("auto", "auto", None):
            scalers = network.input_scaler, network.target_scaler
            rules = TableRules.fitted(data, scalers, self.cuts, network.respond)
        if rules is not None:
            free += len(rules.residuals) * free_ends(data.target_columns, self.cuts, centred=False)
        # One layer of interval arithmetic is the extension principle already, as `exact` is.
        is_exact = network.propagation == "exact" or (
            network.propagation == "interval" and not network.hidden
        )
        widens = rules is not None or not (is_exact or self.propagation == "interval")
        network = network.model_copy(update={"rules": rules, "free": free})
        if not widens:
            return network
        widest = widest_cuts(data, network.input_scaler, self.cuts, are_rules=rules is not None)
        return network.model_copy(update={"widest": widest, "worded": worded_inputs(data)})
