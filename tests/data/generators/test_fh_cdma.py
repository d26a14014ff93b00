import tracemalloc

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from fnett.data.generators import fh_cdma_theory as theory
from fnett.data.generators import galois
from fnett.data.generators.fh_cdma import FhCdma
from tests.conftest import ROOT

EXACT = {2: 0.008746, 3: 0.055683, 4: 0.146528, 5: 0.263734, 6: 0.383257, 7: 0.488149}


def word_error(channel):
    errors = sum(
        np.count_nonzero(lit.reshape(-1, channel.q, channel.l).sum(axis=2).argmax(axis=1) != sent)
        for sent, lit in channel.simulate()
    )
    return errors / channel.messages


def near(expected, channel):
    return pytest.approx(expected, abs=3.5 * np.sqrt(expected * (1 - expected) / channel.messages))


def capacity(false_alarm, deletion):
    errors = {
        users: theory.goodman_word_error(256, 19, users, false_alarm, deletion) for users in range(160, 220)
    }
    return max(users for users, error in errors.items() if theory.bit_error(256, error) <= 1e-3)


def test_the_papers_worked_example_is_the_bundled_matrix():
    channel, address = FhCdma(), np.array([[4, 5, 6]])
    word = channel.hop(address, np.array([3]))
    assert word.tolist() == [[0, 1, 2]]
    matrix = channel.dehop(np.array([[word[0], [3, 0, 2]]]), address)[0]
    assert matrix.sum(axis=1).tolist() == [0, 0, 1, 3, 0, 0, 1]
    assert np.array_equal(pd.read_csv(ROOT / "data/fh_cdma_example.csv")[channel.entries], [matrix.ravel()])


@pytest.mark.parametrize("users", EXACT)
def test_closed_form_and_simulation_give_the_inclusion_exclusion_values(users):
    channel = FhCdma(users=users, messages=200_000)
    assert theory.exact_word_error(7, 3, users, 0) == pytest.approx(EXACT[users], abs=1e-6)
    assert word_error(channel) == near(EXACT[users], channel)


def test_goodmans_capacity():
    assert capacity(0, 0) == 209
    assert capacity(*FhCdma(snr_db=25).detector_errors) == 171
    exact = theory.exact_word_error(256, 19, 209, 0)
    assert theory.goodman_word_error(256, 19, 209, 0, 0) == pytest.approx(exact, rel=0.002)


def test_false_alarms_follow_the_exact_form():
    channel = FhCdma(q=5, l=4, users=3, false_alarm=0.2)
    assert word_error(channel) == near(theory.exact_word_error(5, 4, 3, 0.2), channel)


@pytest.mark.parametrize("noise", [{"deletion": 0.2}, {"deletion": 0.1, "false_alarm": 0.15}, {"snr_db": 10}])
def test_deletions_and_fading_follow_goodmans_form(noise):
    channel = FhCdma(q=64, l=8, users=20, messages=20_000, **noise)
    assert word_error(channel) == near(
        theory.goodman_word_error(64, 8, 20, *channel.detector_errors), channel
    )


def test_fading_is_an_envelope_detector_on_gaussian_noise():
    envelope = np.hypot(*np.random.default_rng(0).normal(size=(2, 10**6)))
    expected = np.mean(envelope > 2), np.mean(envelope * np.sqrt(1 + 10) < 2)
    assert FhCdma(snr_db=10, threshold=2).detector_errors == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("q", [3, 4, 7, 8, 13, 16, 32])
def test_two_users_of_einarssons_addresses_share_at_most_one_chip(q):
    channel = FhCdma(q=q, l=q - 1, addresses="einarsson")
    user, message = np.divmod(np.arange(q * q), q)
    words = channel.hop(galois.einarsson_addresses(q, q - 1)[user], message)
    shared = (words[:, None] == words).sum(axis=2)
    assert shared[user[:, None] != user].max() == 1


@pytest.mark.parametrize("q", [7, 8, 256])
def test_einarssons_addresses_need_more_users_than_chips_for_an_error(q):
    system = {"q": q, "l": 3, "addresses": "einarsson", "messages": 5000}
    assert word_error(FhCdma(users=3, **system)) == 0
    assert word_error(FhCdma(users=q, **system)) > 0.1


def test_memory_does_not_grow_with_the_number_of_messages():
    peaks = []
    for messages in 100_000, 1_000_000:
        tracemalloc.start()
        assert sum(len(sent) for sent, _ in FhCdma(messages=messages).simulate()) == messages
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.1 * peaks[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"q": 6, "addresses": "einarsson"}, "prime or a power of two"),
        ({"l": 7, "addresses": "einarsson"}, "l under q"),
        ({"users": 8, "addresses": "einarsson"}, "at most q users"),
        ({"snr_db": 20, "deletion": 0.1}, "either it or them"),
        ({"q": 1024, "l": 100}, "over the limit"),
    ],
)
def test_impossible_systems_are_refused(options, message):
    with pytest.raises(ValidationError, match=message):
        FhCdma(**options)
