import numpy as np
import pytest

from fnett.families.fuzzynet.blend import Blend
from fnett.families.fuzzynet.choice import winner
from fnett.families.fuzzynet.forms import LINEAR, Form
from fnett.families.fuzzynet.fuzzy_lm import FuzzyLM
from fnett.families.fuzzynet.selection import race, replaces, selection_splits
from fnett.numerics.threads import using_cores
from tests.fuzzy_cases import experiment
from tests.network_cases import fit, noisy_rows

ENCLOSING, BENT = Form("interval", "crisp", (), "linear"), Form("direct", "crisp", (8,), "linear")


def errors(rng, rows, candidates, own=0.5):
    """Of equally good models: the rows' noise, and each model's own error."""
    return (rng.normal(size=rows) + own * rng.normal(size=(candidates, rows))) ** 2


@pytest.mark.parametrize("rows", [10, 20, 30])
def test_on_few_rows_the_luckiest_of_a_dozen_seldom_replaces_the_incumbent(rows):
    rng = np.random.default_rng(0)
    draws = (errors(rng, rows, 13) for _ in range(200))
    assert np.mean([any(replaces(own, draw[0]) for own in draw[1:]) for draw in draws]) < 0.05


@pytest.mark.parametrize(("rows", "factor"), [(15, 30), (100, 2), (1000, 1.15)])
def test_a_real_gain_does(rows, factor):
    rng = np.random.default_rng(0)
    draws = (errors(rng, rows, 2, own=0.3) for _ in range(100))
    assert np.mean([replaces(draw[0] / factor, draw[1]) for draw in draws]) > 0.9


def test_the_race_drops_the_hopeless_early_and_keeps_equals():
    rng, asked = np.random.default_rng(0), []
    known = dict(zip("abc", errors(rng, 100, 3) * [[1], [1], [100]], strict=True))

    def errors_of(running, _fitted, held):
        asked.extend(running)
        return [known[name][held] for name in running]

    assert list(race("abc", selection_splits(100, rng, None), errors_of, incumbent="a")) == ["a", "b"]
    assert asked.count("c") == 1


def test_of_forms_that_tie_one_that_encloses_wins_but_not_by_luck():
    same, other = errors(np.random.default_rng(0), 30, 2)
    assert winner({LINEAR: same, ENCLOSING: 1.01 * same, BENT: 0.99 * same}) == ENCLOSING
    assert winner({LINEAR: same, ENCLOSING: other * same.mean() / other.mean()}) == LINEAR


def test_no_group_lies_on_both_sides_of_an_inner_fold():
    groups = np.arange(60) // 4
    for fitted, held in selection_splits(60, np.random.default_rng(0), groups):
        assert not set(groups[fitted]) & set(groups[held])


def test_the_blend_is_even_on_few_rows_and_drops_a_clear_loser():
    def share(rows):
        splits = selection_splits(len(rows), np.random.default_rng(0), None)
        return Blend.weighed(rows, 3, splits).shares[1]

    assert 0.15 < share(noisy_rows(15, 3, 0, bend=0)) < 0.6
    rows = noisy_rows(200, 3, 0)
    widths = rows.inputs(2).ambiguity[:, :1]
    assert share(type(rows).from_arrays(rows.inputs(2), rows.inputs(2)[:, 1:2] + 50 * widths)) == 0


def test_the_count_of_cores_changes_no_bit():
    rows = noisy_rows(60, 3, 0)
    alone = fit(FuzzyLM(cuts=2, propagation="direct"), rows)
    with using_cores(3):
        shared = fit(FuzzyLM(cuts=2, propagation="direct"), rows)
    assert (shared.model.weights == alone.model.weights).all()
    assert shared.figures == alone.figures


def test_rules_in_words_keep_one_weight_for_each_input_unless_another_form_is_clearly_better():
    model = fit(FuzzyLM(cuts=2, hidden=()), experiment("rule-base")[1]).model
    assert Form.of(model).is_weighted_sum
