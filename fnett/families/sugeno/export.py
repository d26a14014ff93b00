"""A model for other programs: as a .fis file, and as the core of a C file."""

import numpy as np

from fnett import c99
from fnett.errors import InputError
from fnett.families.sugeno.conditions import Conditions
from fnett.families.sugeno.equations import Equations
from fnett.families.sugeno.model import RuleClassifier, RuleModel, RuleRegressor
from fnett.families.sugeno.warp import FARTHEST
from fnett.fuzzy.inference.fis_writer import write_fis
from fnett.fuzzy.inference.system import Clause, Premise, Rule, System, Term, Variable
from fnett.interfaces.model import Names
from fnett.numerics.softmax import LOWEST_EXPONENT


def fis(model: RuleModel, names: Names) -> str:
    """An input for each feature. A classifier has an output for each class, of which the highest wins."""
    bent = {*np.flatnonzero(model.encoding.knees).tolist(), *(curve.column for curve in model.curves)}
    if bent:
        raise InputError(
            f"a .fis file cannot hold the curve that stands in place of {names.inputs[min(bent)]!r}: "
            "train with `curves: false`, or use `--format c`"
        )
    equations, conditions, seen = (
        Equations(model, names),
        Conditions(model, names.features),
        model.input_scaler,
    )
    networks, rules, outputs, _ = model.consequents.shape
    varied = np.flatnonzero(seen.low < seen.high).tolist() if rules > 1 else []
    sets: list[dict[tuple[float, float], tuple[int, str]]] = [{} for _ in names.features]

    def clause(network: int, rule: int, column: int) -> Clause:
        shape = (
            float(equations.widths[network, rule, column]),
            float(equations.centres[network, rule, column]),
        )
        word = conditions.word(network, rule, column) if model.sets else f"rule {rule + 1}"
        name = f"{word} for {equations.outputs[network]}" if networks > 1 else word
        return Clause(variable=column, term=sets[column].setdefault(shape, (len(sets[column]), name))[0])

    written = tuple(
        Rule(
            premise=Premise(parts=tuple(clause(network, rule, column) for column in varied)),
            conclusions=tuple(Clause(variable=network * outputs + k, term=rule) for k in range(outputs)),
            weight=float(equations.weights[network, rule]),
        )
        for network, rule in np.ndindex(networks, rules)
    )
    inputs = tuple(
        Variable(
            name=name,
            range=(low, high),
            terms=tuple(
                Term(name=word, shape="gaussmf", parameters=shape) for shape, (_, word) in own.items()
            ),
        )
        for name, low, high, own in zip(names.inputs, seen.low, seen.high, sets, strict=True)
    )
    lines = equations.coefficients.swapaxes(1, 2).reshape(networks * outputs, rules, -1)
    # No row within the inputs' ranges gets an output beyond its rules' extremes there.
    corners = lines[..., :-1] * np.array([seen.low, seen.high])[:, None, None]
    lows, highs = (pick(pick(corners, 0).sum(axis=2) + lines[..., -1], 1) for pick in (np.min, np.max))
    answers = tuple(
        Variable(
            name=name,
            range=(low, high),
            terms=tuple(
                Term(name=f"rule {number}", shape="linear", parameters=tuple(line))
                for number, line in enumerate(own.tolist(), 1)
            ),
        )
        for name, low, high, own in zip(equations.outputs, lows, highs, lines, strict=True)
    )
    system = System(
        inputs=inputs, outputs=answers, rules=written, conjunction="prod", defuzzification="wtaver"
    )
    return write_fis(system)


_SCORES = """
static void softmax(double *values, int count)
{
    double highest = values[0], total = 0;
    for (int i = 1; i < count; i++) highest = fmax(highest, values[i]);
    for (int i = 0; i < count; i++) total += values[i] = exp(fmax(values[i] - highest, lowest_exponent));
    for (int i = 0; i < count; i++) values[i] /= total;
}

/* Each network's mean of its rules' linear consequents, weighted by the rules' strengths. */
static void scores(const double *x, double *out)
{
    double z[INPUTS], curved[INPUTS], strengths[RULES];
    for (int j = 0; j < INPUTS; j++) {
        double term = knees[j] > 0 ? asinh((x[j] - origins[j]) / knees[j]) : x[j];
        int k = first_knots[j], last = first_knots[j + 1] - 1;
        curved[j] = z[j] = varies[j] ? fmax(-farthest, fmin((term - offsets[j]) / scales[j], farthest)) : 0;
        if (k < last) {
            double share;
            while (k + 1 < last && knots[k + 1] < z[j]) k++;
            share = fmax(0, fmin((z[j] - knots[k]) / (knots[k + 1] - knots[k]), 1));
            curved[j] += heights[k] + share * (heights[k + 1] - heights[k]);
        }
    }
    for (int n = 0; n < NETWORKS; n++) {
        for (int r = 0; r < RULES; r++) {
            strengths[r] = log_weights[n][r];
            for (int j = 0; j < INPUTS; j++) {
                double distance = z[j] - centres[n][r][j];
                strengths[r] -= 0.5 * precisions[n][r][j] * distance * distance;
            }
        }
        softmax(strengths, RULES);
        for (int k = 0; k < OUTPUTS; k++) {
            out[n * OUTPUTS + k] = 0;
            for (int r = 0; r < RULES; r++) {
                double consequent = consequents[n][r][k][INPUTS];
                for (int j = 0; j < INPUTS; j++) consequent += consequents[n][r][k][j] * curved[j];
                out[n * OUTPUTS + k] += strengths[r] * consequent;
            }
        }
    }
}
"""
_VALUES = """
static void core(const double *x, double *y)
{
    scores(x, y);
    for (int k = 0; k < OUTPUTS; k++) y[k] = y[k] * target_scales[k] + target_offsets[k];
}
"""
_CLASSES = """
static int core(const double *x, double *p)
{
    int label = 0;
    scores(x, p);
    for (int k = 1; k < NETWORKS * OUTPUTS; k++) if (p[k] > p[label]) label = k;
%s
    return label;
}
"""
_PROBABILITIES = "    softmax(p, OUTPUTS);"
_MEMBERSHIPS = """\
    double highest = p[label], total = 0;
    for (int n = 0; n < NETWORKS; n++) total += p[n] = highest > 0 ? fmax(p[n], 0) : p[n] == highest;
    for (int n = 0; n < NETWORKS; n++) p[n] /= total;"""


def c_core(model: RuleModel) -> str:
    networks, rules, outputs, width = model.consequents.shape
    warp, curves = model.encoding, sorted(model.curves, key=lambda curve: curve.column)
    counts = np.zeros(width, dtype=np.int64)
    counts[[curve.column + 1 for curve in curves]] = [len(curve.knots) for curve in curves]
    text = c99.sizes(NETWORKS=networks, RULES=rules, OUTPUTS=outputs, INPUTS=width - 1) + c99.constants(
        lowest_exponent=LOWEST_EXPONENT,
        farthest=FARTHEST,
        origins=warp.origins,
        knees=warp.knees,
        offsets=warp.scaler.offset,
        scales=warp.scaler.scale,
        varies=warp.scaler.low != warp.scaler.high,
        first_knots=counts.cumsum(),
        knots=np.concatenate([np.zeros(0), *(curve.knots for curve in curves)]),
        heights=np.concatenate([np.zeros(0), *(curve.heights for curve in curves)]),
        **model.networks._asdict(),
    )
    if isinstance(model, RuleRegressor):
        targets = c99.constants(
            target_offsets=model.target_scaler.offset, target_scales=model.target_scaler.scale
        )
        return text + targets + _SCORES + _VALUES
    per_class = isinstance(model, RuleClassifier) and model.network_per_class
    return text + _SCORES + _CLASSES % (_MEMBERSHIPS if per_class else _PROBABILITIES)
