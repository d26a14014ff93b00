"""How `fuzzy-lm` picks a form: short trials on some rows, then the winner on all of them."""

from collections.abc import Sequence

from fnett.arrays import Floats, Ints
from fnett.families.fuzzynet.fitting import SECOND_ORDER, Effort, Fitted, Fitter
from fnett.families.fuzzynet.forms import LINEAR, Form, fuzzy_variables, mean_network
from fnett.families.fuzzynet.network import Network
from fnett.families.fuzzynet.selection import LEAST_ROWS, race, replaces, selection_splits

_TRIAL = Effort(steps=30, tolerance=1e-2, is_final=False)
_MEMBER = Effort(steps=50, tolerance=3e-3, is_final=False)
_ROWS_PER_PARAMETER = 6
_COMMITTEE = 4
_MOST_COMMITTEE_ROWS = {"direct": 5000, "interval": 2000, "exact": 500}
_NOISY_RIDGE = 1e-4


def best_fit(fitter: Fitter, forms: Sequence[Form], *, may_average: bool) -> Fitted:
    data = fitter.data
    if len(forms) == 1 or len(data) < LEAST_ROWS:
        return fitter.fresh(forms[0], data, fitter.final)
    warm = min(_winning_trials(fitter, forms), key=lambda trial: fitter.mean_error(trial.network))
    form = Form.of(warm.network)
    if warm.solver != SECOND_ORDER:  # rows that a trial has seen cannot say when to stop
        return fitter.fresh(form, data, fitter.final)
    fitted = fitter.fit(warm.network, data, fitter.final, ridge=warm.ridge)
    is_noisy = fitted.ridge * len(data) > _NOISY_RIDGE and fitted.reason != "goal reached"
    if may_average and is_noisy and form.hidden and len(data) <= _MOST_COMMITTEE_ROWS[form.propagation]:
        return fitted._replace(network=_committee(fitter, fitted.network))
    return fitted


def _winning_trials(fitter: Fitter, forms: Sequence[Form]) -> list[Fitted]:
    data = fitter.data
    splits = selection_splits(len(data), fitter.rng)
    trials: dict[Form, list[Fitted]] = {form: [] for form in forms}

    def held_out_errors(form: Form, fitted: Ints, held: Ints) -> Floats:
        trials[form].append(fitter.fresh(form, data.take(fitted), _TRIAL))
        return fitter.errors(trials[form][-1].network, data.take(held))

    def training_error(form: Form) -> float:
        fits = zip(trials[form], splits, strict=False)
        return sum(fitter.mean_error(trial.network, data.take(rows)) for trial, (rows, _) in fits)

    def is_simpler(form: Form) -> bool:
        """It has one weight for all of an input's ends, and yet fits about as well as the linear map."""
        return (
            not form.hidden
            and form.weights == "crisp"
            and fuzzy_variables(data.inputs(2)) > 0
            and len(data) >= _ROWS_PER_PARAMETER * trials[form][0].parameters
            and training_error(form) < 1.25 * training_error(LINEAR)
        )

    errors = race(forms, splits, held_out_errors, protected=LINEAR)
    ranked = sorted(errors, key=lambda form: errors[form].mean())
    if LINEAR in errors:
        ranked = [f for f in ranked if f == LINEAR or replaces(errors[f], errors[LINEAR], is_simpler(f))]
    return trials[ranked[0]]


def _committee(fitter: Fitter, network: Network) -> Network:
    """On noisy rows, networks from other starts err in other ways, so their mean errs less."""
    others = [fitter.fresh(Form.of(network), fitter.data, _MEMBER).network for _ in range(_COMMITTEE - 1)]
    bound = 2 * fitter.mean_error(network)
    return mean_network([network, *(other for other in others if fitter.mean_error(other) < bound)])
