"""Recurrent identification against reservoirpy, echoes, pyrenn, jax-sysid, SysIdentPy, nfoursid and 0.1.0."""

import os
from pathlib import Path

import numpy as np

from benchmarks.rows import Peer, Row, timed

WASHOUT = 100
WARMUP = 50
EVAPORATOR_STATES = 10


def rmse(predicted, measured):
    return float(np.sqrt(np.mean((np.ravel(predicted) - np.ravel(measured)) ** 2)))


def fit_fnett(trainer, u, y, seed=0):
    from fnett.data.records import Records
    from fnett.interfaces.trainer import unobserved

    trainer.prepare()
    data = Records.of(u, y)
    return timed(lambda: trainer.fit(data, np.random.default_rng(seed), unobserved).model)


def fnett_rmse(model, u, y, warmup):
    from fnett.data.records import Records

    return rmse(model.simulate(Records.of(u, y), warmup)[warmup:], y[warmup:])


def narma():
    """50,000 steps to train on and 5,000 to test on. Row k holds u(k) and the y(k+1) that it leads to."""
    u, y = np.random.default_rng(0).uniform(0, 0.5, 55_010), np.zeros(55_011)
    for k in range(9, len(u)):
        y[k + 1] = 0.3 * y[k] + 0.05 * y[k] * y[k - 9 : k + 1].sum() + 1.5 * u[k - 9] * u[k] + 0.1
    u, y = u[10:, None], y[11:, None]
    return u[:50_000], y[:50_000], u[50_000:], y[50_000:]


def narma_nrmse(predicted, measured):
    return rmse(predicted[WASHOUT:], measured[WASHOUT:]) / measured[WASHOUT:].std()


def esn_fnett():
    from fnett.families.recurrent.esn import Esn

    u, y, u_test, y_test = narma()
    # fnett scales standardised inputs, and its ridge is set against the mean error, not the sum.
    trainer = Esn(units=1000, input_scaling=0.03, leak=1.0, feedback=False, ridge=1e-12, washout=WASHOUT)
    seconds, model = fit_fnett(trainer, u, y)
    return seconds, fnett_rmse(model, u_test, y_test, WASHOUT) / y_test[WASHOUT:].std()


def esn_reservoirpy():
    from reservoirpy.nodes import Reservoir, Ridge

    u, y, u_test, y_test = narma()
    model = Reservoir(1000, sr=0.9, input_scaling=0.2, rc_connectivity=0.01, seed=0) >> Ridge(ridge=1e-8)
    seconds, _ = timed(lambda: model.fit(u, y, warmup=WASHOUT))
    return seconds, narma_nrmse(model.run(u_test), y_test)


def esn_default_fnett():
    from fnett.families.recurrent.esn import Esn

    u, y, u_test, y_test = narma()
    seconds, model = fit_fnett(Esn(units=700), u[:40_000], y[:40_000])
    return seconds, fnett_rmse(model, u_test, y_test, WASHOUT) / y_test[WASHOUT:].std()


def esn_default_reservoirpy():
    """It searches nothing, so it is given good settings."""
    from reservoirpy.nodes import Reservoir, Ridge

    u, y, u_test, y_test = narma()
    model = Reservoir(700, sr=0.9, input_scaling=0.2, rc_connectivity=10 / 700, seed=0) >> Ridge(ridge=1e-8)
    seconds, _ = timed(lambda: model.fit(u[:40_000], y[:40_000], warmup=WASHOUT))
    return seconds, narma_nrmse(model.run(u_test), y_test)


def esn_echoes():
    from echoes import ESNRegressor

    u, y, u_test, y_test = narma()
    settings = {"spectral_radius": 0.9, "input_scaling": 0.2, "sparsity": 0.99, "random_state": 0}
    settings |= {"regression_method": "ridge", "ridge_alpha": 1e-8, "bias": 0.1, "n_transient": WASHOUT}
    ESNRegressor(n_reservoir=200, **settings).fit(u[:500], y[:500])  # compiles
    seconds, model = timed(lambda: ESNRegressor(n_reservoir=1000, **settings).fit(u, y))
    return seconds, narma_nrmse(model.predict(u_test), y_test)


def narendra():
    def respond(u):
        y = np.zeros(len(u))
        for k in range(1, len(u) - 1):
            y[k + 1] = y[k] * y[k - 1] * (y[k] + 2.5) / (1 + y[k] ** 2 + y[k - 1] ** 2) + u[k]
        return u[:, None], y[:, None]

    training, test = np.random.default_rng(0).uniform(-2, 2, 2000), np.sin(2 * np.pi * np.arange(200) / 25)
    return *respond(training), *respond(test)


def medians(contend, seeds):
    """The median time and the median error of `contend(seed)`, as one start can be lucky."""
    return tuple(np.median([contend(seed) for seed in range(seeds)], axis=0))


def fnett_medians(trainer, record, warmup, seeds):
    u, y, u_test, y_test = record

    def contend(seed):
        seconds, model = fit_fnett(trainer, u, y, seed)
        return seconds, fnett_rmse(model, u_test, y_test, warmup)

    return medians(contend, seeds)


def narx_fnett():
    from fnett.families.recurrent.classic import NarxClassic

    return fnett_medians(NarxClassic(units=10, lags={"u0": (1,), "y0": (1, 2)}), narendra(), 2, seeds=5)


def narx_pyrenn():
    import pyrenn

    u, y, u_test, y_test = narendra()

    def contend(seed):
        np.random.seed(seed)  # noqa: NPY002 (pyrenn draws from the global generator)
        network = pyrenn.CreateNN([1, 10, 1], dIn=[1], dOut=[1, 2])
        seconds, network = timed(lambda: pyrenn.train_LM(u.T, y.T, network, k_max=50, E_stop=1e-10))
        return seconds, rmse(pyrenn.NNOut(u_test.T, network)[2:], y_test[2:])

    return medians(contend, 5)


def public(name):
    return Path(os.environ.get("FNETT_DATA", "data")) / name


def tanks():
    path = public("dataBenchmark.csv")
    u, u_test, y, y_test = np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(4)).T[:, :, None]
    return u, y, u_test, y_test


def tanks_fnett():
    from fnett.families.recurrent.state_space.trainer import StateSpace

    return fnett_medians(StateSpace(), tanks(), WARMUP, seeds=5)


def tanks_jax_sysid():
    """A linear state-space model plus small networks, as in the package's examples."""
    import jax
    from jax_sysid.models import Model

    jax.config.update("jax_enable_x64", True)
    u, y, u_test, y_test = tanks()
    u, u_test = (u - u.mean()) / u.std(), (u_test - u.mean()) / u.std()
    states, units, draw = 3, 10, np.random.default_rng(0).normal

    def next_state(x, u, params):
        p = params
        return p[0] @ x + p[1] @ u + p[6] @ jax.nn.sigmoid(p[3] @ x + p[4] @ u + p[5])

    def output(x, u, params):
        p = params
        return p[2] @ x + p[9] @ jax.nn.sigmoid(p[7] @ x + p[8]) + p[10]

    shapes = [(states, 1), (1, states), (units, states), (units, 1), units, (states, units)]
    shapes += [(units, states), units, (1, units), 1]
    model = Model(states, 1, 1, state_fcn=next_state, output_fcn=output)
    model.init(params=[0.5 * np.eye(states), *(0.1 * draw(size=shape) for shape in shapes)])
    model.loss(rho_x0=1e-4, rho_th=1e-4)
    model.optimization(adam_epochs=1000, lbfgs_epochs=1000, iprint=-1)
    seconds, _ = timed(lambda: model.fit((y - y.mean()) / y.std(), u))
    start = model.learn_x0(u_test[:WARMUP], (y_test[:WARMUP] - y.mean()) / y.std())
    predicted = np.asarray(model.predict(start, u_test)[0]) * y.std() + y.mean()
    return seconds, rmse(predicted[WARMUP:], y_test[WARMUP:])


def tanks_sysidentpy():
    from sysidentpy.basis_function import Polynomial
    from sysidentpy.model_structure_selection import FROLS
    from sysidentpy.parameter_estimation import LeastSquares

    u, y, u_test, y_test = tanks()
    model = FROLS(ylag=8, xlag=8, basis_function=Polynomial(degree=2), estimator=LeastSquares())
    seconds, _ = timed(lambda: model.fit(X=u, y=y))
    begin = WARMUP - model.max_lag
    predicted = model.predict(X=u_test[begin:], y=y_test[begin:WARMUP])
    return seconds, rmse(predicted[model.max_lag :], y_test[WARMUP:])


def wiener_hammerstein():
    """In millivolts."""
    from scipy.io import loadmat

    file = loadmat(public("WienerHammerBenchMark.mat"))
    u, y = file["uBenchMark"].reshape(-1, 1), 1000 * file["yBenchMark"].reshape(-1, 1)
    return u[5200:105_200], y[5200:105_200], u[105_200:184_000], y[105_200:184_000]


def wiener_hammerstein_fnett():
    from fnett.families.recurrent.state_space.trainer import StateSpace

    return fnett_medians(StateSpace(), wiener_hammerstein(), WARMUP, seeds=3)


def wiener_hammerstein_released():
    from fnett.models.contract import unobserved
    from fnett.models.recurrent.narx import Narx
    from fnett.models.recurrent.records import Records

    u, y, u_test, y_test = wiener_hammerstein()
    Narx().prepare()

    def contend(seed):
        seconds, fit = timed(lambda: Narx().fit(Records.of(u, y), np.random.default_rng(seed), unobserved))
        return seconds, rmse(fit.model.simulate(Records.of(u_test, y_test), WARMUP)[WARMUP:], y_test[WARMUP:])

    return medians(contend, 3)


def evaporator():
    rows = np.loadtxt(public("evaporator.csv"), delimiter=",", skiprows=1)
    return rows[:3300, :3], rows[:3300, 3:], rows[3300:, :3], rows[3300:, 3:]


def evaporator_fnett():
    from fnett.families.recurrent.state_space.trainer import StateSpace

    return fnett_medians(StateSpace(states=EVAPORATOR_STATES, units=0), evaporator(), WARMUP, seeds=3)


def evaporator_nfoursid():
    """Its Kalman filter finds the state from the warm-up."""
    import pandas as pd
    from nfoursid.kalman import Kalman
    from nfoursid.nfoursid import NFourSID

    u, y, u_test, y_test = evaporator()
    table = pd.DataFrame(np.hstack([u, y]), columns=list("abcxyz"))

    def fit():
        method = NFourSID(table, output_columns=list("xyz"), input_columns=list("abc"), num_block_rows=20)
        method.subspace_identification()
        return method.system_identification(rank=EVAPORATOR_STATES)

    seconds, (system, covariance) = timed(fit)
    kalman = Kalman(system, covariance)
    for inputs, outputs in zip(u_test[:WARMUP], y_test[:WARMUP], strict=True):
        kalman.step(outputs[:, None], inputs[:, None])
    state, predicted = kalman.x_predicteds[-1][:, 0], []
    for inputs in u_test[WARMUP:]:
        predicted.append(system.c @ state + system.d @ inputs)
        state = system.a @ state + system.b @ inputs
    return seconds, rmse(predicted, y_test[WARMUP:])


ROWS = (
    Row(
        "ESN, NARMA-10, 50,000 steps, 1,000 units of ten links",
        "test NRMSE",
        esn_fnett,
        (Peer("reservoirpy", esn_reservoirpy, 4), Peer("echoes", esn_echoes, 3)),
    ),
    Row(
        "esn with only its units given, NARMA-10, 40,000 steps, 700 units",
        "test NRMSE",
        esn_default_fnett,
        (Peer("reservoirpy", esn_default_reservoirpy, 2),),
    ),
    Row(
        "narx-classic, first Narendra plant, 2,000 steps, 10 units, lags given",
        "free-run test RMSE",
        narx_fnett,
        (Peer("pyrenn", narx_pyrenn, 30),),
    ),
    Row(
        "Cascaded tanks, state-space with no options",
        "free-run test RMSE, V",
        tanks_fnett,
        (Peer("jax-sysid", tanks_jax_sysid, 2, "jax-sysid"), Peer("sysidentpy", tanks_sysidentpy)),
    ),
    Row(
        "Wiener-Hammerstein, the default with no options",
        "free-run test RMSE, mV",
        wiener_hammerstein_fnett,
        (Peer("narx of 0.1.0", wiener_hammerstein_released, 0.5, "released"),),
    ),
    Row(
        "A linear state-space model of the evaporator, ten states",
        "free-run test RMSE",
        evaporator_fnett,
        (Peer("nfoursid", evaporator_nfoursid, 2),),
    ),
)
