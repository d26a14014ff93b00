"""Networks on fuzzy numbers. No package trains them, so the peers are the paper's method and plain JAX."""

from itertools import pairwise

import numpy as np

from benchmarks.rows import Peer, Row, timed

SEEDS = range(3)
SIZES, ROW_COUNT, CUTS = (34, 32, 16, 1), 2000, 11


def fit_polynomial(trainer, seed, repeats=1):
    """The seconds of a whole fit, and its training `mse_alpha`."""
    from fnett.interfaces.trainer import unobserved
    from tests.fuzzy_cases import experiment

    task, rows, _ = experiment("polynomial")
    trainer.prepare()
    seconds, fit = timed(lambda: trainer.fit(rows, np.random.default_rng(seed), unobserved), repeats)
    return seconds, task.evaluate(fit.model, rows, None).scores["mse_alpha"]


def paper_runs():
    from fnett.families.fuzzynet.bcrisp import BCrisp

    return [fit_polynomial(BCrisp(hidden=(10,), gradient="numeric", epochs=500), seed) for seed in SEEDS]


def finite_differences():
    return np.mean(paper_runs(), axis=0)


def fuzzy_lm():
    """The paper's own network, until it has the error that the paper's method reached with the same seed."""
    from fnett.families.fuzzynet.fuzzy_lm import FuzzyLM

    same = {"hidden": (10,), "output": "linear", "weights": "crisp", "propagation": "interval", "ridge": 0}
    goals = [error for _, error in paper_runs()]
    runs = [fit_polynomial(FuzzyLM(**same, goal=goals[seed]), seed, repeats=5) for seed in SEEDS]
    return np.mean(runs, axis=0)


def network(fuzzy):
    """Inputs and targets (cuts, 2, variables, rows) inside 0..1, and layers of mixed signs."""
    rng = np.random.default_rng(0)
    reach = (1 - np.linspace(0, 1, CUTS))[:, None, None, None] * np.array([-1, 1])[:, None, None]

    def triangles(peaks):
        return peaks + reach * rng.uniform(0, 0.1, peaks.shape)

    inputs, targets = (triangles(rng.uniform(0.1, 0.9, (size, ROW_COUNT))) for size in (SIZES[0], SIZES[-1]))
    layers = [rng.normal(scale=0.3, size=(units, size + 1)) for size, units in pairwise(SIZES)]
    return inputs, targets, [triangles(layer) if fuzzy else layer[None] for layer in layers]


def fnett_gradient(fuzzy):
    from fnett.families.fuzzynet.objective import CutError
    from fnett.families.fuzzynet.propagation import Architecture

    inputs, targets, layers = network(fuzzy)
    weights = np.concatenate([layer.reshape(*layer.shape[:-2], -1) for layer in layers], axis=-1)
    error = CutError(Architecture(SIZES), inputs, targets, fuzzy=fuzzy)
    error.loss_and_gradient(weights)  # as JAX compiles and places its arrays before it is timed
    seconds, (loss, gradient) = timed(lambda: error.loss_and_gradient(weights), repeats=10)
    return seconds, (loss, np.linalg.norm(gradient))


def jax_gradient(fuzzy):
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)

    def crisp_layer(layer, low, high):
        slopes, bias = layer[0, :, :-1].T, layer[0, :, -1]
        centre, radius = (low + high) / 2 @ slopes + bias, (high - low) / 2 @ jnp.abs(slopes)
        return centre - radius, centre + radius

    def fuzzy_layer(layer, low, high):
        products = jnp.stack(
            [x[:, :, None] * layer[:, None, end, :, :-1] for x in (low, high) for end in (0, 1)]
        )
        bias = layer[:, :, None, :, -1]
        return products.min(axis=0).sum(axis=-1) + bias[:, 0], products.max(axis=0).sum(axis=-1) + bias[:, 1]

    def loss(layers, inputs, targets):
        ends = inputs
        for depth, layer in enumerate(layers):
            ends = (fuzzy_layer if fuzzy else crisp_layer)(
                layer, *map(jax.nn.sigmoid, ends) if depth else ends
            )
        return jnp.mean((jnp.stack(ends) - targets) ** 2)

    inputs, targets, layers = network(fuzzy)
    arguments = jax.device_put((layers, *(ends.transpose(1, 0, 3, 2).copy() for ends in (inputs, targets))))
    compiled = jax.jit(jax.value_and_grad(loss)).lower(*arguments).compile()
    seconds, (value, gradient) = timed(
        lambda: jax.block_until_ready(compiled(*arguments)), 2 if fuzzy else 10
    )
    return seconds, (value, np.sqrt(sum(np.sum(part**2) for part in gradient)))


def fnett_crisp():
    return fnett_gradient(fuzzy=False)


def fnett_fuzzy():
    return fnett_gradient(fuzzy=True)


def jax_crisp():
    return jax_gradient(fuzzy=False)


def jax_fuzzy():
    return jax_gradient(fuzzy=True)


GRADIENT = "Loss and gradient, 2,000 rows, 11 cuts, 34-32-16-1"

ROWS = (
    Row(
        "Fuzzy polynomial, 1-10-1, to the error of 500 epochs of the paper's method",
        "mse_alpha",
        fuzzy_lm,
        (Peer("bcrisp, finite differences", finite_differences, 100, environment=None),),
    ),
    Row(f"{GRADIENT}, crisp weights", "loss, gradient norm", fnett_crisp, (Peer("JAX, jit", jax_crisp, 3),)),
    Row(
        f"{GRADIENT}, fuzzy weights",
        "loss, gradient norm",
        fnett_fuzzy,
        (Peer("JAX, jit, four products", jax_fuzzy, 50),),
    ),
)
