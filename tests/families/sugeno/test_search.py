"""The search's decisions, on held-out losses that the tests dictate."""

from types import SimpleNamespace

import numpy as np
import pytest

from fnett.families.sugeno.likelihoods import Categorical
from fnett.families.sugeno.search import SettingSearch
from fnett.families.sugeno.validation import CrossValidation

SIZES = [2, 4, 8, 16, 32, 64, 128]
INPUTS = np.random.default_rng(0).normal(size=(100, 2))
LIKELIHOOD = Categorical(np.arange(100) % 2, np.ones(2))


def searched(losses_of):
    """The best (rules, penalty, whether transformed), and all that were tried."""
    tried = []

    def candidate(setting, earlier):
        tried.append((setting.rules, setting.penalty, bool(setting.coordinates.knots.of_column)))
        losses = losses_of(*tried[-1]) * np.ones(100)
        about = {"rules": setting.rules, "projected": False, "summary": tried[-1]}
        return SimpleNamespace(setting=setting, losses=losses, loss=losses.mean(), members=members, **about)

    members = [SimpleNamespace(vector=np.zeros(10))]
    validation = SimpleNamespace(inputs=INPUTS, likelihood=LIKELIHOOD, candidate=candidate)
    return SettingSearch(validation, transform=True).best(SIZES, None).summary, tried


def test_where_nothing_helps_it_keeps_the_plainest_setting_after_four_candidates():
    best, tried = searched(lambda *_: 0.5)
    assert best == (2, 1, False)
    assert len(tried) == 4


@pytest.mark.parametrize(("rules", "penalty"), [(8, 1), (32, 1 / 16), (64, 4), (2, 64)])
def test_it_finds_the_bottom_of_a_bowl(rules, penalty):
    def loss(tried_rules, tried_penalty, transformed):
        return 1 + np.log(tried_rules / rules) ** 2 + np.log(tried_penalty / penalty) ** 2 - 0.5 * transformed

    assert searched(loss)[0] == (rules, penalty, True)


def test_transforms_that_only_many_rules_can_use_are_found_and_harmful_ones_dropped():
    assert searched(lambda rules, _, transformed: 0.7 - 0.3 * (rules >= 8) * transformed)[0] == (8, 1, True)
    assert searched(lambda rules, _, bent: 0.7 - 0.3 * (rules >= 8) + 0.1 * bent)[0] == (8, 1, False)


def test_a_gain_that_chance_explains_is_refused():
    noisy = 1 + np.resize([0.9, -0.9], 100)
    assert searched(lambda rules, *_: 0.95 * noisy if rules > 2 else 1)[0][0] == 2
    assert searched(lambda rules, *_: 0.95 if rules > 2 else 1)[0][0] == 8


def test_inner_folds_divide_no_group():
    groups = np.arange(100) // 7
    validation = CrossValidation(INPUTS, LIKELIHOOD, groups, np.random.default_rng(0), print)
    assert sorted(np.concatenate(validation.held)) == list(range(100))
    for fitted, held in zip(validation.fitted, validation.held, strict=True):
        assert not set(groups[fitted]) & set(groups[held])
