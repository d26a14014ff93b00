"""A rule base's membership functions, and the response of any expert's model to its inputs."""

from collections.abc import Iterator

import numpy as np

from fnett.arrays import Floats
from fnett.families.expert.audit import memberships
from fnett.families.expert.model import ExpertMap
from fnett.fuzzy.inference.system import System, Variable
from fnett.interfaces.model import Names
from fnett.interfaces.plots import Plot, literal, membership_figure, new_panels

_MOST_PANELS = 12
_MOST_TARGETS = 4
_POINTS = 61


def membership_functions(system: System) -> Iterator[Plot]:
    variables = [x for x in system.inputs + system.outputs * (not system.is_sugeno) if x.terms]
    shown = variables[: _MOST_PANELS - 1] + variables[_MOST_PANELS - 1 :][-1:]
    if not shown:
        return
    figure = membership_figure((variable.name, _sets(variable)) for variable in shown)
    count = f" of {len(shown)} of the {len(variables)} variables" * (len(shown) < len(variables))
    yield Plot("membership functions", f"The sets{count}, with the words that name them.", figure)


def _sets(variable: Variable) -> list[tuple[str, Floats, Floats]]:
    points, degrees = memberships(variable)
    return [(term.name, points, degree) for term, degree in zip(variable.terms, degrees, strict=True)]


def response(model: ExpertMap, names: Names) -> Iterator[Plot]:
    """Each target over the two inputs that move it most, with the others at the middles of their ranges."""
    low, high = model.input_scaler.low, model.input_scaler.high
    if not np.isfinite(high - low).all():
        return
    lines = np.linspace(low, high, _POINTS).T

    def answers(*axes: int) -> Floats:
        """(points along each axis..., targets)"""
        rows = np.tile((low + high) / 2, (_POINTS ** len(axes), 1))
        rows[:, axes] = np.column_stack([grid.ravel() for grid in np.meshgrid(*lines[list(axes)])])
        return model.values(rows).reshape(*[_POINTS] * len(axes), -1)

    curves = np.array([answers(axis) for axis in range(len(low))])
    effects = np.nan_to_num(np.fmax.reduce(curves, axis=1) - np.fmin.reduce(curves, axis=1))
    effects[low == high] = -1
    figure, panels = new_panels(min(len(names.targets), _MOST_TARGETS))
    figure.set_size_inches(6.4, 4 if len(panels) == 1 else 2.6 * -(-len(panels) // 3))
    gaps = False
    for target, axes in enumerate(panels):
        chosen = np.sort(np.argsort(-effects[:, target], kind="stable")[: np.clip((low < high).sum(), 1, 2)])
        found, name = answers(*chosen)[..., target], literal(names.targets[target])
        gaps |= bool(np.isnan(found).any())
        if len(chosen) == 1:
            axes.plot(lines[chosen[0]], found)
            axes.set_ylabel(name)
        else:
            figure.colorbar(axes.pcolormesh(*lines[chosen], found, rasterized=True), label=name)
            axes.set_ylabel(literal(names.inputs[chosen[1]]))
        axes.set_xlabel(literal(names.inputs[chosen[0]]))
    caption = "The answer's value for crisp inputs."
    caption += " The other inputs are at the middles of their ranges." * (len(low) > 2)
    yield Plot("response surface", caption + " Where it is blank, there is no answer." * gaps, figure)
