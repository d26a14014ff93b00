import numpy as np
import pytest

from fnett.data.scaling import Scaler
from fnett.data.splits import folds, holdout

CLASSES = np.repeat([0, 1, 2], [50, 20, 1])


def test_folds_score_each_row_once_and_keep_class_shares():
    splits = folds(71, 5, np.random.default_rng(0), CLASSES)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(71))
    for train, test in splits:
        assert sorted([*train, *test]) == list(range(71))
        assert np.bincount(CLASSES[test])[:2].tolist() == [10, 4]


def test_holdout_keeps_class_shares():
    _, test = holdout(70, 0.3, np.random.default_rng(0), CLASSES[:70])
    assert np.bincount(CLASSES[test]).tolist() == [15, 6]


def test_series_are_split_in_time_order():
    assert [test.tolist() for _, test in folds(6, 3, None)] == [[0, 1], [2, 3], [4, 5]]
    assert [part.tolist() for part in holdout(5, 0.4, None)] == [[0, 1, 2], [3, 4]]


def test_a_constant_column_scales_to_zero_and_a_huge_one_keeps_its_detail():
    rows = np.column_stack([np.full(3, 0.1), 1e9 + np.array([0.0, 1.0, 2.0])])
    np.testing.assert_allclose(
        Scaler.standard(rows).apply(rows), [[0, -1.2247], [0, 0], [0, 1.2247]], atol=1e-4
    )


@pytest.mark.parametrize("seed", range(5))
def test_groups_stay_whole_and_each_row_is_scored_once(seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(0, 17, 200) * 3
    parts = folds(200, 4, rng, groups % 2, groups)
    assert sorted(np.concatenate([held for _, held in parts])) == list(range(200))
    for fitted, held in [*parts, holdout(200, 0.25, rng, groups % 2, groups)]:
        assert not set(groups[fitted]) & set(groups[held])
        assert 25 <= len(held) <= 75
