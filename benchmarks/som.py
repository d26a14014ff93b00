"""A 20 x 20 map on 50,000 rows of 16 columns: 10 epochs, with a width that falls from 5 to 1."""

import numpy as np

from benchmarks.rows import Peer, Row, timed

SIDE, EPOCHS, WIDTH, FINAL_WIDTH = 20, 10, 5.0, 1.0


def blobs():
    from sklearn.datasets import make_blobs

    rows = make_blobs(50_000, n_features=16, centers=20, random_state=0)[0]
    return (rows - rows.mean(axis=0)) / rows.std(axis=0)


def errors(rows, weights):
    """Quantization and topographic error, worked out in one way for every package."""
    weights = np.asarray(weights, dtype=float).reshape(SIDE * SIDE, -1)
    squares = np.square(weights).sum(axis=1)
    nearest = np.vstack(
        [np.argsort(squares - 2 * part @ weights.T)[:, :2].copy() for part in np.split(rows, 100)]
    )
    apart = np.maximum(np.ptp(nearest // SIDE, axis=1), np.ptp(nearest % SIDE, axis=1))
    return np.linalg.norm(rows - weights[nearest[:, 0]], axis=1).mean(), np.mean(apart > 1)


def fnett_map(mode):
    from fnett.data.rows import Points
    from fnett.families.som.som import Som
    from fnett.interfaces.trainer import unobserved

    rows = blobs()
    trainer = Som(shape=(SIDE, SIDE), epochs=EPOCHS, width=WIDTH, final_width=FINAL_WIDTH, mode=mode)
    trainer.prepare()
    seconds, fit = timed(lambda: trainer.fit(Points(rows), np.random.default_rng(0), unobserved), repeats=3)
    return seconds, errors(rows, fit.model.centres)


def fnett_batch():
    return fnett_map("batch")


def fnett_online():
    return fnett_map("online")


def fastersom():
    from fastersom import SOM

    rows = blobs()
    single = rows.astype(np.float32)
    som = SOM(SIDE, SIDE, EPOCHS, WIDTH, FINAL_WIDTH, random_state=0, device="cpu")
    seconds, _ = timed(lambda: som.fit(single), repeats=3)
    return seconds, errors(rows, som.weights_)


def minisom():
    from minisom import MiniSom

    rows = blobs()
    som = MiniSom(SIDE, SIDE, 16, sigma=WIDTH, sigma_decay_function="linear_decay_to_one", random_seed=0)
    som.pca_weights_init(rows)
    seconds, _ = timed(lambda: som.train(rows, EPOCHS * len(rows), random_order=True))
    return seconds, errors(rows, som.get_weights())


QUALITY = "quantization error, topographic error"
ROWS = (
    Row("SOM 20 x 20, 50,000 x 16, batch", QUALITY, fnett_batch, (Peer("fastersom", fastersom, goal=3),)),
    Row("SOM 20 x 20, 50,000 x 16, online", QUALITY, fnett_online, (Peer("minisom", minisom, goal=25),)),
)
