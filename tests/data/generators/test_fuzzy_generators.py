import numpy as np
import pytest
from numpy.testing import assert_allclose

from fnett.data.generators.ediav import Ediav
from fnett.data.generators.fuzzy_functions import Polynomial
from tests.fuzzy_cases import EXPERIMENTS, FUNCTIONS, experiment


def test_the_bundled_landfills_are_the_generators():
    bundled = (EXPERIMENTS.parent / "data" / "ediav.csv").read_text(encoding="utf-8")
    assert bundled == Ediav().generate().to_csv(index=False, lineterminator="\n")


def test_cfin_follows_the_published_formula_at_each_end():
    task, _, data = experiment("ediav")
    x = data.inputs(11).outline
    weighted = np.array([20, 30, 10, 5, 15, 15, 5])[:, None] * np.hstack([x[:, :6] * x[:, 6:12], x[:, 12:13]])
    site, treated, waste = (
        0.1 * weighted.sum(1),
        0.1 * (weighted * x[:, 13:20]).sum(1),
        0.1 * x[:, 20:33].sum(1),
    )
    cfin = data.targets(11)[:, 0]
    assert_allclose(cfin.outline, 0.08 * x[:, 33] * (10 * site + 0.05 * treated * waste), rtol=1e-10)
    assert np.mean(task.words("CFIN").best_labels(cfin) == 0) > 0.5


def test_a_landfill_has_one_treatment():
    assert (Ediav(cases=50).generate().filter(regex="^T_").nunique(axis=1) == 1).all()


def test_the_polynomial_is_extended_exactly():
    _, data, _ = experiment("polynomial")
    x, y = data.inputs(11), data.targets(11)
    points = np.linspace(x.lower, x.upper, 501)
    heights = (points + 1) * (points - 2) * (points - 4) * (points - 6) / 20
    assert_allclose([y.lower, y.upper], [heights.min(axis=0), heights.max(axis=0)], atol=1e-6)
    assert (len(data), x.lower.min(), x.upper.max()) == (40, -1.5, 6.5)


def test_the_other_functions_at_known_points():
    assert_allclose(experiment("crisp-to-bell")[1].targets(2).outline[10, 0], [0.69, 0.75, 0.75, 0.81])
    last = experiment("fuzzy-function")[1].targets(2).outline[-1, 0]
    assert_allclose(last, [0.6 * 0.75 + 0.4 * 0.75**2, 1.3, 1.4, 1.7])


@pytest.mark.parametrize("name", FUNCTIONS)
def test_random_cases_are_new_and_in_range(name):
    _, train, test = experiment(name)
    seen, unseen = train.inputs(2).outline, test.inputs(2).outline
    assert not np.isin(unseen[..., 1], seen[..., 1]).any()
    assert seen.min() <= unseen.min() < unseen.max() <= seen.max()


def test_seeds_draw_other_cases():
    assert not Polynomial(random_cases=3).generate().equals(Polynomial(random_cases=3, seed=1).generate())
