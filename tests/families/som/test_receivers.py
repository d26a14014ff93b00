import numpy as np
import pytest

from fnett.data.generators.fh_cdma import FhCdma
from fnett.data.signals import Signals
from fnett.families.som.majority_logic import MajorityLogic
from fnett.families.som.map_receivers import PsomReceiver, SomReceiver
from fnett.interfaces.trainer import unobserved


def fits(trainer, seeds=1, **system):
    channel = FhCdma(**system)
    table = channel.generate()
    data = Signals(channel, table[channel.entries].to_numpy(float), table["message"].to_numpy(int))
    return [trainer.fit(data, np.random.default_rng(seed), unobserved) for seed in range(seeds)]


@pytest.mark.parametrize("start", [1, 2])
@pytest.mark.parametrize(("q", "seeds"), [(2, 30), (5, 30), (7, 100), (16, 10), (31, 5), (100, 1)])
def test_pruning_ends_with_one_unit_for_each_message(q, seeds, start):
    for fit in fits(PsomReceiver(units=start * q), seeds, q=q):
        assert fit.figures["units"] == q
        assert np.array_equal(fit.model.messages, np.arange(q))
        assert np.allclose(fit.model.weights, np.eye(q))


def test_the_papers_rule_needs_its_learning_its_pruning_and_its_penalty(caplog):
    def successes(**options):
        figures = [fit.figures for fit in fits(PsomReceiver(rule="share", units=14, **options), 100)]
        return sum(own["units"] == 7 and own["weight_gap"] < 0.002 for own in figures)

    assert successes() >= 85 > successes(penalty=False)
    assert "1 of 7 messages have no unit of their own" in caplog.text
    assert successes(rate=0) == successes(min_share=0) == 0


def test_the_order_of_units_depends_on_the_seed():
    assert len({tuple(fit.model.units) for fit in fits(PsomReceiver(), 10)}) > 5


@pytest.mark.parametrize("q", [2, 7, 16, 64])
def test_a_plain_map_with_spare_units_learns_every_message(q):
    for fit in fits(SomReceiver(), 5, q=q):
        assert np.allclose(fit.model.weights, np.eye(q), atol=1e-3)


def test_binarised_weights_decide_as_majority_logic_on_every_matrix():
    numbers = np.arange(2**21, dtype="<u4").view(np.uint8).reshape(-1, 4)
    matrices = np.unpackbits(numbers, axis=1, count=21, bitorder="little")
    fullest_row = (matrices[:, 0::3] + matrices[:, 1::3] + matrices[:, 2::3]).argmax(axis=1)
    for trainer in (
        PsomReceiver(units=14, weights="binarised"),
        SomReceiver(weights="binarised"),
        MajorityLogic(),
    ):
        assert np.array_equal(fits(trainer)[0].model.decide(matrices), fullest_row)


def test_a_decision_is_the_nearest_unit_over_all_entries():
    model = fits(SomReceiver(final_width=0.6, epochs=5))[0].model
    matrices = np.random.default_rng(0).integers(2, size=(500, 21))
    squares = np.square(matrices[:, None] - np.repeat(model.weights, 3, axis=1)).sum(axis=2)
    assert np.array_equal(model.decide(matrices), model.messages[squares.argmin(axis=1)])
