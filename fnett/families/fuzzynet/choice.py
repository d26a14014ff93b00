"""How `fuzzy-lm` picks a form: short trials on some rows, then the winner on all of them."""

from collections.abc import Iterator, Sequence

from fnett.arrays import Floats, Ints
from fnett.data.fuzzy_rows import FuzzyData
from fnett.data.splits import Split, holdout
from fnett.families.fuzzynet.fitting import SECOND_ORDER, Effort, Fitted, Fitter
from fnett.families.fuzzynet.forms import LINEAR, Form, fuzzy_variables, mean_network
from fnett.families.fuzzynet.network import FuzzyNetwork
from fnett.families.fuzzynet.selection import race, replaces, ties

_TRIAL = Effort(steps=30, tolerance=1e-2, is_final=False)
"""Enough to rank forms, whose errors differ by more than further steps would gain."""
_MEMBER = Effort(steps=50, tolerance=3e-3, is_final=False)
_MEMBERS = 3
"""Beside the first. A mean of four has a quarter of the variance that starts add."""
_BAGGED = _MEMBER._replace(caution=1 / 3)
"""A mean of networks on different rows cancels what each overfits, so each can follow finer detail."""
_BAGS, _BAGGED_SHARE = 7, 0.8
"""`direct` members are quick enough to have this many, each on this share of the rows."""
_MOST_COMMITTEE_ROWS = {"direct": 5000, "interval": 2000, "exact": 500}
"""With more, starts agree anyway, and a member of each kind takes about a second."""
_NOISY_RIDGE = 1e-4
"""Times the rows. Rows without noise drive the estimated ridge far below this."""
_STRAY = 2
"""A member with this many times the first one's error is stuck in a poor minimum."""


def best_fit(fitter: Fitter, forms: Sequence[Form], splits: Sequence[Split], *, may_average: bool) -> Fitted:
    data = fitter.data
    if len(forms) == 1 or not splits:
        return fitter.fresh(forms[0], data, fitter.final)
    warm = min(_winning_trials(fitter, forms, splits), key=lambda trial: fitter.mean_error(trial.network))
    form = Form.of(warm.network)
    if warm.solver != SECOND_ORDER:  # rows that a trial has seen cannot say when to stop
        return fitter.fresh(form, data, fitter.final)
    fitted = fitter.fit(warm.network, data, fitter.final, ridge=warm.ridge)
    is_noisy = fitted.ridge * len(data) > _NOISY_RIDGE and fitted.reason != "goal reached"
    if may_average and is_noisy and form.hidden and len(data) <= _MOST_COMMITTEE_ROWS[form.propagation]:
        return fitted._replace(network=_committee(fitter, fitted.network))
    return fitted


def _winning_trials(fitter: Fitter, forms: Sequence[Form], splits: Sequence[Split]) -> list[Fitted]:
    trials: dict[Form, list[Fitted]] = {form: [] for form in forms}

    def held_out_errors(running: Sequence[Form], fitted: Ints, held: Ints) -> Iterator[Floats]:
        rows = fitter.data.take(fitted)
        for form, trial in zip(running, fitter.each([(form, rows) for form in running], _TRIAL), strict=True):
            trials[form].append(trial)
            yield fitter.errors(trial.network, fitter.data.take(held))

    errors = race(forms, splits, held_out_errors, incumbent=LINEAR)
    # People write rules by combining the words themselves, so there the form to beat has one weight a word.
    sums = [form for form in errors if form.is_weighted_sum] if _is_in_words(fitter.data) else []
    return trials[winner(errors, min(sums, key=lambda form: errors[form].mean(), default=LINEAR))]


def _is_in_words(data: FuzzyData) -> bool:
    names = (*data.input_names, *data.target_names)
    has_labels = all(name in data.words and data.words[name].labels for name in names)
    return has_labels and fuzzy_variables(data.inputs(2)) > 0 and fuzzy_variables(data.targets(2)) > 0


def winner(errors: dict[Form, Floats], incumbent: Form = LINEAR) -> Form:
    """The best form that may replace the incumbent. Where forms tie, one that encloses."""
    ranked = sorted(errors, key=lambda form: errors[form].mean())
    best = next(
        form
        for form in ranked
        if form == incumbent or incumbent not in errors or replaces(errors[form], errors[incumbent])
    )
    if best.encloses:
        return best
    rivals = (form for form in errors if form.encloses and len(form.hidden) <= len(best.hidden))
    return next((form for form in rivals if ties(errors[form], errors[best])), best)


def _committee(fitter: Fitter, network: FuzzyNetwork) -> FuzzyNetwork:
    """On noisy rows, networks from other starts err in other ways, so their mean errs less."""
    form, data = Form.of(network), fitter.data
    if form.encloses:
        members = fitter.each([(form, data)] * _MEMBERS, _MEMBER)
    else:
        bags = (holdout(len(data), 1 - _BAGGED_SHARE, fitter.rng, groups=data.groups) for _ in range(_BAGS))
        members = fitter.each([(form, data.take(rows)) for rows, _ in bags], _BAGGED)
    bound = _STRAY * fitter.mean_error(network)
    return mean_network([network, *(m.network for m in members if fitter.mean_error(m.network) < bound)])
