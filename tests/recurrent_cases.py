"""Small records for the tests of recurrent identification."""

import numpy as np
from scipy.signal import butter, lfilter

from fnett.data.records import Records
from fnett.interfaces.trainer import unobserved


def records(u, y, starts=None):
    u, y = np.asarray(u, dtype=float), np.asarray(y, dtype=float)
    return Records.of(u if u.ndim == 2 else u[:, None], y.reshape(len(y), -1), starts)


def generated(generator):
    frame = generator.generate()
    return records(frame["u"], frame["y"])


def fit(trainer, data, seed=0):
    trainer.check(data)
    return trainer.fit(data, np.random.default_rng(seed), unobserved)


def nrmse(model, data, warmup=20):
    errors = (model.simulate(data, warmup) - data.outputs)[data.ages >= warmup]
    return float(np.sqrt(np.mean((errors / data.outputs.std(axis=0)) ** 2)))


def held_steps(rng, rows):
    return np.repeat(rng.uniform(-1, 1, rows), rng.integers(2, 12, rows))[:rows]


def smooth(rng, rows, band):
    signal = lfilter(*butter(4, band), rng.normal(size=rows + 200))[200:]
    return signal / signal.std()


def resonate(u, delay=1):
    """y(k) = 1.5 y(k-1) - 0.7 y(k-2) + 0.2 u(k - delay)"""
    return lfilter([0] * delay + [0.2], [1, -1.5, 0.7], u)


def train_and_test(u, y, rows, noise, rng):
    """The first rows with noise on their outputs, and the rest without."""
    noisy = y + noise * y.std(axis=0) * rng.normal(size=y.shape)
    return records(u[:rows], noisy[:rows]), records(u[rows:], y[rows:])
