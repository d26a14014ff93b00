from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from fnett.report.comparison import Line, Ranking, _test_against_best
from fnett.report.statistics import holm, mean_and_spread, paired_p_value, two_sided_tail


def test_mean_and_spread_match_numpy():
    values = np.random.default_rng(0).normal(1e9, 1, 9)
    assert mean_and_spread(list(values)) == pytest.approx((values.mean(), values.std(ddof=1)), rel=1e-6)


def test_on_one_test_set_it_is_the_paired_t_test():
    first, second = np.random.default_rng(0).normal(size=(2, 8))
    assert paired_p_value(list(first - second), None) == pytest.approx(stats.ttest_rel(first, second).pvalue)


def test_on_folds_it_keeps_its_level_where_a_plain_test_does_not():
    """Two equally good predictors, compared by repeated five-fold cross-validation on many data sets."""
    rng = np.random.default_rng(0)
    p_values = []
    for _ in range(300):
        gain_by_row = rng.normal(size=100)
        differences = [fold.mean() for _ in range(5) for fold in rng.permutation(gain_by_row).reshape(5, 20)]
        p_values.append([paired_p_value(differences, share) for share in (0.2, None)])
    corrected, plain = np.mean(np.array(p_values) < 0.05, axis=0)
    assert corrected < 0.08
    assert plain > 0.25


def test_differences_that_never_vary_are_not_tested():
    assert [paired_p_value(d, None) for d in ([0.1], [0.1, 0.1, 0.1], [0.0, 0.0])] == [None, None, 1.0]


def test_holm_matches_a_worked_example():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def smallest_p(scores, resampled_share):
    """In the table of (trainers, runs) scores."""
    dataset = {"part": "test", "resampled_share": resampled_share}
    ranking = Ranking("regress", dataset, [{"name": "rmse", "higher_is_better": False}])
    for own in scores.tolist():
        rows = [{"seed": 0, "fold": run, "status": "ok", "test_rmse": x} for run, x in enumerate(own)]
        ranking.lines.append(Line(SimpleNamespace(), "", rows, Counter(["ok"]), None))
    ranking.lines.sort(key=ranking.order)
    _test_against_best(ranking)
    return min(line.p_value for line in ranking.lines if not line.best)


@pytest.mark.parametrize("trainers", [7, 20])
@pytest.mark.parametrize("resampled_share", [None, 0.2])
def test_few_tables_of_identical_trainers_show_a_significant_lead(trainers, resampled_share):
    """The best is picked by the scores that it is then tested on, which the correction must allow for."""
    rng = np.random.default_rng(0)
    tables = rng.normal(size=(1000, trainers, 10)) + rng.normal(size=(1000, 1, 10))
    assert np.mean([smallest_p(scores, resampled_share) < 0.05 for scores in tables]) <= 0.06
    tables[0, 0] -= 6
    assert smallest_p(tables[0], resampled_share) < 0.05


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 9, 20, 499, 5000])
def test_students_tail_is_scipys_even_where_it_is_tiny(freedom):
    for t in (0, 1e-9, 0.3, -1, 2, 3.9, 4.5, 12, 30, 1e4, 1e30):
        assert two_sided_tail(t, freedom) == pytest.approx(2 * stats.t.sf(abs(t), freedom), 1e-8, 1e-300)
