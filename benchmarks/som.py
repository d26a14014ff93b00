"""A 20 x 20 map on 50,000 rows of 16 columns, and the search for clusters in ten public sets.

The map learns for 10 epochs, with a width that falls from 5 to 1. As with its peers, no clusters are cut.
"""

import functools
import os
from pathlib import Path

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
    trainer = Som(
        shape=(SIDE, SIDE), epochs=EPOCHS, width=WIDTH, final_width=FINAL_WIDTH, mode=mode, clusters="units"
    )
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


CLUSTER_SETS = (
    "chainlink",
    "jain",
    "d31",
    "aggregation",
    "ecoli",
    "geyser",
    "penguins",
    "rice",
    "hepta",
    "r15",
)
COUNTS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 31)
"""What the peers choose among: fewer than every count, yet with the true one of each set."""


def summed(cluster):
    """The seconds of `cluster(rows)` over the sets, and the mean adjusted Rand index of what it returns."""
    import pandas as pd
    from sklearn.metrics import adjusted_rand_score

    seconds, scores = 0, []
    for name in CLUSTER_SETS:
        table = pd.read_csv(Path(os.environ["FNETT_DATA"], f"{name}.csv"))
        labels = table.pop("species" if name == "penguins" else table.columns[-1])
        rows = table.select_dtypes("number").dropna()
        spent, clusters = timed(functools.partial(cluster, rows.to_numpy(float)))
        seconds += spent
        scores.append(adjusted_rand_score(labels[rows.index], clusters))
    return seconds, np.mean(scores)


def fnett_psom():
    from fnett.data.rows import Points
    from fnett.families.som.psom import Psom
    from fnett.interfaces.trainer import unobserved

    trainer = Psom()
    trainer.prepare()
    return summed(
        lambda rows: (
            trainer.fit(Points(rows), np.random.default_rng(0), unobserved).model.assign(rows).clusters
        )
    )


def mixtures_by_bic():
    from sklearn.mixture import GaussianMixture
    from sklearn.preprocessing import scale

    def cluster(rows):
        rows = scale(rows)
        fits = (GaussianMixture(count, random_state=0).fit(rows) for count in COUNTS)
        return min(fits, key=lambda fit: fit.bic(rows)).predict(rows)

    return summed(cluster)


def k_means_by_silhouette():
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score
    from sklearn.preprocessing import scale

    def cluster(rows):
        rows = scale(rows)
        found = (KMeans(count, random_state=0).fit_predict(rows) for count in COUNTS[1:])
        return max(found, key=lambda clusters: silhouette_score(rows, clusters))

    return summed(cluster)


QUALITY = "quantization error, topographic error"
ROWS = (
    Row("SOM 20 x 20, 50,000 x 16, batch", QUALITY, fnett_batch, (Peer("fastersom", fastersom, goal=3),)),
    Row("SOM 20 x 20, 50,000 x 16, online", QUALITY, fnett_online, (Peer("minisom", minisom, goal=25),)),
    Row(
        "psom, summed over ten clustering sets",
        "mean adjusted Rand index",
        fnett_psom,
        (
            Peer("Gaussian mixtures by BIC", mixtures_by_bic, goal=5, environment=None),
            Peer("k-means by silhouette", k_means_by_silhouette, goal=2, environment=None),
        ),
    ),
)
