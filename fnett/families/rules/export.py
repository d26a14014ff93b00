"""The rules for other programs: as C, and as a Sugeno system for a .fis file."""

from collections.abc import Sequence

import numpy as np

from fnett import c99
from fnett.arrays import Floats
from fnett.data.features import Feature
from fnett.families.rules.table import RuleTable
from fnett.fuzzy.inference.fis_writer import write_fis
from fnett.fuzzy.inference.system import Clause, Premise, Rule, System, Term, Variable

_FAR = 1e30  # where a shoulder ends, as a .fis file has no set without an end

_SCORES = """
static void scores(const double *x, double *y) {
    int c = 0;
    for (int k = 0; k < OUTPUTS; k++) y[k] = base[k];
    for (int r = 0; r < RULES; r++) {
        double strength = 1;
        for (; c < CONDITIONS && rule[c] == r; c++) {
            const double beyond = sign[c] * (x[feature[c]] - threshold[c]);
            strength *= width[c] > 0 ? fmin(fmax(0.5 + beyond / (2 * width[c]), 0), 1) : beyond >= 0;
        }
        for (int k = 0; k < OUTPUTS; k++) y[k] += points[r][k] * strength;
    }
}
"""
C_VALUES = """
static void core(const double *x, double *y) { scores(x, y); }
"""
C_CLASSES = """
static int core(const double *x, double *p) {
    int best = 0;
    double top, total = 0;
    scores(x, p);
    for (int k = 0; k < OUTPUTS; k++) if (rint(p[k] * 1e9) > rint(p[best] * 1e9)) best = k;
    top = p[best];
    for (int k = 0; k < OUTPUTS; k++) total += p[k] = exp(p[k] - top);
    for (int k = 0; k < OUTPUTS; k++) p[k] /= total;
    return best;
}
"""


def c_scores(rules: RuleTable) -> str:
    sizes = c99.sizes(RULES=len(rules), CONDITIONS=len(rules.rule), OUTPUTS=len(rules.base))
    return sizes + c99.constants(**dict(rules)) + _SCORES


def fis(rules: RuleTable, ranges: Floats, features: Sequence[Feature], outputs: Sequence[str]) -> str:
    """A weighted sum whose outputs are the scores. `ranges` is (features, 2)."""
    own = [np.flatnonzero(rules.feature == place).tolist() for place in range(len(features))]
    inputs = tuple(
        Variable(name=feature.name, range=tuple(ends), terms=tuple(_set(rules, c) for c in conditions))
        for feature, ends, conditions in zip(features, ranges.tolist(), own, strict=True)
    )
    premises = [Premise()]
    for rule in range(len(rules)):
        named = zip(
            rules.conditions(rule).tolist(), rules.feature[rules.conditions(rule)].tolist(), strict=True
        )
        premises.append(Premise(parts=tuple(Clause(variable=at, term=own[at].index(c)) for c, at in named)))
    return write_fis(
        System(
            inputs=inputs,
            outputs=tuple(map(_output, outputs, rules.base, rules.points.T)),
            rules=tuple(
                Rule(
                    premise=premise,
                    conclusions=tuple(Clause(variable=k, term=at) for k in range(len(outputs))),
                )
                for at, premise in enumerate(premises)
            ),
            conjunction="prod",
            defuzzification="wtsum",
        )
    )


def _set(rules: RuleTable, condition: int) -> Term:
    threshold, width, rising = rules.threshold[condition], rules.width[condition], rules.sign[condition] > 0
    ramp = (threshold - width, threshold + width)
    return Term(
        name=f"at_{'least' if rising else 'most'}_{threshold:g}",
        shape="trapmf",
        parameters=(*ramp, _FAR, 2 * _FAR) if rising else (-2 * _FAR, -_FAR, *ramp),
    )


def _output(name: str, base: float, points: Floats) -> Variable:
    names = ["start", *(f"rule_{rule + 1}" for rule in range(len(points)))]
    return Variable(
        name=name,
        range=(base + points.clip(max=0).sum(), base + points.clip(min=0).sum()),
        terms=tuple(
            Term(name=word, shape="constant", parameters=(value,))
            for word, value in zip(names, [base, *points], strict=True)
        ),
    )
