import numpy as np
import pytest

from fnett.data.fuzzy_rows import FuzzyData
from fnett.errors import InputError
from fnett.families.fuzzynet.agcrisp import AGCrisp
from fnett.families.fuzzynet.bafuzzy import BaFuzzy
from fnett.families.fuzzynet.bcrisp import BCrisp
from fnett.families.fuzzynet.befuzzy import BeFuzzy
from fnett.families.fuzzynet.compiled_error import CompiledError
from fnett.families.fuzzynet.objective import CutError
from fnett.families.fuzzynet.propagation import Architecture, as_signal
from fnett.families.fuzzynet.vertex import Vertex
from fnett.fuzzy import FuzzyArray
from tests.fuzzy_cases import experiment, from_spec
from tests.network_cases import awkward_rows, fit, noisy_rows, score, squared_error

RULES = [BCrisp, BaFuzzy, BeFuzzy, Vertex]


@pytest.mark.parametrize(
    "name, trainer, least, most",
    [
        ("polynomial", BCrisp(), 0, 3e-4),
        ("crisp-to-bell", BCrisp(), 5e-3, 6e-3),
        ("crisp-to-bell", BaFuzzy(), 0, 5e-4),
        ("crisp-to-bell", BeFuzzy(), 0, 5e-4),
        ("crisp-to-bell", Vertex(), 0, 5e-4),
    ],
)
def test_unseen_inputs(name, trainer, least, most):
    task, train, test = experiment(name)
    assert least < score(task, fit(trainer, train), test) < most


def test_bcrisp_halves_the_error_of_the_mean_interval(public_data):
    public_data("china_temp.csv")
    task, rows = from_spec("benchmarks/china-temp-folds.yaml")
    train, test = rows.take(np.arange(675)), rows.take(np.arange(675, len(rows)))
    seen, true = train.targets(2).outline, test.targets(2).outline
    assert (
        score(task, fit(BCrisp(), train), test)
        < 0.5**2 * np.mean((true - seen.mean(axis=0)) ** 2) / np.ptp(seen) ** 2
    )


def test_the_numeric_gradient_takes_the_same_steps_at_more_work():
    _, train, _ = experiment("polynomial")
    exact, numeric = (fit(BCrisp(gradient=kind, epochs=10), train) for kind in ("exact", "numeric"))
    assert numeric.model.weights == pytest.approx(exact.model.weights)
    assert numeric.figures["work"] == pytest.approx(exact.figures["work"] * 32 / 3)


def one_step(trainer):
    """From the weight tri(1, 2, 3) on the input 1 and no bias, at a rate of 0.1, toward tri(0, 3, 8)."""
    inputs, targets = FuzzyArray.crisp([[1.0]], 2), FuzzyArray.triangle([[0.0]], 3, 8, 2)
    error = CutError(Architecture((1, 1)), as_signal(inputs), as_signal(targets), fuzzy=True)
    weights = as_signal(FuzzyArray.triangle([[1.0, 0]], [2, 0], [3, 0], 2))[..., 0]
    return trainer._corrected(error, weights, 0.1)[..., 0].ravel()


def test_one_step_of_each_rule_by_hand():
    # The support's value is 2 too low and its radius 3 too small. The core is 1 too low.
    assert one_step(BaFuzzy()) == pytest.approx([1 + 0.2 - 0.3, 3 + 0.2 + 0.3, 2.1, 2.1])
    assert one_step(Vertex()) == pytest.approx([1 - 0.1, 3 + 0.5, 2.1, 2.1])
    # e1 = tri(-1, 1, 5) is added to weight and bias. Output (-) target is then nearest to a crisp -0.8.
    assert one_step(BeFuzzy()) == pytest.approx([0.9 + 0.08, 3.5 + 0.08, 2.18, 2.18])


def test_vertex_corrects_each_corner_as_in_a_crisp_network_of_its_own():
    _, train, _ = experiment("fuzzy-function")
    x, y, rng = as_signal(train.inputs(2)), as_signal(train.targets(2)), np.random.default_rng(0)
    architecture = Architecture((2, 3, 1))
    error = CutError(architecture, x, y, fuzzy=True)
    weights = Vertex()._restored(rng.normal(size=(2, 2, architecture.count)))
    step = weights - Vertex()._corrected(error, weights, 1.0)

    def half_error(w, corner):
        hidden, last = (layer[0] for layer in architecture.layers(w[None]))
        units = 1 / (1 + np.exp(-hidden[:, :-1] @ x[corner] - hidden[:, -1:]))
        return np.mean((last[:, :-1] @ units + last[:, -1:] - y[corner]) ** 2) / 2

    for corner in np.ndindex(2, 2):
        w, nudges = weights[corner], 1e-6 * np.eye(architecture.count)
        slopes = [(half_error(w + d, corner) - half_error(w - d, corner)) / 2e-6 for d in nudges]
        assert step[corner] == pytest.approx(slopes, abs=1e-7)
    assert np.abs(weights - Vertex(corners="joint")._corrected(error, weights, 1.0) - step).max() > 0.01


@pytest.mark.parametrize("rule", RULES)
def test_deep_networks_learn_and_keep_valid_weights(rule):
    task, train, _ = experiment("fuzzy-function")
    deep = {"corners": "joint"} if rule is Vertex else {}  # the prior art was made for one hidden layer
    first, last = (fit(rule(hidden=(5, 4, 3), epochs=epochs, **deep), train) for epochs in (0, 400))
    assert score(task, last, train) < score(task, first, train) / 4
    weights = FuzzyArray(*last.model.weight_cuts.transpose(1, 2, 0))
    assert last.figures["weight_ambiguity"] == pytest.approx(weights.ambiguity.mean())


def test_only_vertex_is_held_to_trapezoids():
    _, train, _ = experiment("crisp-to-bell")
    bends = [
        np.abs(np.diff(fit(rule(epochs=300), train).model.weights, 2, axis=0)).max() for rule in RULES[1:]
    ]
    assert min(bends[:2]) > 1e-4 > 1e-12 > bends[2]


@pytest.mark.parametrize("rows", [1, 2, 12])
@pytest.mark.parametrize("output", ["linear", "sigmoid"])
@pytest.mark.parametrize("rule", RULES)
def test_awkward_columns_and_few_rows(rule, output, rows):
    data = awkward_rows(rows)
    assert fit(rule(epochs=30, output=output), data).model.predict(data.inputs(11)).shape == (rows, 2)


@pytest.mark.parametrize(
    "trainer", [BaFuzzy(hidden=(5000, 5000)), BCrisp(hidden=(100, 100), gradient="numeric")]
)
def test_huge_networks_are_refused(trainer):
    one = FuzzyArray.crisp([[1.0]])
    with pytest.raises(InputError, match=r"limit|at most"):
        trainer.check(FuzzyData.from_arrays(one, one))


@pytest.mark.parametrize("rule", [AGCrisp, BeFuzzy])
def test_many_rows_cost_no_more_than_a_batch_and_fit_as_well(rule):
    options, unseen = {"hidden": (), "epochs": 80, "batch": 200}, noisy_rows(500, 3, 1, bend=0)
    few, many = (fit(rule(**options), noisy_rows(rows, 3, 0, bend=0)) for rows in (200, 4000))
    assert many.figures["work"] < 1.3 * few.figures["work"]
    assert squared_error(many, unseen) < 1.15 * squared_error(few, unseen)


@pytest.mark.parametrize("shape", [FuzzyArray.trapezoid, FuzzyArray.bell])
@pytest.mark.parametrize("architecture", [Architecture((3, 2), True), Architecture((3, 30, 4, 2))])
def test_the_compiled_gradient_is_that_of_the_array_code(shape, architecture):
    rng = np.random.default_rng(0)
    x, y = (as_signal(shape(*np.sort(rng.normal(size=(4, 99, size)), axis=0))) for size in (3, 2))
    weights = rng.normal(scale=3, size=(1, architecture.count))
    loss, gradient = CompiledError(architecture, x, y).loss_and_gradient(weights)
    expected = CutError(architecture, x, y, fuzzy=False).loss_and_gradient(weights)
    assert (loss, gradient) == (pytest.approx(expected[0], 1e-11), pytest.approx(expected[1], 1e-9))
